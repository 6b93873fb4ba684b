// The effects whose cost depends on what they are shown, on a frame of the demo.
#include "baton/reflection.hpp"
#include "core/error.hpp"
#include "core/format.hpp"
#include "demo/scene/loaded_preset.hpp"
#include "tools/bench/measure.hpp"

#include <algorithm>

namespace baton::bench {
namespace {

/// The second is timed, and checked against the first.
const std::array<Schedule, 2> schedules{{{.fuse = false, .tiles = false}, {}}};

struct Drawn {
    std::map<std::string, Image> layers;  ///< The frame is "src".
    FrameCamera camera;
};

Drawn draw_demo(Size size) {
    const scene::LoadedPreset loaded =
        scene::load({.effects = Chain{{"all"}}, .deformers = Chain{}});
    Pipeline pipeline(loaded.settings(
        {.mode = {"gl"},
         .sources = {
             {"all",
              "#bind layer &src\n#bind layer depth\n#bind layer normal\n#bind layer motion\n"
              "@KERNEL { @src.set(@depth + @normal + @motion); }"}}}));
    // A brisk pan, so that motion blur has work in every pixel.
    Camera camera = loaded.preset.camera.value();
    camera.orbit = 30;
    const FrameTime time{.step = 1 / 60.0};
    Drawn drawn{
        {},
        loaded.scene->draw(pipeline.begin(size, time), camera, time, scene::Detail::full).value()};
    const Result result = pipeline.end();
    drawn.layers["src"] = gl::read_image(result.input, Format::rgba16f, size);
    for (const InputTexture& input : result.inputs)
        drawn.layers[std::string(input.name)] = gl::read_image(
            input.texture, input.name == "depth" ? Format::r32f : Format::rgba16f, size);
    return drawn;
}

/// `work` is a step, or the look that has a whole film camera.
Settings settings_for(const std::string& work, const Schedule& schedule, Settings settings) {
    const bool is_look = work == "cinema";
    settings.effects = is_look ? load_preset(work).effects.value() : parse_chain({work});
    settings.out_format = is_look ? Format::rgba8 : Format::rgba16f;
    settings.schedule = schedule;
    return settings;
}

void time_step(Row& row, DeviceChain& chain, const Drawn& drawn) {
    runtime::Executor& executor = chain.executor;
    compute::Device& device = executor.device();
    const Size size = drawn.layers.at("src").size;
    std::map<std::string, std::unique_ptr<compute::Buffer>> buffers;
    for (const auto& [name, image] : drawn.layers) buffers[name] = chain.upload(image);
    executor.cameras.set(drawn.camera);
    executor.cameras.prepare(false);

    std::vector<Image> results;
    for (const Schedule& schedule : schedules) {
        chain.configure(settings_for(row.work, schedule, chain.settings));
        executor.effects().memory().restart();
        const Format format = chain.settings.out_format;
        const Size made = executor.effects().result_size(size);
        const auto out = chain.allocate(format, made);
        std::vector<compute::Memory> inputs;
        for (const plan::Resource& input : executor.effects().plan().inputs())
            inputs.push_back(buffers.at(input.name)->memory());
        const auto step = [&](int) {
            chain.run({buffers["src"]->memory(), inputs, out->memory()}, size);
        };
        step(0);
        results.push_back(chain.download(*out, format, made));
        if (schedule.fuse) measure(row, step, [&] { device.finish(); });
        if (schedule.fuse) time_each_kernel(row, chain, step);
    }
    row.figures["launches"] = static_cast<double>(executor.effects().plan().launches.size());
    expect_close(results[1], results[0], 0.03, "the unfused effect");
}

}  // namespace

void time_effects(const Setup& setup) {
    or_skip(setup, {"effects", "all"}, [&] {
        const Size half{(setup.size.width + 1) / 2, (setup.size.height + 1) / 2};
        const std::array frames{draw_demo(setup.size), draw_demo(half)};
        const std::vector<std::string> everywhere{
            "taa",          "taa:scale=2",     "dof:focus=10",
            "ao",           "motion_blur",     fmt::format("resize:width={}", half.width),
            "crop:x=1",     "upscale:scale=2", "deband",
            "lens_flare",   "lens_distortion", "reflections",
            "light_shafts", "outline",         "cinema"};
        for (const std::string& backend : backends_of(setup)) {
            or_skip(setup, {"effects", "all", backend}, [&] {
                DeviceChain chain({.mode = {backend},
                                   .device = setup.device,
                                   .out_format = Format::rgba16f,
                                   .use_gl = backend == "gl",
                                   .inputs = {{"normal", {}}, {"motion", {}}},
                                   .has_camera = true});
                std::vector<std::string> steps = everywhere;
                if (backend != "gl" && std::ranges::count(effect_names(), "glare") > 0)
                    steps.emplace_back("glare");
                for (const std::string& step : steps) {
                    for (const Schedule& schedule : schedules)
                        chain.compile_ahead(settings_for(step, schedule, chain.settings));
                }
                chain.tools.compiler.wait();
                for (const std::string& step : steps)
                    attempt(setup, {"effects", step, backend}, [&](Row& row) {
                        time_step(row, chain, frames[step.ends_with("scale=2") ? 1 : 0]);
                    });
            });
        }
    });
}

}  // namespace baton::bench
