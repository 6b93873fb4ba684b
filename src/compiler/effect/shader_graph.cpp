#include "compiler/effect/shader_graph.hpp"

#include <algorithm>
#include <ctime>

#include "compiler/effect/extents.hpp"
#include "compiler/lang/build.hpp"
#include "core/error.hpp"
#include "core/limits.hpp"

namespace baton::effect {
namespace {

lang::Expr access(int binding, const std::string& member, const lang::Type& type,
                  lang::Exprs operands = {}) {
    return lang::make({.op = lang::Op::access,
                       .type = type,
                       .operands = std::move(operands),
                       .picks = {binding},
                       .member = member});
}

lang::Expr pixel_of(int layer) {
    return access(layer, "", lang::floats(4));
}

lang::Expr changed(const lang::Expr& pixel, const ShaderGraph::Change& change) {
    return change ? change(pixel) : pixel;
}

}  // namespace

ShaderGraph::ShaderGraph(std::string name, const std::shared_ptr<const Source>& source,
                         bool top_row_first)
    : effect{.name = std::move(name),
             .source = source,
             .is_shader = true,
             .backends = {"gl"},
             .display = Condition{},
             .alpha = Alpha::straight},
      top_row_first_(top_row_first) {}

lang::Expr ShaderGraph::built_in(const std::string& name, const lang::Type& type) {
    return access(-1, name, type);
}

lang::Expr ShaderGraph::size_of(TextureId texture) {
    return access(texture, "res", lang::ints(2));
}

ShaderGraph::Form ShaderGraph::form_of(TextureId texture) const {
    return {size_of(texture), effect.bindings[texture].format};
}

lang::Expr ShaderGraph::opaque(const lang::Expr& pixel) {
    return compose(lang::floats(4), {select(pixel, {0, 1, 2}), number(lang::floats(), 1)});
}

lang::Expr ShaderGraph::add_parameter(Binding parameter) {
    if (effect.find(parameter.name) >= 0)
        bad_input("{}: there are two inputs named '{}'", effect.source->path, parameter.name);
    parameter.source = parameter.name;
    if (!parameter.at.source) parameter.at = top();
    const Binding& added = effect.bindings.emplace_back(std::move(parameter));
    return access(static_cast<int>(effect.bindings.size()) - 1, "", added.type.in_code());
}

lang::Expr ShaderGraph::add_date(const std::string& name, int first_month) {
    const std::time_t now = std::time(nullptr);
    std::tm local{};
    localtime_r(&now, &local);
    const lang::Expr start = add_parameter(
        {.name = name,
         .tooltip = "The year, month, day and second at time 0.",
         .type = {.components = 4},
         .initial = {local.tm_year + 1900.0, 1.0 * local.tm_mon + first_month, 1.0 * local.tm_mday,
                     3600.0 * local.tm_hour + 60 * local.tm_min + local.tm_sec}});
    return compose(lang::floats(4),
                   {select(start, {0, 1, 2}), part(start, 3) + built_in("Time", lang::floats())});
}

std::string ShaderGraph::key_beside(const std::set<std::string>& names, const std::string& key) {
    return names.contains(key) ? "step." + key : key;
}

lang::Expr ShaderGraph::add_target_size(const std::set<std::string>& names) {
    using namespace lang;
    const Expr scale = add_parameter({.name = key_beside(names, "scale"),
                                      .tooltip = "The result's size, as a multiple of the input's.",
                                      .initial = {1},
                                      .min = 0.25,
                                      .max = 8,
                                      .ui = "log",
                                      .is_size = true});
    Exprs sides;
    for (const std::string side : {"width", "height"}) {
        sides.push_back(convert(
            floats(),
            add_parameter({.name = key_beside(names, side),
                           .tooltip = fmt::format("The result's exact {}, in place of `scale`. "
                                                  "Alone, it keeps the picture's shape.",
                                                  side),
                           .type = {.scalar = effect::Type::Scalar::integer},
                           .initial = {0},
                           .min = 0,
                           .max = limits::picture_side,
                           .is_size = true})));
    }
    const Expr input =
        convert(floats(2), access(static_cast<int>(effect.bindings.size()), "res", ints(2)));
    // The chain so far, only for its size.
    effect.bindings.push_back({.kind = Binding::Kind::layer,
                               .name = "src.size",
                               .source = "src",
                               .at = top(),
                               .type = {.components = 4},
                               .initial = {0, 0, 0, 0}});
    const auto side = [&](int own) {
        const auto is_given = [&](int axis) { return binary(Op::greater, sides[axis], 0); };
        const Expr factor = choose(is_given(1 - own), sides[1 - own] / part(input, 1 - own), scale);
        return rounded(choose(is_given(own), sides[own], part(input, own) * factor));
    };
    // As a layer's size it is worked out once, however many passes use it.
    return target_size_ = size_of(add_texture("target", {compose(ints(2), {side(0), side(1)})}));
}

ShaderGraph::TextureId ShaderGraph::add_texture(const std::string& name, const Form& form) {
    const std::string unique = fmt::format("{}.{}", name, effect.bindings.size());
    effect.bindings.push_back({.kind = Binding::Kind::layer,
                               .name = unique,
                               .source = unique,
                               .at = top(),
                               .type = {.components = 4},
                               .readable = false,
                               .writable = true,
                               .initial = {0, 0, 0, 0},
                               .texture = Texture::plain,
                               .size = form.size,
                               .format = form.format,
                               .top_row_first = top_row_first_});
    return static_cast<int>(effect.bindings.size()) - 1;
}

void ShaderGraph::add_copy(const std::string& name, const lang::Expr& pixel, int to) {
    lang::Builder out;
    out.run(access(to, "set", {}, {pixel}));
    Block& block =
        code_.emplace_back(Block{.name = name,
                                 .at = top(),
                                 .function = make_function("copy", {}, {}, std::move(out.block))});
    visit(pixel, [&](const lang::Expr& each) {
        if (each->op == lang::Op::access) block.uses[each->picks[0]].reads_own = true;
    });
    block.uses[to].writes_own = true;
}

ShaderGraph::TextureId ShaderGraph::add_input(Binding layer, Form form, const Change& change) {
    const int from = static_cast<int>(effect.bindings.size());
    layer.kind = Binding::Kind::layer;
    if (!layer.at.source) layer.at = top();
    layer.type = {.components = 4};
    layer.initial = {0, 0, 0, 0};
    layer.optional = layer.source != "src";
    effect.bindings.push_back(layer);
    if (!form.size) form.size = size_of(from);
    const TextureId to = add_texture(layer.name, form);
    effect.bindings[to].top_row_first ^= layer.top_row_first;
    effect.bindings[to].cached = layer.cached;
    add_copy("in", changed(pixel_of(from), change), to);
    return to;
}

ShaderGraph::TextureId ShaderGraph::add_flat(const std::string& name, double level, Size size) {
    const TextureId to = add_texture(
        name, {compose(lang::ints(2), {lang::integer(size.width), lang::integer(size.height)})});
    add_copy("flat", number(lang::floats(4), level), to);
    return to;
}

ShaderGraph::TextureId ShaderGraph::add_history(const std::string& name, const Form& form) {
    const TextureId texture = add_texture(name, form);
    const int state = states_[texture] = add_texture(name, form);
    Binding& kept = effect.bindings[state];
    kept.texture = Texture::none;
    kept.readable = kept.state = true;
    kept.top_row_first = false;
    add_copy("before", pixel_of(state), texture);
    return texture;
}

void ShaderGraph::keep(TextureId history, TextureId now, const Change& change) {
    add_copy("keep", changed(pixel_of(now), change), states_.at(history));
}

void ShaderGraph::add_pass(const std::string& name, Pass pass, bool clamps) {
    std::ranges::copy(lang::Exprs{built_in("xres", lang::ints()), built_in("yres", lang::ints()),
                                  lang::integer(clamps ? 1 : 0)},
                      pass.uniforms.begin() + 1);
    Block& block = code_.emplace_back(
        Block{.name = name, .at = top(), .function = lang::make_function("pass", {}, {}, {})});
    for (const auto& [texture, sampling] : pass.samplers) {
        block.uses[texture].reads_others = true;
        if (sampling.mipmapped) effect.bindings[texture].texture = Texture::mipmapped;
    }
    block.uses[pass.target].writes_own = true;
    block.pass = std::move(pass);
}

Effect ShaderGraph::finish(TextureId result, const Change& change, std::optional<TextureId> alpha) {
    const int out = add_texture("result", {target_size_});
    Binding& layer = effect.bindings[out];
    layer.name = "result.dst";
    layer.source = "dst";
    layer.texture = Texture::none;
    layer.top_row_first = false;
    const lang::Expr pixel = changed(pixel_of(result), change);
    add_copy("out",
             alpha ? compose(lang::floats(4), {select(pixel, {0, 1, 2}), part(pixel_of(*alpha), 3)})
                   : pixel,
             out);
    effect.code = std::make_shared<const Code>(std::move(code_));
    return std::move(effect);
}

}  // namespace baton::effect
