// `baton render`, for everything that goes through GL.
#include <algorithm>
#include <cstring>

#include "core/error.hpp"
#include "core/format.hpp"
#include "core/text.hpp"
#include "demo/scene/show.hpp"
#include "device/backends.hpp"
#include "device/gl/window.hpp"
#include "media/models/model.hpp"
#include "runtime/exec/engine.hpp"
#include "tools/cli/context.hpp"
#include "tools/cli/flags.hpp"
#include "tools/cli/guard.hpp"
#include "tools/cli/interrupt.hpp"
#include "tools/cli/naming.hpp"
#include "tools/cli/output.hpp"
#include "tools/cli/tracing.hpp"

namespace baton::cli {
namespace {

/// What GL would draw, except that doubles come from the device, where they are not yet rounded.
std::vector<double> read_attribute(const Pipeline& pipeline, const Canvas& canvas,
                                   const std::string& name) {
    const Mesh& mesh = *pipeline.settings().mesh;
    if (canvas.geometry.empty() || canvas.geometry[0].cloud) return mesh.attributes.at(name).values;
    std::vector<double> values(3 * mesh.point_count());
    if (pipeline.settings().precision == 64) {
        const auto& feeds = pipeline.engine().feeds();
        const std::vector<std::byte> bytes =
            feeds[feeds.size() - canvas.geometry.size()]->read_attribute(name);
        if (bytes.empty()) return mesh.attributes.at(name).values;
        std::memcpy(values.data(), bytes.data(), bytes.size());
        return values;
    }
    const std::vector<float> floats =
        gl::read_floats(canvas.geometry[0].buffer, name == "P" ? 0 : values.size(), values.size());
    return {floats.begin(), floats.end()};
}

class Renderer {
public:
    Renderer(const Options& options, const Inputs& inputs, OutputGuard& guard)
        : options_(options), inputs_(inputs), guard_(guard) {
        try {
            open_context(options.context);
        } catch (const Error&) {
            if (!may_try_glx()) throw;
            open_context("glx");
        }
    }

    void render(const std::string& input, const std::string& output, Progress& progress) {
        try {
            prepare(input, output);
        } catch (const Error& error) {
            if (error.kind() != Error::Kind::unavailable || !may_try_glx()) throw;
            try {
                open_context("glx");
            } catch (const Error&) {
                throw error;
            }
            prepare(input, output);
        }
        const Frames& frames = *frames_;
        const int first = frames.first;
        FrameWriter writer;
        std::optional<MovieWriter> movie;
        if (movie_target_) movie.emplace(*movie_target_, frames);
        std::map<int, std::shared_ptr<const io::ExrFile>> sources;  // Of the frames in flight.
        const auto save = [&](const Result& result) {
            const int frame = frames.frame_of(result.time);
            if (!result.fresh || frame < first || is_mesh_file(output)) return;
            const instrument::Span span = trace::presenting(trace::Lane::gl, "read back");
            Image image = gl::read_image(result.texture, result.format, result.size);
            pipeline_->engine().check_loops(true);
            if (const auto source = sources.extract(frame)) target_.exr = source.mapped();
            if (movie) {
                flip_rows(image);
                movie->write(std::move(image), frame);
            } else {
                writer.write(std::move(image), guard_.file(output, frames.number(frame)), target_);
            }
        };
        const int start = frames.first_to_draw(*pipeline_);
        progress.expect(frames.last - start + 1);
        for (int frame = start; frame <= frames.last && !interrupted(); ++frame) {
            const FrameTime time = frames.time(frame);
            show_.move_camera(time.seconds);
            tracing_->next();
            const Canvas canvas = pipeline_->begin(frame_size(output), time);
            std::string mesh;
            try {
                if (!is_mesh_file(output)) {
                    if (const auto view = show_.draw(canvas, time)) pipeline_->set_camera(*view);
                } else if (frame >= first) {
                    mesh = mesh_at(canvas, time);
                }
            } catch (const Error&) {
                // The next file goes through the same pipeline.
                pipeline_->cancel();
                throw;
            }
            if (target_.exr && frame >= first) sources[frame] = show_.scene->origin.exr;
            save(pipeline_->end());
            progress.advance();
            if (mesh.empty()) continue;
            pipeline_->engine().check_loops(true);
            write_file(guard_.file(output, frame), mesh);
        }
        while (const std::optional<Result> result = pipeline_->drain()) save(*result);
        writer.finish();
        if (movie) movie->finish();
    }

