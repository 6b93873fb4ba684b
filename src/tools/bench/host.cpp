// The time that a frame takes from the caller's thread.
#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/type_ptr.hpp>

#include <algorithm>

#include "baton/preset.hpp"
#include "core/timing.hpp"
#include "tools/bench/measure.hpp"

namespace baton::bench {
namespace {

/// It moves in every frame, as a game's does.
FrameCamera walking_camera(int frame, std::array<float, 2> jitter) {
    FrameCamera camera{.jitter = jitter};
    const glm::mat4 view = glm::translate(glm::mat4(1), {0.01F * static_cast<float>(frame), 0, 0});
    const glm::mat4 projection = glm::perspective(1.0F, 16 / 9.0F, 0.1F, 100.0F);
    std::copy_n(glm::value_ptr(view), camera.view.size(), camera.view.begin());
    std::copy_n(glm::value_ptr(projection), camera.projection.size(), camera.projection.begin());
    return camera;
}

}  // namespace

void time_host(const Setup& setup) {
    for (const std::string& backend : backends_of(setup)) {
        attempt(setup, {"host", "queue the kernels of cinema", backend}, [&](Row& row) {
            Pipeline pipeline({.effects = load_preset("cinema").effects.value(),
                               .mode = {backend, setup.mode.route, setup.mode.sync},
                               .device = setup.device,
                               .inputs = {{"normal", {}}, {"motion", {}}},
                               .has_camera = true});
            row.runner = pipeline.status().mode.name();
            std::vector<double> launches;
            std::vector<double> frames;
            for (int frame = 0; frame < (pipeline.status().cpu ? 9 : 300); ++frame) {
                const Stopwatch watch;
                const Canvas canvas =
                    pipeline.begin({160, 90}, FrameTime{frame / 60.0, 1 / 60.0, frame});
                pipeline.set_camera(walking_camera(frame, canvas.jitter));
                pipeline.end();
                frames.push_back(watch.elapsed());
                launches.push_back(pipeline.timings().launch);
                glFinish();
            }
            row.median = median(launches);
            row.p99 = percentile(launches, 0.99);
            row.figures["begin_and_end_ms"] = median(frames);
        });
    }
}

}  // namespace baton::bench
