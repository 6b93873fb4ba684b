// Gives one pass the macros and uniforms that mpv's shaders expect, and makes its shader.
#pragma once

#include "compiler/effect/mpv_file.hpp"
#include "compiler/effect/shader_inputs.hpp"

namespace baton::effect {

class MpvPass {
public:
    /// The hook must outlive it.
    explicit MpvPass(const MpvFile::Hook& hook) : inputs(hook.code.path), hook_(hook) {}

    /// `offset` is a float2, in the texture's pixels, or null. With `aligns`, `NAME_pos` makes up
    /// for it.
    void bind(const std::vector<std::string>& names, int texture, const lang::Expr& offset,
              bool aligns = false);
    void define(const std::string& name, const std::string& value);
    /// Declares it only if the code has the name.
    void offer(const std::string& type, const std::string& name, const lang::Expr& value);
    /// While the bool is false, the pass copies `fallback` if that is not -1, and else does
    /// nothing.
    void run_only_if(const lang::Expr& is_on, int fallback);
    Pass finish(int target, int components);

    ShaderInputs inputs;

private:
    const MpvFile::Hook& hook_;
    std::vector<std::string> macros_;
    std::set<std::string> defines_;
    std::vector<std::tuple<std::string, std::string, lang::Expr>> offers_;
};

}  // namespace baton::effect
