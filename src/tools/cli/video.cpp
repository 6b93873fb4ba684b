// `baton render -`: raw video from standard input, with no GL.
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <system_error>

#include "core/error.hpp"
#include "core/format.hpp"
#include "demo/scene/show.hpp"
#include "device/interop/host.hpp"
#include "runtime/exec/engine.hpp"
#include "tools/cli/flags.hpp"
#include "tools/cli/guard.hpp"
#include "tools/cli/interrupt.hpp"
#include "tools/cli/naming.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/tracing.hpp"

namespace baton::cli {
namespace {

/// Reads the next frame while the last one is processed.
class FrameReader {
public:
    explicit FrameReader(std::size_t bytes)
        : bytes_(bytes), frames_{interop::allocate_pages(bytes), interop::allocate_pages(bytes)} {
        start();
    }
    FrameReader(const FrameReader&) = delete;
    FrameReader& operator=(const FrameReader&) = delete;
    ~FrameReader() { stopped_ = true; }

    /// Good until the next call. Null at the end.
    const std::byte* next() {
        const std::size_t got = reading_.get();
        const std::byte* frame = room(count_++);
        if (interrupted() || (got == 0 && count_ > 1)) return nullptr;
        if (got == 0) bad_input("standard input is empty");
        if (got < bytes_) {
            bad_input(
                "standard input is cut short: frame {} has {} of {} bytes; check --size and "
                "--pix-fmt",
                count_ - 1, got, bytes_);
        }
        start();
        return frame;
    }

private:
    [[nodiscard]] std::byte* room(std::size_t frame) const {
        return static_cast<std::byte*>(frames_.at(frame % 2).get());
    }

    void start() {
        reading_ = std::async(std::launch::async, [this, frame = room(count_)] {
            std::size_t got = 0;
            while (got < bytes_ && !stopped_ && !interrupted()) {
                pollfd input{STDIN_FILENO, POLLIN, 0};
                if (poll(&input, 1, 100) <= 0) continue;
                const ssize_t count = read(STDIN_FILENO, frame + got, bytes_ - got);
                if (count == 0) break;
                if (count < 0 && errno != EINTR && errno != EAGAIN) {
                    bad_input("cannot read standard input: {}",
                              std::generic_category().message(errno));
                }
                got += std::max<ssize_t>(count, 0);
            }
            return got;
        });
    }

    std::size_t bytes_;
    std::array<interop::HostPages, 2> frames_;
    std::size_t count_ = 0;
    std::atomic<bool> stopped_ = false;
    std::future<std::size_t> reading_;
};

Settings video_settings(const Options& options, const Preset& preset, Format format,
                        const io::Target& target) {
    Settings settings = options.settings;
    if (settings.mode.route != "auto" || settings.mode.sync != "auto")
        bad_usage("raw video never meets GL, so it has no --route or --sync");
    if (options.out_pixel_format && options.output != "-") bad_usage("--out-pix-fmt is for -o -");
    settings.effects = preset.effects.value_or(Chain{});
    const scene::Layers layers = scene::load_layers(preset);
    std::ranges::for_each(layers.notes, say);
    if (!layers.clips.empty()) bad_usage("the layers of raw video are pictures, not clips");
    layers.give_to(settings);
    settings.alpha = preset.alpha.value_or(Alpha::none);
    if (options.output != "-") settings.out_alpha = target.alpha;
    settings.iterations = preset.iterations;
    settings.format = format;
    settings.out_format = options.out_pixel_format.value_or(target.format);
    settings.schedule.bake_radius = !has_keys(settings.effects);
    settings.use_gl = false;
    settings.top_row_first = true;
    return settings;
}

}  // namespace

int render_video(const Options& options) {
    Inputs inputs = sort_inputs(options);
    Preset& preset = inputs.preset;
    if (!inputs.scenes.empty()) bad_usage("give - or pictures, not both");
    if (video::is_movie_file(options.output))
        bad_usage("raw video goes to pictures or to -; give the video file itself");
    if (!options.look.size) bad_usage("raw video needs --size WxH");
    const Format format = options.pixel_format.value_or(Format::rgba8);
    if (!preset.in_space.empty())
        bad_usage("raw video is sRGB, or linear as floats; it takes no --in-space");
    const io::Target target =
        target_of(options, options.output, {.bits = format == Format::rgba16 ? 16 : 8});
    if (!preset.effects) {
        preset.effects = scene::default_effects(!is_encoded(format));
        suit_default_chain(*preset.effects, target, !is_encoded(format));
    }
    for (const Path& file : inputs.additions) scene::add_file(preset, file);
    const Size size = *options.look.size;
    warn_unused(options,
                "--scene --env --deform --format --ext --context --in-flight --in-place --grid "
                "--codec --quality --warm-up",
                "on raw video");
    if (options.out_pixel_format) warn_unused(options, "--out-format", "beside --out-pix-fmt");
    preset.deformers.reset();
    warn_unused(options, preset, true);
    OutputGuard guard(options, inputs, {pattern_of(options.output)});
    Tracing tracing(options, false);
    Pipeline pipeline(video_settings(options, preset, format, target));
    pipeline.engine().choose_fastest(size);
    announce(pipeline.status());
    // Fewer, larger reads and writes. This fails harmlessly on anything but a pipe.
    for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO})
        fcntl(descriptor, F_SETPIPE_SZ, 1 << 20);

    std::array<Image, 2> results{
        Image::zeroed(pipeline.result_size(size), pipeline.settings().out_format)};
    results[1] = results[0];
    FrameReader reader(size.area() * bytes_per_pixel(format));
    FrameWriter files;
    std::future<void> printing;
    Progress progress(options.last_frame ? *options.last_frame + 1 : 0);
    for (int frame = 0; frame <= options.last_frame.value_or(frame); ++frame) {
        const std::byte* pixels = reader.next();
        if (pixels == nullptr) break;
        tracing.next();
        Image& result = results[frame % 2];
        pipeline.process(
            pixels, result.pixels.data(), size,
            FrameTime{preset.time + frame / options.fps, 1 / options.fps, preset.frame + frame});
        progress.advance();
        if (frame < options.first_frame) continue;
        if (options.output == "-") {
            if (printing.valid()) printing.get();
            printing =
                std::async(std::launch::async, print,
                           std::string_view(reinterpret_cast<const char*>(result.pixels.data()),
                                            result.pixels.size()));
        } else {
            if (frame > options.first_frame && !has_number(options.output)) {
                bad_usage(
                    "standard input has more than one frame; give a pattern such as f_%04d.png");
            }
            flip_rows(result);
            files.write(result, guard.file(pattern_of(options.output), frame), target);
        }
    }
    if (printing.valid()) printing.get();
    files.finish();
    tracing.write();
    return interrupted() ? interrupted_status : 0;
}

}  // namespace baton::cli
