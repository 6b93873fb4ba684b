#include "support/shots.hpp"

#include "demo/scene/loaded_preset.hpp"

namespace baton::test {

Pipeline& pipeline_for(const Mode& mode, const std::string& step) {
    return pipeline_with({.effects = parse_chain({step}),
                          .mode = mode,
                          .format = Format::rgba32f,
                          .out_format = Format::rgba32f,
                          .inputs = {{"depth", {Format::r32f}}, {"motion", {Format::rgba32f}}},
                          .has_camera = true});
}

Image shoot(Pipeline& pipeline, Size size, const Shading& shading, int frame) {
    const Canvas canvas = pipeline.begin(size, FrameTime{frame / 60.0, 1 / 60.0, frame});
    const auto fill = [&](GLuint texture, Format format, const auto& part) {
        if (texture == 0) return;
        const Image image = make_image(size, format, [&](int x, int y) {
            return part(shading(x + 0.5 - canvas.jitter[0], y + 0.5 - canvas.jitter[1]));
        });
        gl::write_texture(texture, {format, size}, image.pixels.data());
    };
    fill(canvas.colour, Format::rgba32f, [](const Sample& s) { return s.colour; });
    fill(canvas.input("depth"), Format::r32f, [](const Sample& s) { return Colour{s.depth}; });
    fill(canvas.input("motion"), Format::rgba32f,
         [](const Sample& s) { return Colour{s.motion[0], s.motion[1]}; });
    const float aspect = static_cast<float>(size.width) / static_cast<float>(size.height);
    pipeline.set_camera({.projection = numbers_of(
                             glm::infinitePerspective(glm::radians(shot_degrees), aspect, 0.1F)),
                         .jitter = canvas.jitter});
    return image_of(pipeline.end());
}

std::array<Image, 2> demo_frames(const Mode& mode, const std::vector<std::string>& chain, Size size,
                                 int first, int last, double orbit) {
    shared_pipeline();
    // Making the sky takes longer than all the frames. Like the shared pipeline, it lasts to the
    // end.
    static scene::LoadedPreset& loaded =
        *new scene::LoadedPreset(scene::load({.deformers = Chain{}}));
    loaded.preset.effects = parse_chain(chain);
    loaded.preset.camera.value().orbit = orbit;
    Pipeline& pipeline = pipeline_with(loaded.settings({.mode = mode}));
    const double step = orbit == 0 ? 0 : 1 / 60.0;
    std::array<Image, 2> results;
    for (int frame = first; frame <= last; ++frame) {
        const FrameTime time{frame * step, step, frame};
        pipeline.set_camera(loaded.draw(pipeline.begin(size, time), time).value());
        results[0] = std::exchange(results[1], image_of(pipeline.end()));
    }
    return results;
}

Image averaged(Size size, int count, const std::function<Colour(double, double, int)>& colour) {
    return make_image(size, Format::rgba32f, [&](int x, int y) {
        Colour sum{};
        for (int i = 0; i < count; ++i) {
            const Colour each = colour(x + 0.5, y + 0.5, i);
            for (int c = 0; c < 4; ++c) sum[c] += each[c] / count;
        }
        return sum;
    });
}

Image shrunk(const Image& image, int side) {
    const Image light = convert(image, Format::rgba32f);
    const Image small = averaged({image.size.width / side, image.size.height / side}, side * side,
                                 [&](double x, double y, int i) {
                                     return at(light, static_cast<int>(x) * side + i % side,
                                               static_cast<int>(y) * side + i / side);
                                 });
    return convert(small, image.format);
}

double rms_error(const Image& a, const Image& b) {
    if (a.size != b.size) return INFINITY;
    double sum = 0;
    for (std::size_t i = 0; i < a.size.area(); ++i) {
        for (int c = 0; c < 3; ++c)
            sum += std::pow(stored_pixel(a, i)[c] - stored_pixel(b, i)[c], 2);
    }
    return std::sqrt(sum / static_cast<double>(3 * a.size.area()));
}

}  // namespace baton::test
