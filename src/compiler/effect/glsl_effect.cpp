#include <algorithm>
#include <ctime>

#include "compiler/effect/extents.hpp"
#include "compiler/effect/glsl.hpp"
#include "compiler/effect/glsl_loops.hpp"
#include "compiler/lang/build.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/text.hpp"

namespace baton::effect {
namespace {

using namespace lang;
using Kind = Binding::Kind;

/// What OpenGL promises to a fragment shader, and the words that a launch can carry.
constexpr std::size_t most_samplers = 16;
constexpr std::size_t most_uniforms = 253;
/// A pass's number, its width and height, whether its values are clamped from 0 to 1, and
/// `Pass::first_loop`.
constexpr std::size_t pass_uniforms = Pass::first_loop + 1;

Expr access(int binding, const std::string& member, const lang::Type& type, Exprs operands = {}) {
    return make({.op = Op::access,
                 .type = type,
                 .operands = std::move(operands),
                 .picks = {binding},
                 .member = member});
}

}  // namespace

ShaderEffect::ShaderEffect(std::string name, const std::shared_ptr<const Source>& source,
                           Dialect dialect)
    : effect{.name = std::move(name),
             .source = source,
             .backends = {"gl"},
             .display = Condition{},
             .alpha = Alpha::straight},
      dialect_(dialect),
      uniforms_(pass_uniforms, integer(0)) {
    add_file(source);
}

void ShaderEffect::add_file(const std::shared_ptr<const Source>& source) {
    shader_.files.push_back(source);
    const ShaderText& made = texts_.emplace_back(modernised(source, dialect_, shader_.loops));
    if (!made.warning.empty()) effect.warnings.push_back(made.warning);
    std::string text = made.text;
    std::ranges::replace_if(
        text, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; }, ' ');
    for (const std::string_view word : words(text)) words_.emplace(word);
}

bool ShaderEffect::mentions(std::string_view word) const {
    return words_.contains(word);
}

Expr ShaderEffect::built_in(const std::string& name, const lang::Type& type) {
    return access(-1, name, type);
}

void ShaderEffect::add_uniform(std::string_view type, std::string_view name, const Exprs& scalars) {
    if (!mentions(name)) return;
    std::vector<std::string> parts;
    for (const Expr& scalar : scalars) {
        parts.push_back(fmt::format("{}(bt_values[{}].{})",
                                    scalar->type.has_reals() ? "uintBitsToFloat" : "int",
                                    uniforms_.size() / 4, "xyzw"[uniforms_.size() % 4]));
        uniforms_.push_back(scalar);
    }
    if (uniforms_.size() > most_uniforms)
        bad_input("{}: its inputs have more than {} numbers", effect.source->path, most_uniforms);
    declarations_ += fmt::format("{0} {1} = {0}({2});\n", type, name, join(parts, ", "));
}

Exprs ShaderEffect::add_parameter(Binding parameter) {
    if (effect.find(parameter.name) >= 0)
        bad_input("{}: there are two inputs named '{}'", effect.source->path, parameter.name);
    const Expr value =
        access(static_cast<int>(effect.bindings.size()), "", parameter.type.in_code());
    parameter.source = parameter.name;
    parameter.at = {effect.source, 1, 1};
    effect.bindings.push_back(std::move(parameter));
    Exprs scalars;
    for (int lane = 0; lane < value->type.count; ++lane) scalars.push_back(part(value, lane));
    return scalars;
}

void ShaderEffect::add_date(const std::string& name, int first_month) {
    if (!mentions(name)) return;
    const std::time_t now = std::time(nullptr);
    std::tm local{};
    localtime_r(&now, &local);
    Exprs date = add_parameter(
        {.name = name,
         .tooltip = "The year, month, day and second at time 0.",
         .type = {.components = 4},
         .initial = {local.tm_year + 1900.0, 1.0 * local.tm_mon + first_month, 1.0 * local.tm_mday,
                     3600.0 * local.tm_hour + 60 * local.tm_min + local.tm_sec}});
    date[3] = date[3] + built_in("Time", floats());
    add_uniform("vec4", name, date);
}

int ShaderEffect::add_layer(const std::string& name, Texture texture, const ShaderBuffer& like) {
    const Location top{effect.source, 1, 1};
    Binding layer{.kind = Kind::layer,
                  .name = name,
                  .source = name,
                  .at = top,
                  .type = {.components = 4},
                  .readable = false,
                  .writable = true,
                  .initial = {0, 0, 0, 0},
                  .texture = texture};
    if (!like.name.empty()) layer.format = like.floats ? Format::rgba32f : Format::rgba8;
    if (like.size != std::array<std::string, 2>{}) {
        Word size{"size", top,
                  lex(fmt::format("{{{}, {}}}", like.size[0].empty() ? "@xres" : like.size[0],
                                  like.size[1].empty() ? "@yres" : like.size[1]))};
        for (Token& token : size.value) token.at = top;
        const SyntaxTree nothing({});
        Constants constants(nothing, setting_for(effect, {}, 32));
        apply_extent(effect, layer, size, constants);
    }
    effect.bindings.push_back(std::move(layer));
    return static_cast<int>(effect.bindings.size()) - 1;
}

void ShaderEffect::add_copy(const std::string& name, int from, int to, double level, bool opaque) {
    Expr pixel = from < 0 ? number(floats(4), level) : access(from, "", floats(4));
    if (opaque)
        pixel = compose(floats(4),
                        {part(pixel, 0), part(pixel, 1), part(pixel, 2), number(floats(), 1)});
    Builder out;
    out.run(access(to, "set", {}, {pixel}));
    Block& block =
        code_.emplace_back(Block{.name = name,
                                 .at = {effect.source, 1, 1},
                                 .function = make_function("copy", {}, {}, std::move(out.block))});
    if (from >= 0) block.uses[from].reads_own = true;
    block.uses[to].writes_own = true;
}

