// A Shadertoy image pass as an effect.
#include "compiler/effect/glsl.hpp"
#include "compiler/lang/build.hpp"

namespace baton::effect {

Effect parse_shadertoy(std::string name, const std::shared_ptr<const Source>& source) {
    using namespace lang;
    ShaderEffect made(std::move(name), source, Dialect::webgl2);
    made.effect.description = "A Shadertoy shader.";
    const Expr time = ShaderEffect::built_in("Time", floats());
    const Expr step = ShaderEffect::built_in("TimeInc", floats());
    made.add_uniform("float", "iTime", {time});
    made.add_uniform("float", "iGlobalTime", {time});
    made.add_uniform("float", "iTimeDelta", {step});
    made.add_uniform("float", "iFrameRate",
                     {number(floats(), 1) / builtin("fmax", {step, number(floats(), 1e-3)})});
    made.add_uniform("int", "iFrame", {ShaderEffect::built_in("Frame", ints())});
    made.add_uniform("float[4]", "iChannelTime", Exprs(4, time));
    made.add_date("iDate", 0);
    if (made.mentions("iMouse")) {
        made.add_uniform(
            "vec4", "iMouse",
            made.add_parameter({.name = "iMouse",
                                .tooltip = "In pixels: where the mouse was last held, and where it "
                                           "was pressed. Drag in the picture to set it.",
                                .type = {.components = 4},
                                .initial = {0, 0, 0, 0},
                                .ui = "mouse"}));
    }
    std::string sizes;
    for (int index = 0; index < 4; ++index) {
        const std::string channel = fmt::format("iChannel{}", index);
        const bool is_read =
            made.mentions(channel) || (index == 0 && made.mentions("iChannelResolution"));
        if (is_read)
            made.add_image(
                {.name = channel, .source = index == 0 ? "src" : channel, .border = Border::wrap},
                Texture::mipmapped);
        sizes += fmt::format(
            "{}{}", index > 0 ? ", " : "",
            is_read ? fmt::format("vec3(textureSize({}, 0), 1.0)", channel) : "vec3(0.0)");
    }
    made.add_declaration(fmt::format("vec3 iChannelResolution[4] = vec3[4]({});", sizes));
    made.add_pass("");
    return made.finish("shaders/shadertoy.glsl", true);
}

}  // namespace baton::effect
