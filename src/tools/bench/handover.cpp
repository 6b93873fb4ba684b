// What a hand-over is made of. Each row waits for tiny work, on memory that the two APIs do not
// share, so what remains when they take turns is the GPU changing from one context to the other.
#include "tools/bench/frame.hpp"
#include "tools/bench/measure.hpp"

namespace baton::bench {

void time_handover(const Setup& setup) {
    const std::string work = "taking turns at tiny work, nothing shared";
    constexpr Size size{64, 64};
    const Frame frame(size);
    const gl::Texture light = gl::make_texture(Format::rgba16f, size);
    const auto time = [&](const std::string& name, const std::function<void(int)>& step) {
        attempt(setup, {"handover", work, name}, [&](Row& row) { measure(row, step, [] {}); });
    };
    const auto shader = [&](int i) {
        frame.fill(light.get(), i);
        glFinish();
    };
    time("a GL shader", shader);

    for (const std::string& backend : interop_backends_of(setup)) {
        or_skip(setup, {"handover", work, backend}, [&] {
            Settings settings = round_trip_settings(setup.device);
            settings.mode.backend = backend;
            settings.use_gl = false;
            DeviceChain chain(settings);
            compute::Device& device = chain.executor.device();
            // Large enough for the driver to give the upload to a copy engine.
            Image picture = random_image({256, 256}, Format::rgba16f, 1);
            const auto lock = device.pin(picture.pixels.data(), picture.pixels.size());
            const std::array buffers{device.allocate(picture.pixels.size()),
                                     device.allocate(picture.pixels.size())};
            const auto transfer = [&] {
                device.upload(buffers[0]->memory(), picture.pixels.data(), picture.pixels.size());
                device.finish();
            };
            const auto kernel = [&] {
                chain.run({.frame = buffers[0]->memory(), .result = buffers[1]->memory()}, size);
                device.finish();
            };
            time(backend + ", an upload", [&](int) { transfer(); });
            time(backend + ", a GL shader, then an upload", [&](int i) {
                shader(i);
                transfer();
            });
            time(backend + ", a kernel", [&](int) { kernel(); });
            time(backend + ", a GL shader, then a kernel", [&](int i) {
                shader(i);
                kernel();
            });
        });
    }
}

}  // namespace baton::bench
