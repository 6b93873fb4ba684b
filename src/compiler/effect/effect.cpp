#include "compiler/effect/effect.hpp"

#include <algorithm>

#include "compiler/effect/calls.hpp"
#include "compiler/effect/extents.hpp"
#include "compiler/effect/houdini.hpp"
#include "compiler/effect/reach.hpp"
#include "compiler/lang/diagnostics.hpp"
#include "core/error.hpp"
#include "core/format.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"

namespace baton::effect {
namespace {

using Kind = Binding::Kind;
using lang::Directive;
using lang::Word;

void add_binding(Effect& effect, Binding binding) {
    if (effect.find(binding.name) >= 0) error_at(binding.at, "'{}' is bound twice", binding.name);
    if (effect.bindings.size() >= 256) error_at(binding.at, "an effect has at most 256 bindings");
    const bool builtin = is_one_of(binding.name, "KERNEL WRITEBACK Time TimeInc Frame Iteration");
    if (builtin || (binding.kind == Kind::layer && is_one_of(binding.name, "P ix iy ixy res"))) {
        error_at(binding.at, "'@{}' is built in; choose another name", binding.name);
    }
    effect.is_deformer |= binding.kind == Kind::point;
    effect.bindings.push_back(std::move(binding));
}

/// `#space display`, `#space linear`, `#space data` or `#space display if NAME=CHOICE`.
void set_space(Effect& effect, const Directive& directive) {
    const std::vector<Word>& line = directive.words;
    if (line.size() == 1 && is_one_of(line[0].text, "display linear data")) {
        if (line[0].text == "display") effect.display.emplace(Condition{});
        effect.yields_data |= line[0].text == "data";
        return;
    }
    if (line.size() == 3 && line[0].text == "display" && line[1].text == "if") {
        effect.display = condition_of(effect, line[2].text, '=');
        if (effect.display) return;
    }
    error_at(directive.name.at,
             "expected '#space display', '#space linear', '#space data' or "
             "'#space display if NAME=CHOICE', where NAME has named choices");
}

void set_alpha(Effect& effect, const Directive& directive) {
    const std::vector<Word>& line = directive.words;
    effect.alpha = alpha_named(line.size() == 1 ? line[0].text : "").value_or(Alpha::none);
    if (effect.alpha == Alpha::none)
        error_at(directive.name.at, "expected '#alpha straight' or '#alpha premultiplied'");
    if (effect.is_deformer) error_at(directive.name.at, "#alpha is for effects on layers");
}

void set_role(Effect& effect, const Directive& directive) {
    const std::vector<Word>& line = directive.words;
    if (line.size() != 1 || !is_one_of(line[0].text, "tone_curve last"))
        error_at(directive.name.at, "expected '#role tone_curve' or '#role last'");
    effect.role = line[0].text == "last" ? EffectInfo::Role::last : EffectInfo::Role::tone_curve;
}

/// `#points COUNT [cpu=COUNT]`.
void set_points(Effect& effect, const Directive& directive, Constants& constants) {
    const std::vector<Word>& line = directive.words;
    if (line.empty() || line.size() > 2 || (line.size() == 2 && !line[1].text.starts_with("cpu=")))
        error_at(directive.name.at, "expected '#points COUNT [cpu=COUNT]'");
    for (const Word& word : line) {
        in_option(word, [&] {
            effect.points_on_cpu = constants.whole_number(word.value, 1, limits::mesh_points);
        });
        if (&word == line.data()) effect.points_on_gpu = effect.points_on_cpu;
    }
}

void read_directives(Effect& effect, const std::vector<Directive>& directives,
                     const lang::SyntaxTree& code, Calls calls) {
    lang::Diagnostics errors;
    Constants constants(code, setting_for(effect, code.tokens(), 32));
    std::vector<std::vector<Word>> later;
    for (const Directive& directive : directives) {
        if (!directive.name.is("bind")) continue;
        errors.attempt([&] {
            std::vector<Word> options;
            add_binding(effect, parse_binding(directive, constants, options));
            later.push_back(std::move(options));
        });
    }
    errors.raise();
    add_levels(effect);
    Constants with_bindings(code, setting_for(effect, code.tokens(), 32));
    for (std::size_t index = 0; index < later.size(); ++index) {
        for (const Word& option : later[index])
            errors.attempt(
                [&] { apply_extent(effect, effect.bindings[index], option, with_bindings); });
    }
    for (const Directive& directive : directives) {
        errors.attempt([&] {
            if (directive.name.is("space")) return set_space(effect, directive);
            if (directive.name.is("alpha")) return set_alpha(effect, directive);
            if (directive.name.is("role")) return set_role(effect, directive);
            if (directive.name.is("points")) return set_points(effect, directive, constants);
            if (directive.name.is(calls == Calls::launches ? "launch" : "call") &&
                calls != Calls::none)
                return add_call(effect, directive, with_bindings);
            if (directive.name.is("launch"))
                error_at(directive.name.at,
                         "#launch is for a file whose name ends in .cu, .cl or .comp");
            if (directive.name.is_any("bind runover")) return;
            error_at(directive.name.at, "unknown directive '#{}'{}", directive.name.text,
                     suggestion(directive.name.text,
                                {"bind", "space", "alpha", "role", "points", "define", "include"}));
        });
    }
    errors.raise();
    if (calls == Calls::callbacks && effect.calls.empty()) add_whole_call(effect, with_bindings);
    settle_storage(effect);
}

/// A deformer may mix fpreal with doubles, and then means something only at 64 bits.
std::shared_ptr<const Code> first_code(Effect& effect) {
    try {
        return effect.code = code_of(effect, {}, 32);
    } catch (const Error& error) {
        if (!effect.is_deformer) throw;
        try {
            return code_of(effect, {}, 64);
        } catch (const Error&) {
            throw error;
        }
    }
}

void check_bindings(const Effect& effect) {
    for (const Binding& binding : effect.bindings) {
        if (effect.is_deformer && (binding.kind == Kind::layer || binding.kind == Kind::bins)) {
            error_at(binding.at, "a file works on points or on layers, not on both");
        }
        if (effect.is_deformer && binding.camera != nullptr)
            error_at(binding.at,
                     "deformers run ahead of the frame, so they cannot read its camera");
    }
    const Location top{effect.source, 1, 1};
    if (std::ranges::none_of(effect.bindings, &Binding::writable)) {
        // A missing '&' is best reported at the write that needs it, if there is one.
        code_of(effect, {}, 32);
        error_at(top, "nothing is writable; add '#bind {}'",
                 effect.is_deformer ? "point &P float3" : "layer !&dst");
    }
    if (effect.is_deformer) return;
    if (effect.points_on_gpu > 0) error_at(top, "#points is for deformers, which '#bind point'");
    if (effect.result() < 0) return;
    const Binding& result = effect.bindings[effect.result()];
    if (result.source == "src" && (result.downscale != 1 || result.size))
        error_at(result.at, "'{}' has the size of the chain so far; write a 'dst' to change that",
                 result.name);
}

/// In Houdini a layer that is read and written comes from an input, whatever its name.
void bind_result(Effect& effect, const Code& code) {
    const int index = effect.is_deformer ? -1 : effect.result();
    if (index < 0 || std::ranges::count(effect.bindings, "src", &Binding::source) > 0) return;
    Binding& result = effect.bindings[index];
    if (result.source == "dst" || result.size || result.downscale != 1 || result.format) return;
    const auto first =
        std::ranges::find_if(code, [&](const Block& block) { return block.uses.contains(index); });
    if (first != code.end() && first->uses.at(index).reads()) result.source = "src";
}

void add_warnings(Effect& effect, const Code& code) {
    const auto warn = [&](const Location& at, const std::string& text) {
        effect.warnings.push_back(diagnostic(at, "warning", text));
    };
    for (int index = 0; index < std::ssize(effect.bindings); ++index) {
        const Binding& binding = effect.bindings[index];
        bool written = false;
        const Block* unread_write = nullptr;
        for (const Block& block : code) {
            const auto found = block.uses.find(index);
            const Use use = found == block.uses.end() ? Use{} : found->second;
            if (binding.kind == Kind::bins && use.writes() && (written || use.reads())) {
                error_at(block.at, "one pass adds to '@{}', and later passes read it",
                         binding.name);
            }
            if (effect.is_deformer && use.reads_others && use.writes()) {
                warn(block.at, fmt::format("this pass writes '@{}' while it reads other points "
                                           "of it; write a scratch attribute and use @WRITEBACK",
                                           binding.name));
            }
            if (use.reads()) unread_write = nullptr;
            if (use.writes() && !use.reads() && !block.call) unread_write = &block;
            written |= use.writes();
        }
        if (binding.finest >= 0) continue;
        if (binding.writable && !written) {
            warn(binding.at,
                 fmt::format("'{0}' is never written; call @{0}.set(...)", binding.name));
        }
        if (unread_write != nullptr && !effect.is_deformer && !binding.state &&
            index != effect.result() && binding.levels.empty()) {
            warn(unread_write->at,
                 fmt::format("the write to '@{}' goes nowhere: no later pass "
                             "reads it, and the result is '{}'",
                             binding.name,
                             effect.result() < 0 ? "dst" : effect.bindings[effect.result()].name));
        }
    }
}

}  // namespace

int Effect::find(std::string_view binding) const {
    const auto found = std::ranges::find(bindings, binding, &Binding::name);
    return found == bindings.end() ? -1 : static_cast<int>(found - bindings.begin());
}

std::string Effect::reason_against(const std::string& backend) const {
    if (backends.empty() || backends.contains(backend)) return "";
    const std::string all = join_with_and({backends.begin(), backends.end()});
    return is_shader ? name + " is GLSL, which only the gl back end runs"
                     : fmt::format("{} has code only for {}", name, all);
}

int Effect::result() const {
    for (const std::string_view wanted : {"dst", "src"}) {
        const auto found = std::ranges::find_if(bindings, [&](const Binding& binding) {
            return binding.kind == Kind::layer && binding.writable && binding.source == wanted;
        });
        if (found != bindings.end()) return static_cast<int>(found - bindings.begin());
    }
    const auto first = std::ranges::find_if(bindings, [](const Binding& binding) {
        return binding.kind == Kind::layer && binding.writable && !binding.state &&
               binding.levels.empty() && binding.finest < 0;
    });
    return first == bindings.end() ? -1 : static_cast<int>(first - bindings.begin());
}

Effect parse_effect(std::string name, const std::shared_ptr<const Source>& source,
                    const lang::Includer& includer, std::set<std::string> defines, Calls calls) {
    Effect effect{.name = std::move(name), .source = source, .defines = std::move(defines)};
    const lang::Includer remembering = [&](const std::string& file, const Source& from) {
        auto& known = effect.includes[{from.path, file}];
        if (!known) known = includer(file, from);
        return known;
    };
    lang::Preprocessed text = preprocess(source, remembering, effect.defines);
    const lang::Tokens unbound = text.code;
    effect.description = std::move(text.description);
    // Until the bindings are known, the code may be one that no device is ever given. Options need
    // only its constants, so its errors are left for later.
    std::optional<lang::SyntaxTree> constants;
    try {
        constants.emplace(std::move(text.code));
    } catch (const Error&) {
        constants.emplace(lang::Tokens());
    }
    read_directives(effect, text.directives, *constants, calls);

    // Files that are included only under #ifdef HAS_x must be read now too.
    std::set<std::string> everything = effect.defines;
    for (const Binding& binding : effect.bindings) {
        if (binding.finest < 0) everything.insert("HAS_" + binding.name);
    }
    prepare_for_houdini(effect, preprocess(source, remembering, everything).code);
    prepare_for_houdini(effect, unbound);

    check_bindings(effect);
    const std::shared_ptr<const Code> code = first_code(effect);
    bind_result(effect, *code);
    add_warnings(effect, *code);
    check_reach(effect, *code);
    effect.iterates = std::ranges::any_of(
        *code, [](const Block& block) { return block.writeback || block.reads_iteration; });
    return effect;
}

}  // namespace baton::effect
