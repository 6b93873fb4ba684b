// The effects whose cost depends on what they are shown, on a frame of the demo.
#include "core/error.hpp"
#include "core/format.hpp"
#include "demo/scene/show.hpp"
#include "runtime/exec/engine.hpp"
#include "tools/bench/measure.hpp"

namespace baton::bench {
namespace {

/// The second is timed, and checked against the first.
const std::array<Schedule, 2> schedules{{{.fuse = false, .tiles = false}, {}}};

struct Drawn {
    std::map<std::string, Image> layers;  ///< The frame is "src".
    FrameCamera camera;
};

Drawn draw_demo(Size size) {
    const scene::Show show = scene::make_show({.effects = Chain{{"all"}}, .deformers = Chain{}});
    Pipeline pipeline(show.settings(
        {.mode = {"gl"},
         .sources = {
             {"all",
              "#bind layer &src\n#bind layer depth\n#bind layer normal\n#bind layer motion\n"
              "@KERNEL { @src.set(@depth + @normal + @motion); }"}}}));
    // A brisk pan, so that motion blur has work in every pixel.
    Camera camera = show.preset.camera.value();
    camera.orbit = 30;
    const FrameTime time{.step = 1 / 60.0};
    Drawn drawn{{}, show.scene->draw(pipeline.begin(size, time), camera, time).value()};
    const Result result = pipeline.end();
    drawn.layers["src"] = gl::read_image(result.input, Format::rgba16f, size);
    for (const InputTexture& input : result.inputs)
        drawn.layers[std::string(input.name)] = gl::read_image(
            input.texture, input.name == "depth" ? Format::r32f : Format::rgba16f, size);
    return drawn;
}

void time_step(Row& row, Pipeline& pipeline, const Drawn& drawn) {
    runtime::Engine& engine = pipeline.engine();
    compute::Device& device = *engine.device();
    const Size size = drawn.layers.at("src").size;
    std::map<std::string, std::unique_ptr<compute::Buffer>> buffers;
    for (const auto& [name, image] : drawn.layers) {
        buffers[name] = device.allocate(image.pixels.size());
        device.upload(buffers[name]->memory(), image.pixels.data(), image.pixels.size());
    }
    Settings settings = pipeline.settings();
    settings.effects = parse_chain({row.work});
    engine.cameras.set(drawn.camera);
    engine.cameras.prepare(false);

    std::vector<Image> results;
    for (const Schedule& schedule : schedules) {
        settings.schedule = schedule;
        pipeline.configure(settings);
        pipeline.restart();
        Image& result =
            results.emplace_back(Image::zeroed(pipeline.result_size(size), Format::rgba16f));
        const auto out = device.allocate(result.pixels.size());
        std::vector<compute::Memory> inputs;
        for (const plan::Resource& input : engine.effects().plan().inputs())
            inputs.push_back(buffers.at(input.name)->memory());
        const auto step = [&](int) {
            engine.run({buffers["src"]->memory(), inputs, out->memory()}, size, {});
        };
        step(0);
        device.download(result.pixels.data(), out->memory(), result.pixels.size());
        device.finish();
        if (schedule.fuse) measure(row, step, [&] { device.finish(); });
    }
    row.figures["launches"] = static_cast<double>(engine.effects().plan().launches.size());
    expect_close(results[1], results[0], 0.03, "the unfused effect");
}

}  // namespace

void time_effects(const Setup& setup) {
    or_skip(setup, {"effects", "all"}, [&] {
        const Size half{(setup.size.width + 1) / 2, (setup.size.height + 1) / 2};
        const std::array frames{draw_demo(setup.size), draw_demo(half)};
        const std::vector<std::string> steps{
            "taa",        "taa:scale=2",     "dof:focus=10",
            "ao",         "motion_blur",     fmt::format("resize:width={}", half.width),
            "crop:x=1",   "upscale:scale=2", "deband",
            "lens_flare", "lens_distortion"};
        for (const std::string& backend : backends_of(setup)) {
            or_skip(setup, {"effects", "all", backend}, [&] {
                Pipeline pipeline({.mode = {backend},
                                   .device = setup.device,
                                   .out_format = Format::rgba16f,
                                   .use_gl = false,
                                   .inputs = {{"normal", {}}, {"motion", {}}},
                                   .has_camera = true});
                std::vector<std::pair<Pipeline*, Settings>> builds;
                for (const std::string& step : steps) {
                    for (const Schedule& schedule : schedules) {
                        Settings& settings =
                            builds.emplace_back(&pipeline, pipeline.settings()).second;
                        settings.effects = parse_chain({step});
                        settings.schedule = schedule;
                    }
                }
                compile_ahead(builds);
                for (const std::string& step : steps)
                    attempt(setup, {"effects", step, backend}, [&](Row& row) {
                        time_step(row, pipeline, frames[step.ends_with("scale=2") ? 1 : 0]);
                    });
            });
        }
    });
}

}  // namespace baton::bench
