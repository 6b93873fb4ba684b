// `baton render`: for each input, chooses a source, a sink and the settings between them.
#include <algorithm>
#include <cstring>

#include "core/chain.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "device/gl/window.hpp"
#include "tools/cli/context.hpp"
#include "tools/cli/flags.hpp"
#include "tools/cli/guard.hpp"
#include "tools/cli/interrupt.hpp"
#include "tools/cli/naming.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/scene_source.hpp"
#include "tools/cli/tracing.hpp"

namespace baton::cli {
namespace {

/// A movie's frames go straight from memory to the kernels, unless something asks for OpenGL.
bool needs_gl(const Options& options, const Preset& preset) {
    const auto given = [&](std::string_view flag) {
        return options.given.contains(std::string(flag));
    };
    const auto moves = [](const auto& layer) { return is_clip(layer.second); };
    return !is_path(preset.scene) || media::parse_numbered(preset.scene) ||
           !is_clip(preset.scene) ||
           std::ranges::any_of(words("--route --sync --in-flight --context --deform"), given) ||
           preset.size || preset.format || std::ranges::any_of(preset.layers, moves);
}

class Renderer {
public:
    Renderer(const Options& options, const Inputs& inputs, OutputGuard& guard)
        : options_(options), inputs_(inputs), guard_(guard) {}

    void render(const std::string& input, const std::string& output, Progress& progress) {
        try {
            prepare(input, output);
        } catch (const Error& error) {
            if (error.kind() != Error::Kind::unavailable || api_.empty() || !may_try_glx()) throw;
            try {
                open_context("glx");
            } catch (const Error&) {
                throw error;
            }
            prepare(input, output);
        }
        const media::FrameRange& range = *range_;
        const int start = range.first_to_draw(*pipeline_);
        progress.expect(std::size_t{1} * (range.last - start + 1) * range.pictures_per_frame());
        const auto name = [&](int frame) { return guard_.file(output, range.number(frame)); };
        SceneSource drawn(loaded_, range, start, frame_size(output));
        if (is_mesh_file(output)) {
            MeshExport mesh(drawn, *loaded_.scene, *pipeline_, name);
            return run_loop(mesh, *pipeline_, mesh, progress, *tracing_);
        }
        std::optional<media::ClipSource> decoded;
        if (!pipeline_->settings().use_gl) decoded.emplace(*loaded_.scene->clip, range, *pipeline_);
        std::unique_ptr<FrameSink> sink = std::make_unique<RawSink>();
        if (output != "-") sink = std::make_unique<media::PictureSink>(target_, name);
        if (movie_target_) sink = std::make_unique<media::MovieSink>(*movie_target_, range, say);
        run_loop(decoded ? static_cast<FrameSource&>(*decoded) : drawn, *pipeline_, *sink, progress,
                 *tracing_);
    }

    void finish() {
        if (tracing_) tracing_->write();
    }

private:
    [[nodiscard]] Size frame_size(const std::string& output) const {
        return is_mesh_file(output) ? Size{1, 1}
                                    : loaded_.preset.size.value_or(scene::default_size);
    }

    [[nodiscard]] bool may_try_glx() const {
        return options_.context == "auto" && api_ != "glx" && gl::has_x_display();
    }

    void open_context(const std::string& api) {
        pipeline_.reset();
        tracing_.reset();
        loaded_ = {};
        context_ = {};
        api_ = api;
        context_ = open_hidden_context(options_, api);
        tracing_.emplace(options_, true);
    }

    void warn_of_options(bool to_mesh) const {
        if (to_mesh) {
            warn_unused(options_,
                        "--effect --env --size --format --out-format --tiles --no-tiles --in-place "
                        "--block --alpha --bits --out-space",
                        "on a mesh file");
        } else if (!pipeline_->status().in_place) {
            warn_unused(options_, "--in-place", "with this chain, these formats and this device");
        }
        if (!movie_target_)
            warn_unused(options_, "--codec --quality", "unless the output is a video");
        if (loaded_.scene->clip && loaded_.scene->clip->movie() != nullptr)
            warn_unused(options_, "--fps", "on a movie");
        if (movie_target_) warn_unused(options_, "--out-format", "on a video");
        if (inputs_.scenes.size() < 2)
            warn_unused(options_, loaded_.preset, loaded_.scene->mesh != nullptr);
    }

