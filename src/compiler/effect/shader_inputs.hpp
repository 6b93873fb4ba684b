// What one shader is given, and the GLSL that declares it.
#pragma once

#include "compiler/effect/effect.hpp"

namespace baton::effect {

class ShaderInputs {
public:
    /// `file` is for errors.
    explicit ShaderInputs(std::string file);

    /// GLSL for a value of that type, from ints and floats that the host works out.
    std::string value(std::string_view type, const lang::Exprs& parts);
    /// Declares a variable with such a value.
    void add_uniform(std::string_view type, std::string_view name, const lang::Exprs& parts);
    /// Takes the next texture unit, and gives its number.
    std::size_t bind(int texture, Sampling sampling);
    /// The same, and declares a sampler2D for it.
    void add_sampler(std::string_view name, int texture, Sampling sampling);

    /// What stands between a shader's `#version` and its own code: the values of
    /// shaders/pass.glsl, and a guard for that many loops.
    [[nodiscard]] std::string preamble(std::size_t loops) const;
    /// Its first uniform is `number`.
    [[nodiscard]] Pass pass(std::shared_ptr<const Shader> shader, int target, int number = 0) const;

    std::string declarations;

private:
    std::string file_;
    Pass pass_;
};

/// The user's code, set apart so that the driver's line numbers are the user's.
std::string at_own_lines(std::string_view code);
/// Puts each text in the place of its mark. No text is searched for marks.
std::string filled(std::string_view glue, const std::map<std::string_view, std::string>& texts);

}  // namespace baton::effect
