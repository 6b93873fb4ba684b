#include "compiler/effect/extents.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "compiler/lang/build.hpp"
#include "core/error.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"

namespace baton::effect {
namespace {

using lang::Expr;
using lang::Tokens;

/// The two sides of "{X, Y}", or one value twice.
std::array<Tokens, 2> pair_of(std::span<const lang::Token> value) {
    if (value.size() > 1 && value.front().is("{") && value.back().is("}"))
        value = value.subspan(1, value.size() - 2);
    std::vector<Tokens> parts(1);
    int depth = 0;
    for (const lang::Token& token : value) {
        depth += token.is("(") ? 1 : token.is(")") ? -1 : 0;
        if (depth == 0 && token.is(",")) {
            parts.emplace_back();
        } else {
            parts.back().push_back(token);
        }
    }
    if (parts.size() > 2) bad_input("expected one value or {{X, Y}}");
    return {parts.front(), parts.back()};
}

Reach reach_of(Effect& effect, const Tokens& typed, const Tokens& expanded, Constants& constants) {
    // A parameter's name is never a macro's.
    std::string name = text_of_tokens(typed);
    if (effect.find(name) < 0) name = text_of_tokens(expanded);
    if (name.starts_with('@')) name.erase(0, 1);
    const int index = effect.find(name);
    if (index < 0) return {.pixels = constants.whole_number(expanded, 0, limits::radius)};
    Binding& parameter = effect.bindings[index];
    parameter.is_radius = true;
    const double most = parameter.max.value_or(-1);
    if (most < 0 || most > limits::radius || parameter.kind != Binding::Kind::parm ||
        parameter.type.components != 1 || !parameter.settable())
        bad_input("'{}' must be a parameter of one number, with max= from 0 to {}", name,
                  limits::radius);
    return {static_cast<int>(std::ceil(most)), name};
}

Expr pixels_of(Effect& effect, const Expr& value) {
    visit(value, [&](const Expr& each) {
        if (each->op != lang::Op::access) return;
        if (!is_known_to_host(effect, *each))
            bad_input("a size or an origin can use only parameters, and the sizes of layers");
        if (each->picks[0] >= 0) effect.bindings[each->picks[0]].is_size = true;
    });
    return rounded(value);
}

/// The int2 that one value or "{X, Y}" stands for.
Expr vector_of(Effect& effect, const Tokens& value, Constants& constants) {
    const lang::Exprs sides = constants.scalars(with_references(effect, value));
    if (sides.empty() || sides.size() > 2) bad_input("expected one value or {{X, Y}}");
    return compose(lang::ints(2),
                   {pixels_of(effect, sides.front()), pixels_of(effect, sides.back())});
}

Expr size_of(Effect& effect, const Tokens& value, Constants& constants) {
    Expr size = vector_of(effect, value, constants);
    for (const Expr& side : {part(size, 0), part(size, 1)}) {
        if (is_constant(side) && (number_in(side) < 1 || number_in(side) > limits::picture_side))
            bad_input("'{}' is not a whole number from 1 to {}", number_in(side),
                      limits::picture_side);
    }
    return size;
}

}  // namespace

bool is_known_to_host(const Effect& effect, const lang::Node& access) {
    if (is_one_of(access.member, "xres yres res bound")) return true;
    if (access.picks[0] < 0) return false;
    const Binding& binding = effect.bindings[access.picks[0]];
    return binding.kind == Binding::Kind::buffer
               ? access.member == "len"
               : binding.kind == Binding::Kind::parm && binding.settable();
}

Expr rounded(const Expr& value) {
    return convert(lang::ints(), value->type.has_reals() ? lang::builtin("round", {value}) : value);
}

Tokens with_references(const Effect& effect, const Tokens& value) {
    Tokens marked;
    for (const lang::Token& token : value) {
        if (effect.find(token.text) >= 0 && (marked.empty() || !marked.back().is_any("@ .")))
            marked.push_back({.text = "@", .at = token.at});
        marked.push_back(token);
    }
    return marked;
}

void add_levels(Effect& effect) {
    for (int index = 0, declared = static_cast<int>(effect.bindings.size()); index < declared;
         ++index) {
        for (int level = 0; level < std::ssize(effect.bindings[index].levels); ++level) {
            effect.bindings[index].levels[level] =
                level == 0 ? index : static_cast<int>(effect.bindings.size());
            if (level == 0) continue;
            Binding coarser = effect.bindings[index];
            coarser.source = coarser.name += fmt::format(".{}", level);
            coarser.levels.clear();
            coarser.finest = index;
            coarser.level = level;
            effect.bindings.push_back(std::move(coarser));
        }
    }
}

std::optional<Condition> condition_of(const Effect& effect, std::string_view text, char separator) {
    const std::vector<std::string_view> sides = split(text, separator);
    const int parameter = effect.find(sides[0]);
    if (parameter < 0) return std::nullopt;
    const std::vector<std::string>& choices = effect.bindings[parameter].choices;
    Condition condition{parameter};
    for (const std::string_view name : split(sides.back(), '|')) {
        const auto choice = std::ranges::find(choices, name);
        if (choice == choices.end()) return std::nullopt;
        condition.choices.push_back(static_cast<int>(choice - choices.begin()));
    }
    return condition;
}

Expr checked_repeats(const Effect& effect, const Block& block, const Expr& count) {
    if (effect.is_deformer)
        error_at(block.at, "'repeat' is for passes that write layers; a deformer has iterations=");
    for (const auto& [index, use] : block.uses) {
        if (use.writes_others)
            error_at(block.at, "a pass that adds to bins, or calls setIndex, cannot repeat");
    }
    visit(count, [&](const Expr& each) {
        if (each->op == lang::Op::call ||
            (each->op == lang::Op::access && !is_known_to_host(effect, *each)))
            error_at(block.at, "'repeat' can use only parameters, sizes and built-in functions");
    });
    return rounded(count);
}

void apply_extent(Effect& effect, Binding& layer, const lang::Word& option, Constants& constants) {
    in_option(option, [&] {
        if (option.text.starts_with("size")) {
            layer.size = size_of(effect, option.value, constants);
            return;
        }
        if (option.text.starts_with("when")) {
            const auto when = condition_of(effect, std::string_view(option.text).substr(5), '.');
            if (!when)
                bad_input("expected a parameter and one of its choices, as in when=by.depth");
            if (layer.writable || layer.source == "src")
                bad_input("only a layer that this effect reads, other than src, can have one");
            layer.when = *when;
            return;
        }
        if (option.text.starts_with("origin")) {
            if (&layer - effect.bindings.data() != effect.result())
                bad_input("only the effect's result can have one");
            layer.origin = vector_of(effect, option.value, constants);
            return;
        }
        const std::array typed = pair_of(lang::lex(option.text.substr(option.text.find('=') + 1)));
        const std::array expanded = pair_of(option.value);
        layer.radius = {reach_of(effect, typed[0], expanded[0], constants),
                        reach_of(effect, typed[1], expanded[1], constants)};
        for (const int level : layer.levels) effect.bindings[level].radius = layer.radius;
    });
}

}  // namespace baton::effect
