// What the tests of other people's shaders share.
#pragma once

#include "support/support.hpp"

namespace baton::test {

/// Red counts across and green upwards, in steps of 51.
inline Image steps_picture() {
    return make_image({4, 2}, Format::rgba8,
                      [](int x, int y) { return Colour{0.2 * x, 0.2 * y, 0.4, 1}; });
}

/// Runs shaders that are files in a folder, on `steps_picture`.
class WithShaders : public WithFiles {
protected:
    /// Each step names a file in the folder.
    Pipeline& open(std::vector<std::string> steps, Format format = Format::rgba8) {
        for (std::string& step : steps) step.insert(0, folder.path.string() + "/");
        return pipeline_with(
            {.effects = parse_chain(steps), .format = format, .out_format = format});
    }
    Image shade(const std::vector<std::string>& steps) { return run(open(steps), steps_picture()); }
    /// From 0 to 255, and from the bottom left.
    static Colour bytes_at(const Image& image, int x, int y) {
        Colour pixel = at(image, x, y);
        for (double& channel : pixel) channel = std::round(255 * channel);
        return pixel;
    }
    std::string refusal(const std::string& step) {
        return error_of([&] { shade({step}); });
    }
    /// The folder of a public collection, or empty.
    static Path collection(const std::string& name) {
        const char* parent = std::getenv("BATON_TEST_SHADERS");
        return parent != nullptr && exists(Path(parent) / name) ? Path(parent) / name : Path();
    }
};

}  // namespace baton::test
