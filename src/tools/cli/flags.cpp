#include "tools/cli/flags.hpp"

#include <algorithm>

#include "compiler/effect/library.hpp"
#include "core/advice.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace baton::cli {
namespace {

/// True if the count of iterations reaches some step. A chain that does not load is left for the
/// pipeline to report.
bool iterates(const Preset& preset) {
    using Kind = effect::Library::Kind;
    const auto reaches = [](const std::optional<Chain>& chain, Kind kind) {
        const auto counts = [&](int iterations) {
            std::vector<int> found;
            for (const auto& step :
                 effect::Library().resolve(chain.value_or(Chain{}), kind, iterations))
                found.push_back(step.iterations);
            return found;
        };
        return counts(1) != counts(2);
    };
    try {
        return reaches(preset.effects, Kind::effects) || reaches(preset.deformers, Kind::deformers);
    } catch (const Error&) {
        return true;
    }
}

}  // namespace

std::string with_flags(std::string message) {
    for (const auto& [plain, flag] :
         {std::pair{advice::choose_device, "choose that GPU with --device"},
          {advice::use_glx, "use --context glx"},
          {advice::use_opencl, "use --backend opencl"},
          {advice::use_floats, "use --precision 32"},
          {advice::give_camera, "draw a scene"},
          {advice::as_deformer, "give it to --deform"},
          {advice::as_effect, "give it to -e"}}) {
        for (auto at = message.find(plain); at != std::string::npos; at = message.find(plain, at))
            message.replace(at, plain.size(), flag);
    }
    if (const auto at = message.find(advice::give_layer); at != std::string::npos) {
        const std::size_t name = at + advice::give_layer.size();
        const std::size_t quote = std::min(message.find('\'', name), message.size());
        message.replace(
            at, quote + 1 - at,
            fmt::format("give a picture with --layer {}=FILE", message.substr(name, quote - name)));
    }
    return message;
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