    void finish() { tracing_->write(); }

private:
    [[nodiscard]] std::string mesh_at(const Canvas& canvas, const FrameTime& time) const {
        io::Pose pose{read_attribute(*pipeline_, canvas, "P"),
                      read_attribute(*pipeline_, canvas, "N")};
        if (show_.scene->movement) {
            const io::Pose moved = show_.scene->movement(time.seconds);
            for (const auto list : {&io::Pose::positions, &io::Pose::normals})
                std::ranges::transform(pose.*list, moved.*list, (pose.*list).begin(), std::plus());
        }
        return io::encode_obj(*show_.scene->mesh, pose.positions, pose.normals);
    }

    [[nodiscard]] Size frame_size(const std::string& output) const {
        return is_mesh_file(output) ? Size{1, 1} : show_.preset.size.value_or(scene::default_size);
    }

    [[nodiscard]] bool may_try_glx() const {
        return options_.context == "auto" && api_ != "glx" && gl::has_x_display();
    }

    void open_context(const std::string& api) {
        pipeline_.reset();
        tracing_.reset();
        show_ = {};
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
        if (show_.scene->clip && show_.scene->clip->movie() != nullptr)
            warn_unused(options_, "--fps", "on a movie");
        if (inputs_.scenes.size() < 2)
            warn_unused(options_, show_.preset, show_.scene->mesh != nullptr);
    }

    void prepare(const std::string& input, const std::string& output) {
        // Only an EXR can keep overscan, and only while its pixels stay where they are.
        const bool is_exr = lower_case(Path(output).extension().string()) == ".exr";
        load(input, output, is_exr && !inputs_.preset.size);
        const Size frame = frame_size(output);
        if (show_.scene->overscan != Overscan{} && pipeline_->result_size(frame) != frame) {
            show_ = {};
            load(input, output, false);
        }
        std::ranges::for_each(io::losses(target_, pipeline_->result_size(frame_size(output))), say);
    }

    void load(const std::string& input, const std::string& output, bool overscan) {
        Preset preset = inputs_.preset;
        if (!input.empty()) preset.scene = as_path(input);
        show_ = scene::make_show(preset, show_.scene ? &show_ : nullptr, overscan);
        std::ranges::for_each(show_.notes(), say);
        const io::Origin& origin = show_.scene->origin;
        const video::Clip* clip = show_.scene->clip.get();
        const video::Movie* source = clip != nullptr ? clip->movie() : nullptr;
        frames_.emplace(options_, show_.preset, clip != nullptr ? &clip->timeline() : nullptr);
        movie_target_.reset();
        if (video::is_movie_file(output))
            movie_target_ = frames_->movie_target(frame_file(output, 0),
                                                  source != nullptr ? &source->info() : nullptr);
        if (movie_target_ && source == nullptr)
            movie_target_->aspect = video::aspect_of(origin.aspect);
        Chain& chain = show_.preset.effects.value();
        if (!is_mesh_file(output)) {
            target_ = target_of(options_, output, origin, show_.preset.format.value());
            if (!preset.effects && show_.is_hdr_movie()) chain.clear();
            if (!preset.effects) suit_default_chain(chain, target_, origin.is_float);
        }
        for (const Path& file : inputs_.additions) scene::add_file(show_.preset, file);
        if (show_.is_hdr_movie() && !target_.floats && !target_.space.is_hdr()) map_to_sdr(chain);
        const bool deforms = !options_.look.deformers.value_or(Chain{}).empty();
        if (!show_.scene->mesh && (is_mesh_file(output) || deforms))
            bad_usage("{} is a picture, and has no mesh", preset.scene);

        Settings settings = show_.settings(options_.settings);
        settings.device = context_.device;
        settings.schedule.bake_radius = !has_keys(chain);
        if (is_mesh_file(output)) {
            settings.effects = {};
            settings.generator = {};
            // The doubles on the device are those of the furthest frame ahead.
            if (settings.precision == 64) settings.in_flight = 1;
        } else if (movie_target_) {
            video::write_samples(settings, movie_target_->colours, movie_target_->colours.space());
        } else {
            settings.out_format = target_.format;
            if (output != "-") settings.out_alpha = target_.alpha;
        }
        if (pipeline_) {
            while (pipeline_->drain()) {
            }
            pipeline_->configure(settings);
            pipeline_->restart();
        } else {
            // A software renderer takes seconds over the scene's shaders, and so do the kernels.
            const auto rehearse = [&] {
                if (gl::attach().software && !is_mesh_file(output))
                    show_.scene->rehearse(settings.format);
            };
            pipeline_ = std::make_unique<Pipeline>(
                std::make_unique<runtime::Engine>(settings, backends::all(), rehearse));
            pipeline_->engine().choose_fastest(frame_size(output));
            announce(pipeline_->status());
            warn_of_options(is_mesh_file(output));
        }
    }

