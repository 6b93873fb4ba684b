// The caller's camera, this frame's and the last, in the forms that kernels and shaders take.
#pragma once

#include "baton/camera.hpp"
#include "compiler/effect/camera.hpp"

namespace baton::runtime {

/// Linear depth is `dot(distance, p) / dot(weight, p)`, where p is a pixel's x and y from -1 to 1,
/// the depth buffer's value, and 1.
struct DepthRows {
    std::array<float, 4> distance;
    std::array<float, 4> weight;
};
/// The linear depth of what is infinitely far. Its square is still finite.
constexpr float farthest_depth = 1e9F;
/// From the bottom of a picture to its top.
constexpr float assumed_degrees = 40;

class Cameras {
public:
    /// Throws if a matrix cannot be a camera's.
    void set(const FrameCamera& camera);
    /// Works out the next frame's values. `zero_to_one` counts if the camera does not say.
    void prepare(bool zero_to_one);
    /// Gives the values of a still camera with the usual field of view.
    void assume(Size frame);
    /// The camera as it was prepared becomes the last one.
    void advance() { last_ = prepared_; }
    void restart() { last_.reset(); }

    [[nodiscard]] bool is_set() const { return next_.has_value(); }
    /// With `zero_to_one` decided.
    [[nodiscard]] const std::optional<FrameCamera>& prepared() const { return prepared_; }
    [[nodiscard]] const effect::CameraValues& values() const { return values_; }
    [[nodiscard]] const DepthRows& depth_rows() const { return rows_; }

private:
    std::optional<FrameCamera> next_;
    std::optional<FrameCamera> prepared_;
    std::optional<FrameCamera> last_;
    effect::CameraValues values_{};
    DepthRows rows_{};
};

}  // namespace baton::runtime
