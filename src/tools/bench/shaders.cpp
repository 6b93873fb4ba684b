// Whole frames through the library, beside the same chain written by hand in GLSL.
#include "tools/bench/by_hand.hpp"
#include "tools/bench/frame.hpp"
#include "tools/bench/measure.hpp"

namespace baton::bench {

void time_shaders(const Setup& setup) {
    const std::string work = "bloom tonemap vignette dither, a whole frame";
    const Frame frame(setup.size);
    Image wanted;
    attempt(setup, {"shaders", work, "GLSL compute, by hand"}, [&](Row& row) {
        const ByHand chain(setup.size);
        const gl::Texture light = gl::make_texture(Format::rgba16f, setup.size);
        const gl::Texture result = gl::make_texture(Format::rgba8, setup.size);
        const auto step = [&](int i) {
            frame.fill(light.get(), i);
            chain.bloom(light.get(), result.get());
        };
        measure(row, step, glFinish);
        step(0);
        wanted = gl::read_image(result.get(), Format::rgba8, setup.size);
    });
    for (const std::string& backend : backends_of(setup)) {
        attempt(setup, {"shaders", work, backend}, [&](Row& row) {
            Pipeline pipeline({.effects = parse_chain({"bloom", "tonemap", "vignette", "dither"}),
                               .mode = {backend, setup.mode.route, setup.mode.sync},
                               .device = setup.device,
                               .z_buffer = false});
            row.runner = pipeline.status().mode.name();
            const auto step = [&](int i) {
                frame.fill(pipeline.begin(setup.size, FrameTime{.index = i}).colour, i);
                return pipeline.end();
            };
            measure(row, step, glFinish);
            const Image got = gl::read_image(step(0).texture, Format::rgba8, setup.size);
            if (!wanted.pixels.empty()) expect_close(got, wanted, 2.1 / 255, "the chain by hand");
        });
    }
}

}  // namespace baton::bench
