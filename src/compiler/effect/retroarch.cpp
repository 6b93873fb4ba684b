// A preset of RetroArch's as an effect, by the specification in its slang-shaders repository.
#include <algorithm>

#include "compiler/effect/extents.hpp"
#include "compiler/effect/glsl.hpp"
#include "compiler/effect/shader_graph.hpp"
#include "compiler/effect/shader_inputs.hpp"
#include "compiler/effect/slang_shader.hpp"
#include "compiler/lang/build.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/text.hpp"

namespace baton::effect {
namespace {

constexpr int longest_history = 128;

/// The number in such a name as "PassOutput3".
std::optional<int> number_after(std::string_view stem, std::string_view name) {
    const std::optional<std::int64_t> number =
        name.starts_with(stem) ? to_integer(name.substr(stem.size())) : std::nullopt;
    return number && *number >= 0 && *number < 1 << 20 ? std::optional(static_cast<int>(*number))
                                                       : std::nullopt;
}

class FilterChain {
public:
    FilterChain(std::string name, const std::shared_ptr<const Source>& source,
                const lang::Includer& includer)
        : graph_(std::move(name), source, true) {
        const SlangFinder find = [&](std::string file, const Location& at, bool is_optional) {
            std::ranges::replace(file, '\\', '/');
            const std::pair key{at.source->path, file};
            const auto known = graph_.effect.includes.find(key);
            std::shared_ptr<const Source> found =
                known != graph_.effect.includes.end() ? known->second : includer(file, *at.source);
            if (found) graph_.effect.includes[key] = found;
            if (!found && !is_optional)
                error_at(at, "cannot find {}",
                         (Path(at.source->path).parent_path() / file).lexically_normal().string());
            return found;
        };
        preset_ = lower_case(source->path).ends_with(".slang") ? SlangPreset{.passes = {{source}}}
                                                               : read_slang_preset(source, find);
        std::map<std::string, SlangShader> read;
        for (const SlangPreset::Pass& pass : preset_.passes) {
            if (!read.contains(pass.file->path))
                read[pass.file->path] = read_slang_shader(pass.file, find);
            shaders_.push_back(read[pass.file->path]);
        }
    }

    Effect build() {
        graph_.effect.description = fmt::format("A RetroArch shader of {} pass{}.", shaders_.size(),
                                                shaders_.size() == 1 ? "" : "es");
        add_parameters();
        for (std::size_t pass = 0; pass < shaders_.size(); ++pass) add_output(pass);
        for (std::size_t pass = 0; pass < shaders_.size(); ++pass) add_pass(pass);
        for (const auto& [pass, history] : feedback_) graph_.keep(history, outputs_[pass]);
        for (std::size_t age = 1; age < originals_.size(); ++age)
            graph_.keep(originals_[age], originals_[age - 1]);
        return graph_.finish(outputs_.back(), [](const lang::Expr& c) {
            return ShaderGraph::opaque(
                lang::builtin("clamp", {c, zero(c->type), number(c->type, 1)}));
        });
    }

private:
    using TextureId = ShaderGraph::TextureId;
    using Scale = SlangPreset::Scale;

