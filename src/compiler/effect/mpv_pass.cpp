#include "compiler/effect/mpv_pass.hpp"

#include <algorithm>

#include "compiler/effect/glsl_text.hpp"
#include "compiler/lang/build.hpp"
#include "core/files.hpp"

namespace baton::effect {

void MpvPass::bind(const std::vector<std::string>& names, int texture, const lang::Expr& offset,
                   bool aligns) {
    const std::string sampler = "bt_texture_" + names[0];
    inputs.add_sampler(sampler, texture, {});
    const std::string shift = offset ? inputs.value("vec2", {offset}) : "vec2(0.0)";
    const std::string aligned =
        aligns ? fmt::format(" + {} / vec2(textureSize({}, 0))", shift, sampler) : "";
    for (const std::string& name : names) {
        for (const auto& [suffix, meaning] :
             std::initializer_list<std::pair<std::string_view, std::string>>{
                 {"raw", sampler},
                 {"size", fmt::format("vec2(textureSize({}, 0))", sampler)},
                 {"pt", fmt::format("(1.0 / {}_size)", name)},
                 {"map(id)", fmt::format("((vec2(id) + 0.5) / BT_SIZE{})", aligned)},
                 {"pos", fmt::format("{}_map(BT_PIXEL)", name)},
                 {"off", shift},
                 {"mul", "1.0"},
                 {"rot", "mat2(1.0)"},
                 {"tex(at)", fmt::format("textureLod({}, at, 0.0)", sampler)},
                 {"texOff(by)", fmt::format("{0}_tex({0}_pos + {0}_pt * vec2(by))", name)},
                 // Shaders gather at a texel's very centre, and count on a GPU's coarse coordinates
                 // to pick that texel.
                 {"gather(at, c)",
                  fmt::format("textureGather({}, (at) + {}_pt / 1024.0, c)", sampler, name)}}) {
            inputs.declarations += fmt::format("#define {}_{} {}\n", name, suffix, meaning);
            macros_.push_back(fmt::format("{}_{}", name, suffix.substr(0, suffix.find('('))));
        }
    }
}

void MpvPass::define(const std::string& name, const std::string& value) {
    if (defines_.insert(fmt::format("{} {}", name, value)).second)
        inputs.declarations += fmt::format("#define {} {}\n", name, value);
}

void MpvPass::offer(const std::string& type, const std::string& name, const lang::Expr& value) {
    offers_.emplace_back(type, name, value);
}

void MpvPass::run_only_if(const lang::Expr& is_on, int fallback) {
    inputs.declarations +=
        fmt::format("#define BT_IS_ON {}\n", inputs.value("bool", {convert(lang::ints(), is_on)}));
    if (fallback < 0) return;
    inputs.add_sampler("bt_fallback", fallback, {});
    inputs.declarations += "#define BT_HAS_FALLBACK\n";
}

Pass MpvPass::finish(int target, int components) {
    Shader shader{.files = {hook_.at.source}, .block = hook_.block};
    const ShaderText code = guarded(hook_.code, macros_, defines_, shader.loops);
    std::set<std::string> declared;
    for (const auto& [type, name, value] : offers_) {
        if (code.words.contains(name) && declared.insert(name).second)
            inputs.add_uniform(type, name, {value});
    }
    // Some cards draw far more slowly than they compute, so only a hook that must be drawn is.
    const bool must_draw = std::ranges::any_of(code.words, [](const std::string& word) {
        return word.starts_with("dFd") || word.starts_with("fwidth") || word == "discard";
    });
    if (shader.block.empty() && !must_draw) shader.block = {16, 8};
    const Size threads = hook_.block.empty() ? shader.block : hook_.threads;
    std::string kind = fmt::format("#define BT_COMPONENTS {}\n{}", components,
                                   hook_.block.empty() ? "" : "#define BT_STORES_ITSELF\n");
    if (!shader.block.empty())
        kind += fmt::format(
            "#define BT_COMPUTE ivec2({}, {})\nlayout(local_size_x = {}, local_size_y = {}) in;\n",
            shader.block.width, shader.block.height, threads.width, threads.height);
    shader.text = filled(embedded("shaders/mpv.glsl"),
                         {{"BT_PREAMBLE", kind + inputs.preamble(shader.loops.size())},
                          {"BT_INPUTS", inputs.declarations},
                          {"BT_CODE", at_own_lines(code.text)}});
    return inputs.pass(std::make_shared<const Shader>(std::move(shader)), target);
}

}  // namespace baton::effect
