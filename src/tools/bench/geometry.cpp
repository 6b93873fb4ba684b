// The ripple three ways: on the CPU's threads, on the device with a copy each way, and shared with
// GL.
#include <barrier>
#include <thread>

#include "core/error.hpp"
#include "demo/scene/scene.hpp"
#include "tools/bench/measure.hpp"

namespace baton::bench {
namespace {

using Floats = std::vector<float>;

float height_at(const float* p, int sines) {
    float wave = 4 * std::sqrt(p[0] * p[0] + p[2] * p[2]) - 2;
    for (int i = 0; i < sines; ++i) wave = std::sin(wave);
    return 0.1F * wave;
}

void check(const Floats& moved, const Floats& rest, int sines) {
    for (std::size_t i = 0; i < rest.size(); i += std::size_t{3} * 997) {
        if (!(std::abs(moved[i + 1] - height_at(&rest[i], sines)) < 2e-5))
            throw WrongResult(fmt::format("point {}", i / 3));
    }
}

/// The threads stay between frames. Their result is not sent to GL, which favours them.
void time_threads(Row& row, const Floats& rest, const Floats& normals, int sines) {
    Floats moved(rest.size());
    const std::size_t count = std::max(std::thread::hardware_concurrency(), 1U);
    std::barrier gate(static_cast<std::ptrdiff_t>(count) + 1);
    bool done = false;
    std::vector<std::jthread> threads;
    threads.reserve(count);
    for (std::size_t t = 0; t < count; ++t) {
        threads.emplace_back([&, t] {
            for (gate.arrive_and_wait(); !done; gate.arrive_and_wait()) {
                for (std::size_t i = rest.size() / 3 * t / count * 3;
                     i < rest.size() / 3 * (t + 1) / count * 3; i += 3) {
                    const float height = height_at(&rest[i], sines);
                    for (std::size_t c = i; c < i + 3; ++c)
                        moved[c] = rest[c] + normals[c] * height;
                }
                gate.arrive_and_wait();
            }
        });
    }
    measure(
        row,
        [&](int) {
            gate.arrive_and_wait();
            gate.arrive_and_wait();
        },
        [] {});
    done = true;
    gate.arrive_and_wait();
    row.figures["threads"] = static_cast<double>(count);
    check(moved, rest, sines);
}

void time_device(const Setup& setup, Pipeline& pipeline, const std::string& work,
                 const Floats& rest, int sines) {
    Floats moved(rest.size());
    const std::size_t bytes = rest.size() * sizeof(float);
    const FrameTime second{.seconds = 1};
    attempt(setup, {"geometry", work, "shared, " + pipeline.status().mode.name()}, [&](Row& row) {
        measure(
            row,
            [&](int) {
                pipeline.begin({1, 1}, second);
                pipeline.end();
            },
            glFinish);
        moved = gl::read_floats(pipeline.begin({1, 1}, second).geometry[0].buffer, 0, rest.size());
        pipeline.end();
        check(moved, rest, sines);
    });
    attempt(setup, {"geometry", work, "a copy each way"}, [&](Row& row) {
        DeviceChain chain(pipeline.settings());
        compute::Device& device = chain.executor.device();
        runtime::Job& job = *chain.executor.producers()[0];
        const int positions = runtime::find_resource(job.plan(), plan::Resource::Role::rest, "P");
        const auto vertices = device.allocate(3 * bytes);
        std::ranges::fill(moved, 0.0F);
        measure(
            row,
            [&](int) {
                job.memory().write(positions, std::as_bytes(std::span(rest)));
                job.run({.result = vertices->memory()}, second, nullptr);
                device.download(moved.data(), vertices->memory(), bytes);
                device.finish();
            },
            [] {});
        check(moved, rest, sines);
    });
}

}  // namespace

void time_geometry(const Setup& setup) {
    Settings settings{.mode = setup.mode, .device = setup.device, .z_buffer = false};
    settings.sources["heavy_ripple"] = embedded("cl/bench/heavy_ripple.cl");
    Pipeline pipeline(settings);
    for (const int side : {200, 500, 1000, 2000}) {
        Mesh grid = scene::make_grid({side, side});
        // Without faces no normals are recomputed, which the CPU's code does not do either.
        grid.indices = {};
        const Floats rest(grid.attributes["P"].values.begin(), grid.attributes["P"].values.end());
        const Floats normals(grid.attributes["N"].values.begin(),
                             grid.attributes["N"].values.end());
        settings.mesh = std::make_shared<const Mesh>(std::move(grid));
        for (const int sines : {1, 256}) {
            const std::string work =
                fmt::format("{} ripple, {} points", sines == 1 ? "light" : "heavy", side * side);
            if (sines > 1 && side > 200 && pipeline.status().cpu) {
                setup.report({.suite = "geometry",
                              .work = work,
                              .runner = "all",
                              .skipped = "it would take minutes on a CPU device"});
                continue;
            }
            attempt(setup, {"geometry", work, "CPU threads"},
                    [&](Row& row) { time_threads(row, rest, normals, sines); });
            settings.deformers = {{sines == 1 ? "ripple" : "heavy_ripple"}};
            pipeline.configure(settings);
            time_device(setup, pipeline, work, rest, sines);
        }
    }
}

}  // namespace baton::bench