    /// Only those that some pass reads, since presets use the others as headings in their menus.
    void add_parameters() {
        std::set<std::string> read;
        for (const SlangShader& shader : shaders_) {
            for (const SlangStage& stage : shader.stages)
                for (const SlangStage::Uniform& uniform : stage.uniforms) read.insert(uniform.name);
        }
        viewport_ = graph_.add_target_size(read);
        const lang::Expr given =
            graph_.add_parameter({.name = ShaderGraph::key_beside(read, "source_size"),
                                  .tooltip = "The resolution that the picture was made at, before "
                                             "it was enlarged. 0 is the input's.",
                                  .type = {.scalar = Type::Scalar::integer, .components = 2},
                                  .initial = {0, 0},
                                  .min = 0,
                                  .max = 4096,
                                  .is_size = true});
        const lang::Expr input = ShaderGraph::size_of(graph_.effect.find("src.size"));
        const auto side = [&](int axis) {
            return choose(binary(lang::Op::greater, part(given, axis), 0), part(given, axis),
                          part(input, axis));
        };
        for (const SlangShader& shader : shaders_) {
            for (Binding parameter : shader.parameters) {
                if (!read.contains(parameter.name) || parameters_.contains(parameter.name))
                    continue;
                if (preset_.numbers.contains(parameter.name))
                    parameter.initial = {preset_.numbers.at(parameter.name)};
                parameters_[parameter.name] = graph_.add_parameter(parameter);
            }
        }
        originals_ = {graph_.add_input({.name = "src.picture", .source = "src"},
                                       {compose(lang::ints(2), {side(0), side(1)}), Format::rgba8},
                                       ShaderGraph::opaque)};
    }

    /// sRGB and ten-bit targets are kept as halves, which hold as much. The bool is whether it
    /// clamps.
    [[nodiscard]] std::pair<Format, bool> format_of(std::size_t pass) const {
        const std::string& name = shaders_[pass].format;
        const SlangPreset::Pass& own = preset_.passes[pass];
        if (own.is_srgb || own.is_float) return {Format::rgba16f, own.is_srgb};
        const std::map<std::string, Format> known{{"", Format::rgba8},
                                                  {"R8_UNORM", Format::r8},
                                                  {"R8G8_UNORM", Format::rg16f},
                                                  {"R8G8B8A8_UNORM", Format::rgba8},
                                                  {"R8G8B8A8_SRGB", Format::rgba16f},
                                                  {"A2B10G10R10_UNORM_PACK32", Format::rgba16f},
                                                  {"R16_SFLOAT", Format::r16f},
                                                  {"R16G16_SFLOAT", Format::rg16f},
                                                  {"R16G16B16A16_SFLOAT", Format::rgba16f},
                                                  {"R32_SFLOAT", Format::r32f},
                                                  {"R32G32_SFLOAT", Format::rg32f},
                                                  {"R32G32B32A32_SFLOAT", Format::rgba32f}};
        if (!known.contains(name))
            error_at(shaders_[pass].format_at,
                     "baton draws into UNORM, SRGB and SFLOAT formats, and not into {}", name);
        return {known.at(name), !name.ends_with("SFLOAT")};
    }

    [[nodiscard]] TextureId source_of(std::size_t pass) const {
        return pass == 0 ? originals_[0] : outputs_[pass - 1];
    }

    void add_output(std::size_t pass) {
        using namespace lang;
        const std::array<Scale, 2>& scale = preset_.passes[pass].scale;
        const bool fills_viewport = pass + 1 == shaders_.size() &&
                                    scale[0].of == Scale::Of::unsaid &&
                                    scale[1].of == Scale::Of::unsaid;
        const auto side = [&](int axis) {
            const auto [of, factor] = scale.at(axis);
            if (of == Scale::Of::absolute) return integer(static_cast<int>(factor));
            const Expr base =
                part(of == Scale::Of::viewport || fills_viewport
                         ? viewport_
                         : ShaderGraph::size_of(of == Scale::Of::original ? originals_[0]
                                                                          : source_of(pass)),
                     axis);
            return factor == 1 ? base : rounded(convert(floats(), base) * number(floats(), factor));
        };
        outputs_.push_back(graph_.add_texture(
            "pass", {compose(ints(2), {side(0), side(1)}), format_of(pass).first}));
        for (const std::string& alias : {shaders_[pass].name, preset_.passes[pass].alias})
            if (!alias.empty()) aliases_[alias] = static_cast<int>(pass);
    }

    struct Input {
        TextureId texture;
        Sampling sampling;
    };

    /// A pass's output is read as the next pass reads its source.
    [[nodiscard]] Sampling sampling_of_output(std::size_t pass) const {
        return preset_.passes[std::min(pass + 1, shaders_.size() - 1)].sampling;
    }

