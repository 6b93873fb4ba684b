// Tells normals in view space from others, by the depth that belongs to them.
#include <algorithm>
#include <glm/glm.hpp>

#include "media/pictures/raster.hpp"

namespace baton::media {
namespace {

/// A place where the surface is smooth.
struct Sample {
    glm::dvec3 normal;
    glm::dvec2 slope;  ///< Of the inverse depth, over the picture's height.
    double facing;     ///< The inverse depth that its plane has at the picture's centre.
};

std::vector<Sample> samples_of(const Image& normal, const Image& depth) {
    const auto [width, height] = depth.size;
    const auto inverse = [&](int x, int y) {
        return 1.0 / stored_pixel(depth, std::size_t{1} * y * depth.size.width + x)[0];
    };
    std::vector<Sample> samples;
    const int step = std::max(width, height) / 100 + 1;
    for (int y = 1; y + 1 < height; y += step) {
        for (int x = 1; x + 1 < width; x += step) {
            const double own = inverse(x, y);
            const glm::dvec2 before(inverse(x - 1, y), inverse(x, y - 1));
            const glm::dvec2 after(inverse(x + 1, y), inverse(x, y + 1));
            const auto [nx, ny, nz, unused] = stored_pixel(
                normal, std::size_t{1} * y * normal.size.height / height * normal.size.width +
                            std::size_t{1} * x * normal.size.width / width);
            const glm::dvec3 given(nx, ny, nz);
            // On a plane, the inverse depth changes evenly. An edge or the sky says nothing.
            const bool is_smooth = glm::length(after + before - 2 * own) <
                                   0.3 * glm::length(after - before) + 1e-4 * own;
            if (!(own > 1e-8 && own < 1e8 && is_smooth && glm::length(given) > 0.5)) continue;
            const glm::dvec2 slope = (after - before) * (0.5 * height);
            const glm::dvec2 place =
                glm::dvec2(x + 0.5 - 0.5 * width, y + 0.5 - 0.5 * height) / (1.0 * height);
            samples.push_back({glm::normalize(given), slope, own - glm::dot(place, slope)});
        }
    }
    return samples;
}

}  // namespace

bool are_in_view_space(const Image& normal, const Image& depth) {
    const std::vector<Sample> samples = samples_of(normal, depth);
    // The file does not say what its camera sees, so any usual angle will do.
    for (int degrees = 12; degrees <= 110; degrees += 2) {
        const double focal_length = 0.5 / std::tan(glm::radians(0.5 * degrees));
        double agreement = 0;
        glm::dvec3 turn(0);  // Bumps cancel in this sum, and a rotation of all normals does not.
        for (const Sample& each : samples) {
            const glm::dvec3 derived =
                glm::normalize(glm::dvec3(-each.slope * focal_length, each.facing));
            agreement += glm::dot(each.normal, derived);
            turn += glm::cross(each.normal, derived);
        }
        const auto count = static_cast<double>(samples.size());
        if (agreement >= 0.8 * count && glm::length(turn) <= 0.04 * count) return true;
    }
    return false;
}

}  // namespace baton::media
