#include "compiler/effect/shader_inputs.hpp"

#include "compiler/effect/glsl_loops.hpp"
#include "compiler/lang/build.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"

namespace baton::effect {

ShaderInputs::ShaderInputs(std::string file)
    : file_(std::move(file)),
      pass_{.uniforms = lang::Exprs(Pass::first_loop + 1, lang::integer(0))} {}

std::string ShaderInputs::value(std::string_view type, const lang::Exprs& parts) {
    std::vector<std::string> scalars;
    for (const lang::Expr& whole : parts) {
        for (int lane = 0; lane < whole->type.count; ++lane) {
            const lang::Expr scalar = part(whole, lane);
            const std::size_t word = pass_.uniforms.size();
            if (is_constant(scalar)) {
                scalars.push_back(fmt::format("{:#}", number_in(scalar)));
                continue;
            }
            scalars.push_back(fmt::format("{}(bt_values[{}].{})",
                                          scalar->type.has_reals() ? "uintBitsToFloat" : "int",
                                          word / 4, "xyzw"[word % 4]));
            pass_.uniforms.push_back(scalar);
        }
    }
    if (pass_.uniforms.size() > limits::shader_uniforms)
        bad_input("{}: its inputs have more than {} numbers", file_, limits::shader_uniforms);
    return fmt::format("{}({})", type, join(scalars, ", "));
}

void ShaderInputs::add_uniform(std::string_view type, std::string_view name,
                               const lang::Exprs& parts) {
    declarations += fmt::format("{} {} = {};\n", type, name, value(type, parts));
}

std::size_t ShaderInputs::bind(int texture, Sampling sampling) {
    if (pass_.samplers.size() >= limits::shader_samplers)
        bad_input("{}: a pass reads more than {} textures", file_, limits::shader_samplers);
    pass_.samplers.emplace_back(texture, sampling);
    return pass_.samplers.size() - 1;
}

void ShaderInputs::add_sampler(std::string_view name, int texture, Sampling sampling) {
    declarations +=
        fmt::format("layout(binding = {}) uniform sampler2D {};\n", bind(texture, sampling), name);
}

std::string ShaderInputs::preamble(std::size_t loops) const {
    return fmt::format("uniform uvec4 bt_values[{}];\n{}{}", (pass_.uniforms.size() + 3) / 4,
                       embedded("shaders/pass.glsl"), loop_guard_prelude(loops));
}

Pass ShaderInputs::pass(std::shared_ptr<const Shader> shader, int target, int number) const {
    Pass made = pass_;
    made.shader = std::move(shader);
    made.target = target;
    made.uniforms[0] = lang::integer(number);
    return made;
}

std::string at_own_lines(std::string_view code) {
    return fmt::format("#line 1\n{}\n#line 1000000\n", code);
}

std::string filled(std::string_view glue, const std::map<std::string_view, std::string>& texts) {
    std::string text;
    for (const std::string_view line : split(glue, '\n'))
        text += fmt::format("{}\n", texts.contains(line) ? texts.at(line) : line);
    return text;
}

}  // namespace baton::effect