    Input picture_input(const SlangPreset::Picture& picture) {
        const auto [known, is_new] = pictures_.try_emplace(picture.name);
        if (is_new)
            known->second = graph_.add_input({.name = "texture." + picture.name,
                                              .source = picture.name,
                                              .at = picture.at,
                                              .file = picture.file,
                                              .file_is_raw = true,
                                              .cached = true},
                                             {{}, Format::rgba8});
        return {known->second, picture.sampling};
    }

    /// With `only_size`, another texture of that size may stand for one that would need memory.
    std::optional<Input> input_named(std::size_t pass, const std::string& name, bool only_size) {
        if (name == "Source") return Input{source_of(pass), preset_.passes[pass].sampling};
        if (const std::optional<int> age =
                name == "Original" ? 0 : number_after("OriginalHistory", name)) {
            if (*age > longest_history)
                bad_input("{}: {} is more than {} frames back", preset_.passes[pass].file->path,
                          name, longest_history);
            while (!only_size && std::ssize(originals_) <= *age)
                originals_.push_back(graph_.add_history("original", graph_.form_of(originals_[0])));
            return Input{originals_[only_size ? 0 : *age], preset_.passes[0].sampling};
        }
        const auto aliased = [&](const std::string& alias) {
            return aliases_.contains(alias) ? std::optional(aliases_.at(alias)) : std::nullopt;
        };
        const std::optional<int> output =
            aliased(name) ? aliased(name) : number_after("PassOutput", name);
        if (output && std::cmp_less(*output, only_size ? shaders_.size() : pass))
            return Input{outputs_[*output], sampling_of_output(*output)};
        const std::optional<int> earlier = name.ends_with("Feedback")
                                               ? aliased(name.substr(0, name.size() - 8))
                                               : number_after("PassFeedback", name);
        if (earlier && *earlier < std::ssize(shaders_)) {
            if (!only_size && !feedback_.contains(*earlier))
                feedback_[*earlier] =
                    graph_.add_history("feedback", graph_.form_of(outputs_[*earlier]));
            return Input{only_size ? outputs_[*earlier] : feedback_[*earlier],
                         sampling_of_output(*earlier)};
        }
        for (int index = 0; const SlangPreset::Picture& picture : preset_.pictures) {
            if (number_after("User", name) == index++ || picture.name == name)
                return picture_input(picture);
        }
        return std::nullopt;
    }

    /// Null if RetroArch has no uniform of that name.
    lang::Exprs value_named(std::size_t pass, const std::string& name) {
        using namespace lang;
        if (parameters_.contains(name)) return {parameters_.at(name)};
        const auto with_inverse = [](const Expr& size) {
            return Exprs{size, number(floats(2), 1) / convert(floats(2), size)};
        };
        if (name == "OutputSize") return with_inverse(ShaderGraph::size_of(outputs_[pass]));
        if (name == "FinalViewportSize") return with_inverse(viewport_);
        if (const std::size_t at = name.rfind("Size"); at != std::string::npos) {
            if (const std::optional<Input> input =
                    input_named(pass, std::string(name).erase(at, 4), true))
                return with_inverse(ShaderGraph::size_of(input->texture));
        }
        const Expr frame = ShaderGraph::built_in("Frame", ints());
        const int modulus = preset_.passes[pass].frame_count_modulus;
        if (name == "FrameCount")
            return {modulus > 0 ? binary(Op::remainder, frame, modulus) : frame};
        const Expr given_step = ShaderGraph::built_in("TimeInc", floats());
        const Expr step =
            choose(binary(Op::greater, given_step, 0), given_step, number(floats(), 1 / 60.0));
        if (name == "FrameTimeDelta") return {step * 1000000};
        const Expr shape = convert(floats(2), viewport_);
        if (name.starts_with("OriginalAspect")) return {part(shape, 0) / part(shape, 1)};
        // The corners come from 0 to 1. The rest is what a player gives for a game that runs
        // forwards at 60 Hz on an upright SDR screen.
        const std::map<std::string, Numbers> fixed{
            {"MVP", {2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 1, 0, -1, -1, 0, 1}},
            {"FrameDirection", {1}},
            {"OriginalFPS", {60}},
            {"TotalSubFrames", {1}},
            {"CurrentSubFrame", {1}},
            {"BrightnessNits", {200}},
            {"PaperWhiteNits", {200}},
            {"MaxNits", {1000}}};
        Exprs numbers;
        for (const double each : fixed.contains(name) ? fixed.at(name) : Numbers())
            numbers.push_back(number(floats(), each));
        if (is_one_of(name,
                      "Rotation Gyroscope Accelerometer AccelerometerRest HDRMode HDR10 "
                      "InverseTonemap ExpandGamut Scanlines SubpixelLayout"))
            numbers.push_back(zero(floats()));
        return numbers;
    }

