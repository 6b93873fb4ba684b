#include "tools/cli/guard.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "baton/pictures.hpp"
#include "core/error.hpp"
#include "media/models/model.hpp"
#include "tools/cli/naming.hpp"

namespace baton::cli {
namespace {

/// More than this many files are checked only as each is written.
constexpr int checked_ahead = 50'000;

std::optional<std::pair<std::uint64_t, std::uint64_t>> identity_of(const Path& path) {
    struct stat info = {};
    if (stat(path.c_str(), &info) != 0 || !S_ISREG(info.st_mode)) return std::nullopt;
    return std::pair(info.st_dev, info.st_ino);
}

std::vector<Path> side_files(const std::string& scene) {
    try {
        std::vector<Path> frames;
        for (const auto& [number, file] : media::numbered_files(scene)) frames.emplace_back(file);
        if (!frames.empty()) return frames;
        if (media::sniff(scene) == media::FileKind::model)
            return media::read_model(scene).side_files;
    } catch (const Error&) {
        // It is reported in its turn.
        return {};
    }
    return {};
}

/// The effect's own file, what it includes and the pictures that it imports.
std::vector<Path> files_of(const Step& step) {
    try {
        const std::vector<std::string> files = describe_step(step).files;
        return {files.begin(), files.end()};
    } catch (const Error&) {
        // The pipeline reports it.
        return {};
    }
}

/// Everything that may name a file which the render reads.
std::vector<Path> named_files(const Options& options, const Inputs& inputs) {
    const Preset& preset = inputs.preset;
    std::vector<Path> files{options.preset, preset.scene, preset.environment};
    for (const std::string& file : options.files)
        files.emplace_back(file == "-" ? "/dev/stdin" : file);
    for (const auto& [name, file] : preset.layers) {
        files.emplace_back(file);
        std::ranges::copy(side_files(file), std::back_inserter(files));
    }
    for (const std::optional<Chain>& chain : {preset.effects, preset.deformers}) {
        for (const Step& step : chain.value_or(Chain{})) {
            files.emplace_back(step.effect);
            std::ranges::copy(files_of(step), std::back_inserter(files));
            for (const auto& [key, value] : step.values) files.emplace_back(value);
        }
    }
    for (const Path& file : inputs.additions)
        std::ranges::copy(files_of({as_path(file)}), std::back_inserter(files));
    for (const std::string& scene :
         inputs.scenes.empty() ? std::vector{preset.scene} : inputs.scenes)
        std::ranges::copy(side_files(scene), std::back_inserter(files));
    return files;
}

}  // namespace

OutputGuard::OutputGuard(const Options& options, const Inputs& inputs,
                         const std::vector<std::string>& patterns)
    : options_(options), inputs_(inputs) {
    const int most = std::max(checked_ahead / static_cast<int>(patterns.size()), 1);
    const int last = std::min(options.frames.last.value_or(0), options.frames.first + most - 1);
    if (Path(options.trace).extension() == ".json") check(options.trace);
    // Different names are one file only through a link, which a write follows.
    std::map<Path, Path> targets;
    for (const std::string& pattern : patterns) {
        for (int frame = options.frames.first; frame <= last && pattern != "-"; ++frame) {
            const Path name = file(pattern, frame);
            if (!identity_of(name)) continue;
            std::error_code gone;
            const auto [known, fresh] = targets.emplace(canonical(name, gone), name);
            if (!fresh && known->second != name) {
                bad_usage("the outputs {} and {} are one file, through a link",
                          known->second.string(), name.string());
            }
        }
    }
}

const std::map<OutputGuard::Identity, Path>& OutputGuard::read_files() {
    if (read_files_) return *read_files_;
    read_files_.emplace();
    for (const Path& named : named_files(options_, inputs_)) {
        const Path path = media::parse_reference(named).path;
        if (const auto identity = identity_of(path)) read_files_->emplace(*identity, path);
    }
    return *read_files_;
}

void OutputGuard::check(const Path& output) {
    const std::optional<Identity> identity = identity_of(output);
    if (!identity || options_.replace) return;
    if (read_files().contains(*identity)) {
        bad_usage(
            "{} is an input, and would be replaced by the output {}; choose another output, or "
            "give --replace",
            read_files().at(*identity).string(), output.string());
    }
    if (is_read_only(output))
        bad_usage("{} is read-only; choose another output, or give --replace", output.string());
}

Path OutputGuard::file(const std::string& pattern, int frame) {
    Path name = frame_file(pattern, frame);
    if (pattern != "-") check(name);
    return name;
}

}  // namespace baton::cli
