// Frames with depth, normals and motion for the effects that need them, and ways to compare
// results.
#pragma once

#include "support/camera_support.hpp"

namespace baton::test {

struct Sample {
    Colour colour{0, 0, 0, 1};
    double depth = 10;
    std::array<double, 2> motion{};
};
/// Takes a place in pixels from the bottom left.
using Shading = std::function<Sample(double x, double y)>;

constexpr float shot_degrees = 40;
/// Its frames are floats, and have a camera, depth and motion.
Pipeline& pipeline_for(const Mode& mode, const std::string& step);
/// One sample in each pixel, from a still camera, with the jitter that the pipeline asks for.
Image shoot(Pipeline& pipeline, Size size, const Shading& shading, int frame = 0);

/// Frames of the demo at 60 a second, or all of one moment if `orbit` is 0. Returns the last two.
std::array<Image, 2> demo_frames(const Mode& mode, const std::vector<std::string>& chain, Size size,
                                 int first, int last, double orbit);

/// The mean of `count` colours for each pixel.
Image averaged(Size size, int count,
               const std::function<Colour(double x, double y, int i)>& colour);
/// The mean of each square of that side.
Image shrunk(const Image& image, int side);
/// The root of the mean squared difference of the colours as they are stored.
double rms_error(const Image& a, const Image& b);

inline Colour grey(double value) {
    return {value, value, value, 1};
}

}  // namespace baton::test
