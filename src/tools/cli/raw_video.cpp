// `baton render -`: raw video from standard input, with no GL.
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <system_error>

#include "core/chain.hpp"
#include "core/error.hpp"
#include "core/format.hpp"
#include "core/memory.hpp"
#include "demo/scene/loaded_preset.hpp"
#include "tools/cli/flags.hpp"
#include "tools/cli/guard.hpp"
#include "tools/cli/interrupt.hpp"
#include "tools/cli/naming.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/tracing.hpp"

namespace baton::cli {
namespace {

/// Reads the next frame while the last one is processed.
class RawSource : public FrameSource {
public:
    RawSource(Size size, Format format, const media::FrameRange& range, bool endless)
        : size_(size),
          range_(range),
          endless_(endless),
          bytes_(byte_count(format, size)),
          frames_{allocate_pages(bytes_), allocate_pages(bytes_)} {
        start();
    }
    ~RawSource() override { stopped_ = true; }

    std::optional<SourceFrame> next() override {
        if (!endless_ && std::cmp_greater(count_, range_.last)) return {};
        const std::size_t got = reading_.get();
        SourceFrame frame = range_.frame(static_cast<int>(count_));
        frame.size = size_;
        frame.pixels = room(count_++);
        if (interrupted() || (got == 0 && count_ > 1)) return {};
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

    Size size_;
    const media::FrameRange& range_;
    bool endless_;
    std::size_t bytes_;
    std::array<HostPages, 2> frames_;
    std::size_t count_ = 0;
    std::atomic<bool> stopped_ = false;
    std::future<std::size_t> reading_;
};

Settings video_settings(const Options& options, const Preset& preset, Format format,
                        const media::Target& target) {
    Settings settings = options.settings;
    if (settings.mode.route != "auto" || settings.mode.sync != "auto")
        bad_usage("raw video never meets GL, so it has no --route or --sync");
    if (options.out_pixel_format && options.output != "-") bad_usage("--out-pix-fmt is for -o -");
    const scene::Layers layers = scene::load_layers(preset);
    std::ranges::for_each(layers.notes, say);
    if (!layers.clips.empty()) bad_usage("the layers of raw video are pictures, not clips");
    settings = layers.settings(std::move(settings), preset);
    settings.format = {format, {}, preset.alpha.value_or(Alpha::none)};
    settings.out_format =
        options.out_pixel_format ? ImageDescription(*options.out_pixel_format) : target.format;
    // A keyed radius must not be baked, or each frame would compile.
    settings.schedule.bake_radius = !has_keys(settings.effects);
    settings.use_gl = false;
    settings.format.top_row_first = settings.out_format.top_row_first = true;
    return settings;
}

}  // namespace

int render_raw_video(const Options& options) {
    Inputs inputs = sort_inputs(options);
    Preset& preset = inputs.preset;
    if (!inputs.scenes.empty()) bad_usage("give - or pictures, not both");
    if (video::is_movie_file(options.output))
        bad_usage("raw video goes to pictures or to -; give the video file itself");
    if (!options.scene.size) bad_usage("raw video needs --size WxH");
    const Format format = options.pixel_format.value_or(Format::rgba8);
    if (!preset.in_space.empty())
        bad_usage("raw video is sRGB, or linear as floats; it takes no --in-space");
    const media::Target target = target_of(options, options.output,
                                           {.bits = format == Format::rgba16 ? 16
                                                    : is_normalised(format)  ? 8
                                                                             : 32});
    if (!preset.effects) {
        preset.effects = scene::default_effects(!is_encoded(format));
        suit_default_chain(*preset.effects, target, !is_encoded(format));
    }
    for (const Path& file : inputs.additions) scene::add_file(preset, file);
    const Size size = *options.scene.size;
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
    pipeline.prepare(size);
    announce(pipeline.status());
    // Fewer, larger reads and writes. This fails harmlessly on anything but a pipe.
    for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO})
        fcntl(descriptor, F_SETPIPE_SZ, 1 << 20);

    media::FrameSelection selection = options.frames;
    selection.seconds = preset.time;
    selection.number = preset.frame;
    const media::FrameRange range(selection, nullptr);
    RawSource source(size, format, range, !selection.last);
    RawSink pipe;
    media::PictureSink files(target, [&](int frame) {
        if (frame > range.first && !has_number(pattern_of(options.output)))
            bad_usage("standard input has more than one frame; give a pattern such as f_%04d.png");
        return guard.file(pattern_of(options.output), frame);
    });
    Progress progress(selection.last ? range.last + 1 : 0);
    run_loop(source, pipeline, options.output == "-" ? static_cast<FrameSink&>(pipe) : files,
             progress, tracing);
    tracing.write();
    return interrupted() ? interrupted_status : 0;
}

}  // namespace baton::cli