    void prepare(const std::string& input, const std::string& output) {
        // Only an EXR can keep overscan, and only while its pixels stay where they are.
        const bool is_exr = lower_case(Path(output).extension().string()) == ".exr";
        const media::Target plain =
            is_mesh_file(output) ? media::Target{} : target_of(options_, output, {});
        media::Reading reading{.gain_map = plain.floats || plain.space.is_hdr()};
        if (is_exr && !inputs_.preset.size) reading.overscan.emplace();
        load(input, output, reading);
        const Size frame = frame_size(output);
        if (loaded_.scene->overscan != Overscan{} && pipeline_->result_size(frame) != frame) {
            loaded_ = {};
            reading.overscan.reset();
            load(input, output, reading);
        }
        const Size size = pipeline_->result_size(frame_size(output));
        if (!movie_target_) {
            const std::vector<std::string> losses = media::losses(target_, size);
            if (!losses.empty())
                say(media::warning_of(frame_file(output, range_->number(range_->first)), losses));
            return;
        }
        video::settle_fields(*movie_target_, size);
        Settings settings = pipeline_->settings();
        settings.out_format = movie_target_->format;
        pipeline_->configure(settings);
    }

    void load(const std::string& input, const std::string& output, const media::Reading& reading) {
        Preset preset = inputs_.preset;
        if (!input.empty()) preset.scene = as_path(input);
        const bool use_gl = needs_gl(options_, preset);
        if (use_gl && !context_.context) open_context(options_.context);
        if (!tracing_) tracing_.emplace(options_, false);
        loaded_ = scene::load(preset, loaded_.scene ? &loaded_ : nullptr, reading);
        std::ranges::for_each(loaded_.notes(), say);
        const video::Clip* clip = loaded_.scene->clip.get();
        media::FrameSelection selection = options_.frames;
        selection.seconds = loaded_.preset.time;
        selection.number = loaded_.preset.frame;
        range_.emplace(selection, clip, preset.scene);
        choose_target(output, preset.effects.has_value(), use_gl);
        const Chain& chain = loaded_.preset.effects.value();
        const bool deforms = !options_.look.deformers.value_or(Chain{}).empty();
        if (!loaded_.scene->mesh && (is_mesh_file(output) || deforms))
            bad_usage("{} is a picture, and has no mesh", preset.scene);

        Settings settings = loaded_.settings(options_.settings);
        // A keyed radius must not be baked, or each frame would compile.
        settings.schedule.bake_radius = !has_keys(chain);
        settings.out_format = movie_target_ ? movie_target_->format : target_.format;
        settings.use_gl = use_gl;
        if (use_gl) settings.device = context_.device;
        // Kernels convert the file's own values, unless its picture has to be scaled or stored
        // otherwise.
        if (!use_gl) settings.format = loaded_.scene->clip->picture(0).image.format;
        if (loaded_.scene->stored && !preset.size && !preset.format)
            settings.format = *loaded_.scene->stored;
        if (is_mesh_file(output)) {
            settings.effects = {};
            settings.generator = {};
            settings.out_format = Format::rgba8;
            // The doubles on the device are those of the furthest frame ahead.
            if (settings.precision == 64) settings.in_flight = 1;
        }
        use(settings, output);
    }

