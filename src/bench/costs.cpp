// What is paid once: switching to a mode, and device memory.
#include "baton/preset.hpp"
#include "bench/measure.hpp"
#include "core/error.hpp"
#include "pipeline/engine.hpp"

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

}  // namespace

void time_costs(const Setup& setup) {
    Settings settings{.effects = load_preset("dusk").effects.value_or(Chain{}),
                      .mode = setup.mode,
                      .device = setup.device,
                      .z_buffer = false};
    Pipeline pipeline(settings);
    const Mode home = pipeline.status().mode;
    attempt(setup, {"costs", "device memory, default chain", home.name()}, [&](Row& row) {
        if (pipeline.status().cpu) unavailable("the device is a CPU");
        one_frame(pipeline, {16, 16});
        const double before = free_bytes();
        one_frame(pipeline, setup.size);
        row.figures["rgba16f_frames"] =
            (before - free_bytes()) / static_cast<double>(setup.size.area() * 8);
    });
    std::vector<std::pair<Pipeline*, Settings>> others;
    std::string last_route;
    for (const Mode& mode : pipeline.engine().modes.all()) {
        const bool new_route =
            std::exchange(last_route, mode.backend + mode.route) != mode.backend + mode.route;
        if (new_route && mode != home &&
            pipeline.engine().modes.obstacle(mode, setup.device, true).empty()) {
            settings.mode = mode;
            others.emplace_back(&pipeline, settings);
        }
    }
    compile_ahead(others);
    for (const auto& other : others) {
        const Mode& mode = other.second.mode;
        attempt(setup, {"costs", "switch to a mode used before, and one frame", mode.name()},
                [&](Row& row) {
                    for (const Mode& next : {mode, home, mode}) {
                        settings.mode = next;
                        const Stopwatch watch;
                        pipeline.configure(settings);
                        one_frame(pipeline, setup.size);
                        row.median = row.p99 = watch.elapsed();
                    }
                });
    }
}

}  // namespace baton::bench
