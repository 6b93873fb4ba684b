#include "tools/cli/flags.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"

namespace baton::cli {
namespace {

/// True if the count of iterations reaches some step. A chain that does not load is left for the
/// pipeline to report.
bool iterates(const Preset& preset) {
    const auto reaches = [](const std::optional<Chain>& chain) {
        return std::ranges::any_of(chain.value_or(Chain{}), [](const Step& step) {
            return step.enabled && !step.values.contains("iterations") &&
                   !step.values.contains("step.iterations") && describe_step(step).iterates;
        });
    };
    try {
        return reaches(preset.effects) || reaches(preset.deformers);
    } catch (const Error&) {
        return true;
    }
}

}  // namespace

std::string word_as_flag(const Hint& hint) {
    using enum Hint::Kind;
    const std::string layer = fmt::format("give a picture with --layer {}=FILE", hint.layer);
    switch (hint.kind) {
        case choose_device:
            return "choose that GPU with --device";
        case use_glx:
            return "use --context glx";
        case use_opencl:
            return "use --backend opencl";
        case use_floats:
            return "use --precision 32";
        case as_deformer:
            return "give it to --deform";
        case as_effect:
            return "give it to -e";
        case allow_native:
            return "if you trust that code, give --allow-native";
        case give_camera_or_layer:
            return "draw a scene, or " + layer;
        default:
            return hint.kind == give_layer ? layer : "";
    }
}

void warn_unused(const Options& options, std::string_view flags, std::string_view when) {
    for (const std::string_view flag : words(flags)) {
        if (options.given.contains(std::string(flag)))
            say(fmt::format("warning: {} has no effect {}", flag, when));
    }
}

void warn_unused(const Options& options, const Preset& preset, bool has_mesh) {
    if (!has_mesh) warn_unused(options, "--env", "on a picture");
    if (has_mesh) warn_unused(options, "--in-space", "on anything but a picture");
    if (!is_one_of(preset.scene, "demo grid") && !preset.scene.empty())
        warn_unused(options, "--grid", "outside the demo and grid scenes");
    if (preset.deformers.value_or(Chain{}).empty())
        warn_unused(options, "--precision", "without a deformer");
    if (options.given.contains("--iterations") && !iterates(preset))
        warn_unused(options, "--iterations", "here, since no step takes that count");
}

}  // namespace baton::cli