    const Options& options_;
    const Inputs& inputs_;
    OutputGuard& guard_;
    std::string api_;
    HiddenContext context_;
    std::optional<Tracing> tracing_;
    scene::Show show_;
    io::Target target_;
    std::optional<Frames> frames_;
    std::optional<video::Target> movie_target_;
    std::unique_ptr<Pipeline> pipeline_;
};

}  // namespace

int render(const Options& given) {
    catch_interrupts(std::chrono::milliseconds(500));
    if (std::ranges::count(given.files, "-") > 0) return render_video(given);
    if (given.pixel_format || given.out_pixel_format)
        bad_usage("--pix-fmt and --out-pix-fmt are for raw input; use --out-format");
    Inputs inputs = sort_inputs(given);
    const std::vector<std::string> scenes =
        inputs.scenes.empty() ? std::vector<std::string>{""} : inputs.scenes;
    Options options = given;
    // A time, or a screenshot's preset, picks one frame of a clip for one picture.
    const bool to_clip = io::parse_numbered(given.output) || video::is_movie_file(given.output);
    const bool picks = given.time || (!to_clip && inputs.scenes.empty() &&
                                      Path(given.preset).extension() == ".png");
    if (picks && !given.last_frame && !to_clip && Path(given.output).has_extension())
        options.last_frame = 0;
    const bool in_preset = inputs.scenes.empty() && is_clip(inputs.preset.scene);
    // A preset has the time at which it was saved, and the clip before that is wanted too.
    if (in_preset && !picks) inputs.preset.time = 0;
    const std::vector<std::string> outputs =
        outputs_for(options, in_preset ? std::vector{inputs.preset.scene} : scenes);
    hint_at_sequence(scenes);

    OutputGuard guard(options, inputs, outputs);
    std::optional<Renderer> renderer;
    Progress progress(scenes.size());
    std::size_t failures = 0;
    std::string last_failure;
    for (std::size_t i = 0; i < scenes.size() && !interrupted(); ++i) {
        try {
            Preset preset = inputs.preset;
            if (!scenes[i].empty()) preset.scene = as_path(scenes[i]);
            if (video::is_movie_file(outputs[i]) &&
                transcode(options, inputs, preset, guard.file(outputs[i], 0), progress))
                continue;
            if (!renderer) renderer.emplace(options, inputs, guard);
            renderer->render(scenes[i], outputs[i], progress);
        } catch (const Error& error) {
            // The same message twice is about the chain or the output, and would stop every file.
            if (scenes.size() == 1 || error.kind() != Error::Kind::input ||
                error.what() == last_failure)
                throw;
            progress.clear();
            say(last_failure = error.what());
            ++failures;
        }
    }
    progress.clear();
    if (renderer) renderer->finish();
    if (failures > 0) say(fmt::format("{} of {} files failed", failures, scenes.size()));
    return interrupted() ? interrupted_status : failures > 0 ? 1 : 0;
}

}  // namespace baton::cli
