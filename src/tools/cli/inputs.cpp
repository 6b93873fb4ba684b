#include "core/error.hpp"
#include "core/text.hpp"
#include "tools/cli/commands.hpp"

#include <algorithm>

namespace baton::cli {

Inputs sort_inputs(const Options& options) {
    Inputs inputs;
    bool has_clip = false;
    std::string preset = options.preset;
    for (const std::string& file : options.files) {
        if (file == "-") continue;
        media::FileKind kind = media::FileKind::picture;
        try {
            kind = media::sniff(file);
        } catch (const Error& error) {
            std::error_code unknown;
            if (!is_path(file) && !media::parse_numbered(file) &&
                !std::filesystem::exists(file, unknown) && options.command.empty()) {
                bad_usage("'{}' is neither a command nor a file{}", file,
                          suggestion(file, {"render", "run", "doctor", "bench", "effects", "check",
                                            "plan", "new"}));
            }
            // Among many pictures, a bad one is reported in its turn and does not stop the rest.
            if (options.files.size() == 1 ||
                is_one_of(Path(file).extension().string(),
                          ".toml .cl .cu .comp .so .cube .3dl .csp .spi3d"))
                throw;
        }
        if (kind == media::FileKind::preset && !preset.empty())
            bad_usage("give one preset, not both {} and {}", preset, file);
        if (kind == media::FileKind::preset) preset = as_path(file);
        if (kind == media::FileKind::effect || kind == media::FileKind::lut)
            inputs.additions.emplace_back(file);
        if (kind == media::FileKind::picture || kind == media::FileKind::model ||
            kind == media::FileKind::clip)
            inputs.scenes.push_back(file);
        has_clip |= kind == media::FileKind::clip;
    }
    // A HaldCLUT is a table only beside something to apply it to. Alone it is a picture to grade.
    const auto is_input = [](const std::string& file) {
        try {
            return !media::is_hald_table(file);
        } catch (const Error&) {
            return true;
        }
    };
    const auto tables = std::ranges::stable_partition(inputs.scenes, is_input);
    if (tables.size() == 1 &&
        (inputs.scenes.size() > 1 || std::ranges::count(options.files, "-") > 0)) {
        inputs.additions.emplace_back(inputs.scenes.back());
        inputs.scenes.pop_back();
    }
    Preset& p = inputs.preset;
    if (!preset.empty()) p = media::open_preset(preset, options.native);
    const Preset& over = options.scene;
    if (!over.scene.empty() && !inputs.scenes.empty())
        bad_usage("give --scene or a picture or model, not both");
    if (!inputs.scenes.empty() ||
        (!over.scene.empty() && over.scene != (p.scene.empty() ? "demo" : p.scene))) {
        // The preset's look carries over to another scene; how it framed its own does not.
        Look look = look_of(p);
        look.deformers.reset();
        look.precision.reset();
        p = merge({.scene = over.scene,
                   .environment = p.environment,
                   .time = has_clip ? 0 : p.time,
                   .frame = p.frame},
                  look);
    }
    if (!over.environment.empty()) p.environment = over.environment;
    if (over.size) p.size = over.size;
    if (over.fps) p.fps = over.fps;
    if (over.grid) p.grid = over.grid;
    if (over.format) p.format = over.format;
    if (over.alpha) p.alpha = over.alpha;
    if (!over.in_space.empty()) p.in_space = over.in_space;
    p.time = options.time.value_or(p.time);
    p = merge(std::move(p), options.look);
    return inputs;
}

}  // namespace baton::cli
