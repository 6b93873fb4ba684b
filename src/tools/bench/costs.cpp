// What is paid once: compiling, switching to a mode, and device memory.
#include "baton/preset.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "tools/bench/measure.hpp"

namespace baton::bench {
namespace {

void one_frame(Pipeline& pipeline, Size size) {
    pipeline.begin(size);
    pipeline.end();
    glFinish();
}

double free_bytes() {
    if (GLAD_GL_NVX_gpu_memory_info == 0) unavailable("the driver does not report free memory");
    GLint kibibytes = 0;
    glGetIntegerv(GL_GPU_MEMORY_INFO_CURRENT_AVAILABLE_VIDMEM_NVX, &kibibytes);
    return kibibytes * 1024.0;
}

/// One working mode of each route and back end.
std::vector<Mode> other_routes(Pipeline& pipeline, const Mode& home) {
    Toolchain toolchain = pipeline.toolchain();
    std::vector<Mode> found;
    std::string last_route;
    for (const ModeInfo& each : toolchain.modes()) {
        const Mode& mode = each.mode;
        const bool new_route =
            std::exchange(last_route, mode.backend + mode.route) != mode.backend + mode.route;
        if (new_route && mode != home &&
            toolchain.try_mode(mode, pipeline.settings().device, true).obstacle.empty())
            found.push_back(mode);
    }
    return found;
}

/// The effects get names that no driver's cache has seen, and so do their kernels.
void time_cold_start(Row& row, const Setup& setup) {
    Settings settings{.mode = {row.runner}, .device = setup.device, .use_gl = false};
    settings.cache_folder = no_cache;
    Pipeline pipeline(settings);
    const auto unseen = std::chrono::system_clock::now().time_since_epoch().count() % 1000000007;
    for (const std::string name :
         {"auto_exposure", "bloom", "tonemap", "vignette", "grain", "dither"}) {
        const std::string own = fmt::format("{}{}", name, unseen);
        settings.sources[own] = embedded(fmt::format("cl/effects/{}.cl", name));
        settings.effects.push_back({own});
    }
    const Image in = random_image({64, 64}, settings.format, 1);
    Image out = Image::zeroed(in.size, settings.out_format);
    const Stopwatch watch;
    pipeline.configure(settings);
    pipeline.process(in.pixels.data(), out.pixels.data(), in.size);
    row.p99 = row.median = watch.elapsed();
    settings.effects =
        parse_chain({"auto_exposure", "bloom", "tonemap", "vignette", "grain", "dither"});
    settings.cache_folder.clear();
    Image wanted = out;
    Pipeline(settings).process(in.pixels.data(), wanted.pixels.data(), in.size);
    expect_close(out, wanted, 1.1 / 255, "the built-in effects");
}

}  // namespace

void time_costs(const Setup& setup) {
    for (const std::string& backend : backends_of(setup)) {
        attempt(setup, {"costs", "compile six effects with cold caches, and one frame", backend},
                [&](Row& row) { time_cold_start(row, setup); });
    }
    Settings settings{.mode = setup.mode, .device = setup.device, .z_buffer = false};
    Pipeline pipeline(settings);
    settings.effects = load_preset("dusk").effects.value_or(Chain{});
    const Mode home = pipeline.status().mode;
    const std::vector<Mode> others = other_routes(pipeline, home);
    for (Settings other = settings; const Mode& mode : others) {
        other.mode = mode;
        compile_ahead([&] { pipeline.toolchain().precompile(other); });
    }
    pipeline.toolchain().wait();
    pipeline.configure(settings);

    attempt(setup, {"costs", "device memory, default chain", home.name()}, [&](Row& row) {
        if (pipeline.status().cpu) unavailable("the device is a CPU");
        one_frame(pipeline, {16, 16});
        const double before = free_bytes();
        one_frame(pipeline, setup.size);
        row.figures["rgba16f_frames"] =
            (before - free_bytes()) / static_cast<double>(setup.size.area() * 8);
    });
    attempt(setup, {"costs", "set one value", "set_value"}, [&](Row& row) {
        const std::string step = pipeline.steps().at(0).address;
        const std::string key = pipeline.steps().at(0).effect.parameters.at(0).name;
        const double value = pipeline.value(step, key).at(0);
        measure(row, [&](int) { pipeline.set_value(step, key, value); }, [] {});
        row.figures["microseconds"] = 1000 * row.median;
    });
    const auto switch_to = [&](const Mode& mode) {
        settings.mode = mode;
        const Stopwatch watch;
        pipeline.configure(settings);
        one_frame(pipeline, setup.size);
        return watch.elapsed();
    };
    for (const Mode& mode : others) {
        attempt(setup, {"costs", "switch to a mode used before, and one frame", mode.name()},
                [&](Row& row) {
                    switch_to(mode);
                    std::vector<double> samples(3);
                    for (double& sample : samples) {
                        switch_to(home);
                        sample = switch_to(mode);
                    }
                    row.median = median(samples);
                    row.p99 = percentile(samples, 0.99);
                });
    }
}

}  // namespace baton::bench
