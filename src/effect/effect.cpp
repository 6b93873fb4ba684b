#include "effect/effect.hpp"

#include <algorithm>
#include <cmath>

#include "core/limits.hpp"
#include "core/text.hpp"

namespace baton::effect {
namespace {

using Kind = Binding::Kind;

void add_binding(Effect& effect, const Directive& directive) {
    Binding binding = parse_binding(directive);
    if (effect.find(binding.name) >= 0) error_at(binding.at, "'{}' is bound twice", binding.name);
    if (effect.bindings.size() >= 256) error_at(binding.at, "an effect has at most 256 bindings");
    const bool builtin = is_one_of(binding.name, "KERNEL WRITEBACK Time TimeInc Frame Iteration");
    if (builtin || (binding.kind == Kind::layer && is_one_of(binding.name, "P ix iy ixy res"))) {
        error_at(binding.at, "'@{}' is built in; choose another name", binding.name);
    }
    effect.is_deformer |= binding.kind == Kind::point;
    effect.bindings.push_back(std::move(binding));
}

/// `#space display`, `#space linear` or `#space display if NAME=CHOICE`.
void set_space(Effect& effect, const Directive& directive) {
    const std::vector<Word> line = directive_words(directive);
    if (line.size() == 1 && is_one_of(line[0].text, "display linear")) {
        if (line[0].text == "display") effect.display.emplace(Effect::DisplaySpace{});
        return;
    }
    if (line.size() == 3 && line[0].text == "display" && line[1].text == "if") {
        const std::vector<std::string_view> sides = split(line[2].text, '=');
        if (const int parameter = effect.find(sides[0]); parameter >= 0) {
            const std::vector<std::string>& choices = effect.bindings[parameter].choices;
            const auto choice = std::ranges::find(choices, sides.back());
            effect.display = {parameter, static_cast<int>(choice - choices.begin())};
            if (choice != choices.end()) return;
        }
    }
    error_at(directive.name.at,
             "expected '#space display', '#space linear' or "
             "'#space display if NAME=CHOICE', where NAME has named choices");
}

/// `#points COUNT [cpu=COUNT]`.
void set_points(Effect& effect, const Directive& directive) {
    const std::vector<Word> line = directive_words(directive);
    const auto count = [&](std::string_view text) {
        const std::int64_t number = to_integer(text).value_or(0);
        if (number < 1 || static_cast<std::size_t>(number) > limits::mesh_points) {
            error_at(directive.name.at, "expected '#points COUNT [cpu=COUNT]', with 1 to {} points",
                     limits::mesh_points);
        }
        return static_cast<int>(number);
    };
    effect.points_on_gpu = effect.points_on_cpu = count(line.empty() ? "" : line[0].text);
    if (line.size() < 2) return;
    const bool well_formed = line.size() == 2 && line[1].text.starts_with("cpu=");
    effect.points_on_cpu = count(well_formed ? line[1].text.substr(4) : "");
}

void bound_radius(const Effect& effect, const Binding& layer, Reach& reach) {
    if (reach.parameter.empty()) return;
    const int index = effect.find(reach.parameter);
    const Binding* parameter = index < 0 ? nullptr : &effect.bindings[index];
    const double most = parameter == nullptr ? -1 : parameter->max.value_or(-1);
    if (most < 0 || most > limits::radius || parameter->kind != Kind::parm ||
        parameter->type.components != 1) {
        error_at(layer.at, "radius={} needs a parameter of that name, with max= from 0 to {}",
                 reach.parameter, limits::radius);
    }
    reach.pixels = static_cast<int>(std::ceil(most));
}

void check_bindings(Effect& effect) {
    for (Binding& binding : effect.bindings) {
        if (effect.is_deformer && (binding.kind == Kind::layer || binding.kind == Kind::bins)) {
            error_at(binding.at, "a file works on points or on layers, not on both");
        }
        if (!binding.radius) continue;
        for (Reach& reach : *binding.radius) bound_radius(effect, binding, reach);
    }
    const Location top{effect.source, 1, 1};
    if (std::ranges::none_of(effect.bindings, &Binding::writable)) {
        // A missing '&' is best reported at the write that needs it, if there is one.
        read_code(effect, {});
        error_at(top, "nothing is writable; add '#bind {}'",
                 effect.is_deformer ? "point &P float3" : "layer !&dst");
    }
    if (effect.is_deformer) return;
    if (effect.points_on_gpu > 0) error_at(top, "#points is for deformers, which '#bind point'");
    if (effect.result() < 0) return;
    const Binding& result = effect.bindings[effect.result()];
    if (result.downscale != 1 || !result.size.empty()) {
        error_at(result.at, "'{}' is the result, which has the size of the frame", result.name);
    }
}

void add_warnings(Effect& effect, const Code& code) {
    const auto warn = [&](const Location& at, const std::string& text) {
        effect.warnings.push_back(diagnostic(at, "warning", text));
    };
    for (int index = 0; index < std::ssize(effect.bindings); ++index) {
        const Binding& binding = effect.bindings[index];
        bool written = false;
        const Block* unread_write = nullptr;
        for (const Block& block : code.blocks) {
            const auto found = block.uses.find(index);
            const Use use = found == block.uses.end() ? Use{} : found->second;
            if (binding.kind == Kind::bins && use.writes() && (written || use.reads())) {
                error_at(block.at, "one block adds to '@{}', and later blocks read it",
                         binding.name);
            }
            if (effect.is_deformer && use.reads_others && use.writes()) {
                warn(block.at, fmt::format("this block writes '@{}' while it reads other points "
                                           "of it; write a scratch attribute and use @WRITEBACK",
                                           binding.name));
            }
            if (use.reads()) unread_write = nullptr;
            if (use.writes() && !use.reads()) unread_write = &block;
            written |= use.writes();
        }
        if (binding.writable && !written) {
            warn(binding.at,
                 fmt::format("'{0}' is never written; call @{0}.set(...)", binding.name));
        }
        if (unread_write != nullptr && !effect.is_deformer && !binding.state &&
            index != effect.result()) {
            warn(unread_write->at, fmt::format("the write to '@{}' goes nowhere: no later block "
                                               "reads it, and the result is 'dst'",
                                               binding.name));
        }
    }
}

}  // namespace

int Effect::find(std::string_view binding) const {
    const auto found = std::ranges::find(bindings, binding, &Binding::name);
    return found == bindings.end() ? -1 : static_cast<int>(found - bindings.begin());
}

int Effect::result() const {
    for (const std::string_view wanted : {"dst", "src"}) {
        const auto found = std::ranges::find_if(bindings, [&](const Binding& binding) {
            return binding.kind == Kind::layer && binding.writable && binding.source == wanted;
        });
        if (found != bindings.end()) return static_cast<int>(found - bindings.begin());
    }
    return -1;
}

bool Effect::is_radius(int binding) const {
    return std::ranges::any_of(bindings, [&](const Binding& layer) {
        return layer.radius &&
               std::ranges::count(*layer.radius, bindings[binding].name, &Reach::parameter) > 0;
    });
}

Effect parse_effect(std::string name, const std::shared_ptr<const Source>& source,
                    const Includer& includer) {
    Effect effect{.name = std::move(name), .source = source};
    const Includer remembering = [&](const std::string& file, const Source& from) {
        auto& known = effect.includes[{from.path, file}];
        if (!known) known = includer(file, from);
        return known;
    };
    Preprocessed text = preprocess(source, remembering, {});
    effect.description = std::move(text.description);
    for (const Directive& directive : text.directives) {
        if (directive.name.is("bind")) add_binding(effect, directive);
    }
    for (const Directive& directive : text.directives) {
        if (directive.name.is("space")) {
            set_space(effect, directive);
        } else if (directive.name.is("points")) {
            set_points(effect, directive);
        } else if (!directive.name.is_any("bind runover")) {
            error_at(
                directive.name.at, "unknown directive '#{}'{}", directive.name.text,
                suggestion(directive.name.text, {"bind", "space", "points", "define", "include"}));
        }
    }

    // Files that are included only under #ifdef HAS_x must be read now too.
    std::set<std::string> everything;
    for (const Binding& binding : effect.bindings) everything.insert("HAS_" + binding.name);
    preprocess(source, remembering, everything);

    check_bindings(effect);
    const Code code = read_code(effect, {});
    add_warnings(effect, code);
    effect.iterates = std::ranges::any_of(code.blocks, [](const Block& block) {
        return block.writeback || std::ranges::any_of(block.body, [](const Token& token) {
                   return token.kind == Token::Kind::reference && token.text == "Iteration";
               });
    });
    return effect;
}

}  // namespace baton::effect