    /// What the output can hold decides the default chain, and the chain what is left to hold.
    void choose_target(const std::string& output, bool is_users_chain, bool use_gl) {
        const media::Origin& had = loaded_.scene->origin;
        Chain& chain = loaded_.preset.effects.value();
        target_ = {};
        movie_target_.reset();
        if (!is_mesh_file(output)) {
            target_ = target_of(options_, output, had, loaded_.preset.format.value());
            if (!is_users_chain && had.space.is_hdr()) chain.clear();
            if (!is_users_chain) suit_default_chain(chain, target_, had.is_float);
        }
        for (const Path& file : inputs_.additions) scene::add_file(loaded_.preset, file);
        if (is_mesh_file(output)) return;

        // A tone curve makes SDR of HDR. So does taking a picture from a movie, as a player shows
        // it.
        const bool to_movie = video::is_movie_file(output);
        const bool from_movie = loaded_.scene->clip && loaded_.scene->clip->movie() != nullptr;
        media::Origin origin = had;
        if (had.space.is_hdr() && (has_tone_curve(chain) || (from_movie && !to_movie)))
            origin.space = srgb_space;
        target_ = target_of(options_, output, origin, loaded_.preset.format.value());
        if (had.space.is_hdr() && !target_.floats && !target_.space.is_hdr() &&
            !has_tone_curve(chain))
            map_to_sdr(chain, had.peak);
        if (to_movie)
            movie_target_ = range_->movie_target(guard_.file(output, 0), options_.movie(), origin,
                                                 use_gl || !chain.empty());
    }

    void use(const Settings& settings, const std::string& output) {
        if (pipeline_ && pipeline_->settings().use_gl == settings.use_gl) {
            pipeline_->configure(settings);
            return pipeline_->restart();
        }
        Toolchain toolchain(settings);
        // A software renderer takes seconds over the scene's shaders, and so do the kernels.
        toolchain.precompile(settings);
        if (settings.use_gl && gl::attach().software && !is_mesh_file(output))
            loaded_.scene->rehearse(settings.format);
        pipeline_ = std::make_unique<Pipeline>(settings, toolchain);
        pipeline_->prepare(frame_size(output));
        announce(pipeline_->status());
        warn_of_options(is_mesh_file(output));
    }

    const Options& options_;
    const Inputs& inputs_;
    OutputGuard& guard_;
    std::string api_;
    HiddenContext context_;
    std::optional<Tracing> tracing_;
    scene::LoadedPreset loaded_;
    media::Target target_;
    std::optional<media::FrameRange> range_;
    std::optional<video::Target> movie_target_;
    std::unique_ptr<Pipeline> pipeline_;
};

}  // namespace

int render(const Options& given) {
    catch_interrupts(std::chrono::milliseconds(500));
    if (std::ranges::count(given.files, "-") > 0) return render_raw_video(given);
    if (given.pixel_format || given.out_pixel_format)
        bad_usage("--pix-fmt and --out-pix-fmt are for raw input; use --out-format");
    Inputs inputs = sort_inputs(given);
    const std::vector<std::string> scenes =
        inputs.scenes.empty() ? std::vector<std::string>{""} : inputs.scenes;
    Options options = given;
    // A time, or a screenshot's preset, picks one frame of a clip for one picture.
    const bool to_clip = media::parse_numbered(given.output) || video::is_movie_file(given.output);
    const bool picks = given.time || (!to_clip && inputs.scenes.empty() &&
                                      Path(given.preset).extension() == ".png");
    if (picks && !given.frames.last && !to_clip && Path(given.output).has_extension())
        options.frames.last = 0;
    const bool in_preset = inputs.scenes.empty() && is_clip(inputs.preset.scene);
    // A preset has the time at which it was saved, and the clip before that is wanted too.
    if (in_preset && !picks) inputs.preset.time = 0;
    const std::vector<std::string> outputs =
        outputs_for(options, in_preset ? std::vector{inputs.preset.scene} : scenes);
    hint_at_sequence(scenes);

    OutputGuard guard(options, inputs, outputs);
    Renderer renderer(options, inputs, guard);
    Progress progress(scenes.size());
    std::size_t failures = 0;
    std::string last_failure;
    for (std::size_t i = 0; i < scenes.size() && !interrupted(); ++i) {
        try {
            renderer.render(scenes[i], outputs[i], progress);
        } catch (const Error& error) {
            // The same message twice is about the chain or the output, and would stop every file.
            if (scenes.size() == 1 || error.kind() != Error::Kind::input ||
                error.what() == last_failure)
                throw;
            progress.clear();
            last_failure = error.what();
            say(error.message(word_as_flag));
            ++failures;
        }
    }
    progress.clear();
    renderer.finish();
    if (failures > 0) say(fmt::format("{} of {} files failed", failures, scenes.size()));
    return interrupted() ? interrupted_status : failures > 0 ? 1 : 0;
}

}  // namespace baton::cli
