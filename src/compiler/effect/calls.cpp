#include "compiler/effect/calls.hpp"

#include <algorithm>
#include <span>

#include "compiler/effect/extents.hpp"
#include "compiler/lang/build.hpp"
#include "core/error.hpp"
#include "core/format.hpp"
#include "core/text.hpp"

namespace baton::effect {
namespace {

/// The scalars of an expression that the host evaluates in each frame, as ints and floats.
lang::Exprs host_scalars(const Effect& effect, const lang::Tokens& value, Constants& constants) {
    lang::Exprs scalars = constants.scalars(with_references(effect, value));
    for (lang::Expr& scalar : scalars) {
        visit(scalar, [&](const lang::Expr& each) {
            if (each->op != lang::Op::access || is_known_to_host(effect, *each)) return;
            const int index = each->picks[0];
            if (index < 0 ? is_one_of(each->member, "Time TimeInc Frame Coverage")
                          : effect.bindings[index].kind == Binding::Kind::parm ||
                                each->member == "coverage")
                return;
            error_at(value[0].at,
                     "this can use only parameters, sizes and time; a layer or a buffer is passed "
                     "whole");
        });
        scalar = convert(scalar->type.has_reals() ? lang::floats() : lang::ints(), scalar);
    }
    return scalars;
}

Call::Argument argument_of(const Effect& effect, lang::Tokens tokens, Constants& constants) {
    Call::Argument argument{.at = tokens[0].at};
    if (tokens.size() > 2 && tokens[1].is("=")) {
        argument.name = tokens[0].text;
        tokens.erase(tokens.begin(), tokens.begin() + 2);
    }
    if (tokens.size() == 2 && tokens[0].is("@") && effect.find(tokens[1].text) >= 0)
        tokens.erase(tokens.begin());
    if (argument.name.empty()) argument.name = text_of_tokens(tokens);
    const int index = tokens.size() == 1 ? effect.find(tokens[0].text) : -1;
    const Binding binding = index < 0 ? Binding{} : effect.bindings[index];
    if (binding.kind == Binding::Kind::layer || binding.kind == Binding::Kind::buffer) {
        if (!binding.levels.empty()) error_at(argument.at, "native code cannot take a pyramid");
        argument.binding = index;
    } else if (binding.kind != Binding::Kind::parm) {
        error_at(argument.at, "native code takes layers, buffers and parameters, and '{}' is none",
                 binding.name);
    } else if (binding.type.rows == 3) {
        for (lang::Token& token :
             tokens = lang::lex(fmt::format("{0}[0], {0}[1], {0}[2]", binding.name)))
            token.at = argument.at;
    }
    if (argument.binding < 0) argument.numbers = host_scalars(effect, tokens, constants);
    return argument;
}

/// What stands between the commas of a list in brackets.
std::vector<lang::Tokens> items_of(std::span<const lang::Token> list) {
    std::vector<lang::Tokens> items(list.size() > 2 ? 1 : 0);
    int depth = 0;
    for (const lang::Token& token : list.subspan(1, list.size() - 2)) {
        depth += token.is_any("( { [") ? 1 : token.is_any(") } ]") ? -1 : 0;
        if (depth > 0 || !token.is(",")) {
            items.back().push_back(token);
        } else {
            items.emplace_back();
        }
    }
    if (std::ranges::any_of(items, &lang::Tokens::empty))
        error_at(list[0].at, "an argument is missing here");
    return items;
}

void set_launch_option(const Effect& effect, Call& call, const lang::Word& word,
                       Constants& constants) {
    const std::string key = word.text.substr(0, word.text.find('='));
    if (!is_one_of(key, "block grid shared") || key == word.text)
        error_at(word.at, "'{}' is not an option of #launch; write block=, grid= or shared=", key);
    in_option(word, [&] {
        lang::Exprs sides = host_scalars(effect, word.value, constants);
        if (sides.size() > (key == "shared" ? 1U : 3U))
            bad_input("expected {}",
                      key == "shared" ? "one number of bytes" : "one to three numbers");
        std::ranges::transform(sides, sides.begin(), rounded);
        if (key == "shared") call.shared = sides[0];
        if (key != "shared") (key == "grid" ? call.grid : call.block) = sides;
    });
}

void add_native_block(Effect& effect, Call call, const Location& at) {
    call.index = static_cast<int>(effect.calls.size());
    Block block{
        .name = call.function, .at = at, .function = lang::make_function("native", {}, {}, {})};
    for (const Call::Argument& argument : call.arguments) {
        if (argument.binding >= 0 && effect.bindings[argument.binding].kind == Binding::Kind::layer)
            block.uses[argument.binding] = {};
    }
    if (std::ranges::none_of(block.uses,
                             [&](const auto& use) { return effect.bindings[use.first].writable; }))
        error_at(at, "this writes no layer; bind one as in '#bind layer !&dst', and pass it");
    block.call = std::move(call);
    effect.calls.push_back(std::move(block));
}

Format usual_format(const Type& type) {
    if (type.components > 2) return type.is_integer() ? Format::rgba32i : Format::rgba32f;
    if (type.components == 2) return type.is_integer() ? Format::rg32i : Format::rg32f;
    return type.is_integer() ? Format::r32i : Format::r32f;
}

}  // namespace

void add_call(Effect& effect, const lang::Directive& directive, Constants& constants) {
    const bool launches = directive.name.is("launch");
    const auto is_option = [](const lang::Word& word) {
        return word.text.find('=') < word.text.find('(');
    };
    const lang::Tokens& typed = directive.expanded;
    const auto open = std::ranges::find(typed, "(", &lang::Token::text);
    const auto first = static_cast<std::size_t>(open - typed.begin());
    const std::size_t last = open == typed.end() ? typed.size() : lang::partner(typed, first);
    if (first == 0 || last >= typed.size())
        error_at(directive.name.at,
                 "expected a name and its arguments, as in '#{} blur(src, dst, src.xres)'",
                 directive.name.text);
    Call call;
    for (const lang::Token& token : std::span(typed).first(first))
        call.function += (token.space_before && !call.function.empty() ? " " : "") + token.text;
    for (const lang::Tokens& item : items_of(std::span(typed).subspan(first, last - first + 1)))
        call.arguments.push_back(argument_of(effect, item, constants));
    const auto as_typed = std::ranges::find(directive.arguments, "(", &lang::Token::text) -
                          directive.arguments.begin();
    const Location end = peek(directive.arguments, lang::partner(directive.arguments, as_typed)).at;
    for (const lang::Word& word : directive.words) {
        if (std::tie(word.at.line, word.at.column) < std::tie(end.line, end.column) ||
            word.text == ";")
            continue;
        if (!launches || !is_option(word))
            error_at(word.at, "'{}' cannot follow the arguments{}", word.text,
                     launches ? "; write block=, grid= or shared=" : "");
        set_launch_option(effect, call, word, constants);
    }
    add_native_block(effect, std::move(call), directive.name.at);
}

void add_whole_call(Effect& effect, Constants& constants) {
    Call call;
    for (const Binding& binding : effect.bindings)
        call.arguments.push_back(argument_of(
            effect, {{lang::Token::Kind::identifier, binding.name, binding.at}}, constants));
    const auto lines = static_cast<int>(std::ranges::count(effect.source->text, '\n'));
    add_native_block(effect, std::move(call), {effect.source, lines + 1, 1});
}

void settle_storage(Effect& effect) {
    for (int index = 0; index < std::ssize(effect.bindings); ++index) {
        Binding& layer = effect.bindings[index];
        const auto require = [&](bool holds, std::string_view rule) {
            if (!holds) error_at(layer.at, "'{}': {}", layer.name, rule);
        };
        const bool is_arranged = layer.packing != Packing{} || layer.top_row_first;
        const bool is_image = layer.texture != Texture::none;
        if (std::ranges::none_of(effect.calls,
                                 [&](const Block& call) { return call.uses.contains(index); })) {
            if (!effect.calls.empty()) continue;
            require(!layer.format || layer.writable,
                    "only a layer that this effect writes can have a format");
            require(!is_arranged && !is_image,
                    "memory=, channels=, planar and top_row_first are for native code");
            continue;
        }
        layer.format = layer.format.value_or(usual_format(layer.type));
        layer.encoded =
            layer.format == Format::rgba8 && (!layer.writable || index == effect.result());
        require(!layer.type.is_integer() || layer.format == usual_format(layer.type),
                fmt::format("its type needs the format {}", name_of(usual_format(layer.type))));
        require(!is_arranged || !is_image, "an image has no channels=, planar or top_row_first");
        require(!layer.state || (!is_arranged && !is_image), "state is a plain buffer");
        require(layer.packing == Packing{} || channel_count(*layer.format) == 4,
                "channels= and planar need a format of four channels");
    }
}

}  // namespace baton::effect