    std::string code_of_stage(std::size_t pass, const SlangStage& stage, ShaderInputs& inputs) {
        std::string code = stage.code + "\nvoid bt_assign() {\n";
        for (const SlangStage::Uniform& uniform : stage.uniforms) {
            lang::Exprs scalars;
            for (const lang::Expr& each : value_named(pass, uniform.name))
                for (int lane = 0; lane < each->type.count; ++lane)
                    scalars.push_back(part(each, lane));
            if (scalars.empty())
                graph_.effect.warnings.push_back(
                    fmt::format("warning: {}: the uniform '{}' is no parameter and none of "
                                "RetroArch's own, so it is 0",
                                preset_.passes[pass].file->path, uniform.name));
            scalars.resize(uniform.components, lang::integer(0));
            code += fmt::format("    {} = {};\n", uniform.variable,
                                inputs.value(uniform.type, scalars));
        }
        return code + (stage.code.find(" bt_result;") != std::string::npos
                           ? "}\n#define BT_HAS_RESULT"
                           : "}");
    }

    void add_pass(std::size_t pass) {
        const SlangShader& own = shaders_[pass];
        const std::shared_ptr<const Source>& file = preset_.passes[pass].file;
        ShaderInputs inputs(file->path);
        for (const std::string& name : own.samplers) {
            const std::optional<Input> input = input_named(pass, name, false);
            if (!input)
                bad_input(
                    "{}: pass {} of {} reads the texture '{}', which is neither a picture of the "
                    "preset nor an earlier pass",
                    file->path, pass, graph_.effect.name, name);
            inputs.bind(input->texture, input->sampling);
        }
        std::map<std::string_view, std::string> texts{
            {"BT_VERTEX_CODE", code_of_stage(pass, own.stages[0], inputs)}};
        texts["BT_FRAGMENT_CODE"] = code_of_stage(pass, own.stages[1], inputs);
        // The driver sees a translation, whose lines are not the user's.
        texts["BT_PREAMBLE"] = "#line 1000000\n" + inputs.preamble(own.loops.size());
        const Shader shader{.text = filled(embedded("shaders/slang.glsl"), texts),
                            .files = {file},
                            .loops = own.loops};
        graph_.add_pass(fmt::format("pass_{}", pass),
                        inputs.pass(std::make_shared<const Shader>(shader), outputs_[pass]),
                        format_of(pass).second);
    }

    ShaderGraph graph_;
    SlangPreset preset_;
    std::vector<SlangShader> shaders_;
    lang::Expr viewport_;
    std::map<std::string, lang::Expr> parameters_;
    std::map<std::string, int> aliases_;
    std::vector<TextureId>
        originals_;  ///< This frame's, and then the earlier ones that some pass reads.
    std::vector<TextureId> outputs_;
    std::map<int, TextureId> feedback_;
    std::map<std::string, TextureId> pictures_;
};

}  // namespace

Effect parse_retroarch(std::string name, const std::shared_ptr<const Source>& source,
                       const lang::Includer& includer) {
    return FilterChain(std::move(name), source, includer).build();
}

}  // namespace baton::effect
