// `baton render`, from one movie to another. The kernels take and give YUV, and GL is not needed.
#include "core/text.hpp"
#include "demo/scene/show.hpp"
#include "runtime/exec/engine.hpp"
#include "tools/cli/flags.hpp"
#include "tools/cli/interrupt.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/tracing.hpp"

namespace baton::cli {
namespace {

bool asks_for_gl(const Options& options, const Preset& preset) {
    const auto given = [&](std::string_view flag) {
        return options.given.contains(std::string(flag));
    };
    const auto moves = [](const auto& layer) {
        return io::sniff(layer.second) == io::FileKind::clip;
    };
    return std::ranges::any_of(words("--route --sync --in-flight --context --deform"), given) ||
           preset.size || preset.format || preset.alpha || preset.in_space == "raw" ||
           std::ranges::any_of(preset.layers, moves);
}

}  // namespace

bool transcode(const Options& options, const Inputs& inputs, Preset preset,
               const std::string& output, Progress& progress) {
    if (!is_path(preset.scene) || io::parse_numbered(preset.scene) ||
        io::sniff(preset.scene) != io::FileKind::clip || asks_for_gl(options, preset))
        return false;
    video::Movie movie(io::parse_reference(preset.scene).path);
    const video::MovieInfo& info = movie.info();
    if (!info.has_samples) return false;
    std::ranges::for_each(info.notes, say);
    warn_unused(options, "--fps --env --grid --in-place --out-format", "on a movie");
    const Frames frames(options, preset, &info.timeline);
    const video::Target target = frames.movie_target(output, &info);
    io::ColourSpace from =
        preset.in_space.empty() ? info.colours.space() : io::named_space(preset.in_space, false);
    io::ColourSpace to = target.colours.space();
    if (!preset.effects) preset.effects.emplace();
    for (const Path& file : inputs.additions) scene::add_file(preset, file);
    if (from.is_hdr() && !to.is_hdr()) map_to_sdr(*preset.effects);
    if (from == to && preset.effects->empty()) from = to = io::srgb_space;

    Settings settings = options.settings;
    settings.effects = *preset.effects;
    const scene::Layers layers = scene::load_layers(preset);
    std::ranges::for_each(layers.notes, say);
    layers.give_to(settings);
    settings.iterations = preset.iterations;
    settings.schedule.bake_radius = !has_keys(settings.effects);
    settings.use_gl = false;
    settings.top_row_first = true;
    video::read_samples(settings, info.colours, from, info.has_alpha);
    video::write_samples(settings, target.colours, to);
    Tracing tracing(options, false);
    Pipeline pipeline(settings);
    pipeline.engine().choose_fastest(info.size);
    announce(pipeline.status());

    // Three frames are under way: one is decoded, one is processed and one is encoded.
    std::array<Image, 2> samples;
    const auto decode = [&](int frame) {
        return std::async(std::launch::async,
                          [&, frame] { movie.samples(frame, samples[frame % 2]); });
    };
    MovieWriter writer(target, frames);
    Image result;
    const int start = frames.first_to_draw(pipeline);
    progress.expect(frames.last - start + 1);
    std::future<void> decoding = decode(start);
    for (int frame = start; frame <= frames.last && !interrupted(); ++frame) {
        decoding.get();
        if (frame < frames.last) decoding = decode(frame + 1);
        tracing.next();
        const Size size = pipeline.result_size(info.size);
        if (result.size != size) result = Image::zeroed(size, Format::rgba8);
        pipeline.process(samples[frame % 2].pixels.data(), result.pixels.data(), info.size,
                         frames.time(frame));
        if (frame >= frames.first) result = writer.write(std::move(result), frame);
        progress.advance();
    }
    writer.finish();
    tracing.write();
    return true;
}

}  // namespace baton::cli