void ShaderEffect::declare(Sampler sampler) {
    if (std::ranges::count(samplers_, sampler.name, &Sampler::name) > 0)
        bad_input("{}: there are two images named '{}'", effect.source->path, sampler.name);
    if (samplers_.size() >= most_samplers)
        bad_input("{}: it has more than {} images and buffers", effect.source->path, most_samplers);
    declarations_ +=
        fmt::format("layout(binding = {}) uniform sampler2D {};\n", samplers_.size(), sampler.name);
    // ISF's older hosts gave these.
    const std::string size = fmt::format("vec2(textureSize({}, 0))", sampler.name);
    for (const auto& [type, part, value] : {std::tuple{"vec2", "imgSize", size},
                                            {"vec4", "imgRect", "vec4(0, 0, " + size + ")"},
                                            {"bool", "flip", "false"}}) {
        const std::string name = fmt::format("_{}_{}", sampler.name, part);
        if (mentions(name)) declarations_ += fmt::format("{} {} = {};\n", type, name, value);
    }
    samplers_.push_back(std::move(sampler));
}

void ShaderEffect::add_image(Binding layer, Texture texture) {
    const int from = static_cast<int>(effect.bindings.size());
    layer.kind = Kind::layer;
    layer.at = {effect.source, 1, 1};
    layer.type = {.components = 4};
    layer.initial = {0, 0, 0, 0};
    layer.optional = layer.source != "src";
    effect.bindings.push_back(layer);
    const int to = add_layer(layer.name + ".texture", texture);
    effect.bindings[to].border = layer.border;
    effect.bindings[to].size = access(from, "res", ints(2));
    add_copy("in", from, to);
    declare({layer.name, to});
}

void ShaderEffect::add_grey(const std::string& name, double level, int width) {
    const int to =
        add_layer(name + ".texture", Texture::plain, {.size = {std::to_string(width), "2"}});
    add_copy("grey", -1, to, level);
    declare({name, to});
}

void ShaderEffect::add_buffer(const ShaderBuffer& buffer) {
    Sampler sampler{buffer.name, add_layer(buffer.name + ".before", Texture::plain, buffer), -1,
                    buffer};
    if (buffer.persistent) {
        sampler.state = add_layer(buffer.name + ".kept", Texture::none, buffer);
        effect.bindings[sampler.state].readable = effect.bindings[sampler.state].state = true;
    } else {
        // Until a pass has drawn it, it is empty.
        effect.bindings[sampler.current].size = number(ints(2), 1);
    }
    add_copy("before", sampler.state, sampler.current);
    declare(std::move(sampler));
}

void ShaderEffect::add_pass(const std::string& target) {
    const auto buffer = std::ranges::find(samplers_, target, &Sampler::name);
    const ShaderBuffer like = target.empty() ? ShaderBuffer{} : buffer->buffer.value();
    Pass pass{.samplers = {},
              .target = add_layer(fmt::format("pass.{}", passes_), Texture::plain, like),
              .uniforms = uniforms_};
    std::ranges::copy(Exprs{integer(passes_), built_in("xres", ints()), built_in("yres", ints()),
                            integer(like.floats ? 0 : 1)},
                      pass.uniforms.begin());
    Block& block = code_.emplace_back(Block{.name = fmt::format("pass_{}", passes_++),
                                            .at = {effect.source, 1, 1},
                                            .function = make_function("pass", {}, {}, {})});
    for (const Sampler& sampler : samplers_)
        block.uses[pass.samplers.emplace_back(sampler.current)].reads_others = true;
    block.uses[last_target_ = pass.target].writes_own = true;
    if (!target.empty()) buffer->current = pass.target;
    block.pass = std::move(pass);
}

Effect ShaderEffect::finish(std::string_view glue, bool opaque) {
    for (const Sampler& sampler : samplers_) {
        if (sampler.state >= 0) add_copy("keep", sampler.current, sampler.state);
    }
    const int result = add_layer("result.dst", Texture::none);
    effect.bindings[result].source = "dst";
    add_copy("out", last_target_, result, 0, opaque);

    shader_.text = fmt::format("{}uniform uvec4 bt_values[{}];\n{}{}",
                               embedded("shaders/foreign.glsl"), (uniforms_.size() + 3) / 4,
                               loop_guard_prelude(shader_.loops.size()), embedded(glue));
    // From the last, so that the user's text is never searched.
    const auto code = [&](std::size_t file) {
        return fmt::format("#line 1\n{}\n#line 100000\n", texts_[file].text);
    };
    const auto fill = [&](std::string_view mark, const std::string& text) {
        if (const std::size_t at = shader_.text.find(mark); at != std::string::npos)
            shader_.text.replace(at, mark.size(), text);
    };
    fill("BT_FRAGMENT_CODE", code(0));
    if (glue.ends_with("isf.glsl"))
        fill("BT_VERTEX_CODE", shader_.files.size() > 1
                                   ? code(1)
                                   : "void bt_clear() {}\nvoid main() { isf_vertShaderInit(); }");
    fill("BT_INPUTS", declarations_);
    effect.shader = std::make_shared<const Shader>(std::move(shader_));
    effect.code = std::make_shared<const Code>(std::move(code_));
    return std::move(effect);
}

}  // namespace baton::effect
