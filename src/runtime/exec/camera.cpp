#include "runtime/exec/camera.hpp"

#include <algorithm>
#include <cmath>
#include <glm/gtc/matrix_access.hpp>
#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/type_ptr.hpp>
#include <span>

#include "core/assert.hpp"
#include "core/error.hpp"

namespace baton {
namespace {

glm::dmat4 matrix_of(const FrameCamera::Matrix& numbers) {
    return glm::make_mat4(numbers.data());
}

FrameCamera::Matrix numbers_of(const glm::mat4& matrix) {
    FrameCamera::Matrix numbers;
    std::copy_n(glm::value_ptr(matrix), numbers.size(), numbers.begin());
    return numbers;
}

float radical_inverse(int index, int base) {
    return index == 0 ? 0
                      : (static_cast<float>(index % base) + radical_inverse(index / base, base)) /
                            static_cast<float>(base);
}

/// A left-handed camera is mirrored, so that effects see one kind of view space.
std::array<glm::dmat4, 2> right_handed(const FrameCamera& camera) {
    const glm::dmat4 mirror = glm::scale(glm::dmat4(1), {1, 1, camera.projection[11] > 0 ? -1 : 1});
    return {mirror * matrix_of(camera.view), matrix_of(camera.projection) * mirror};
}

}  // namespace

std::array<float, 2> jitter_offset(int frame) {
    const int index = (frame & (jitter_period - 1)) + 1;
    return {radical_inverse(index, 2) - 0.5F, radical_inverse(index, 3) - 0.5F};
}

FrameCamera::Matrix jittered_projection(const FrameCamera& camera, Size size) {
    if (size.empty()) return camera.projection;
    const glm::dvec3 shift(2.0 * camera.jitter[0] / size.width,
                           2.0 * camera.jitter[1] / size.height, 0);
    return numbers_of(glm::translate(glm::dmat4(1), shift) * matrix_of(camera.projection));
}

void runtime::Cameras::set(const FrameCamera& camera) {
    for (const auto& [name, numbers] :
         {std::pair{"view", &camera.view}, {"projection", &camera.projection}}) {
        if (!std::isnormal(glm::determinant(matrix_of(*numbers))))
            bad_usage("the camera's {} matrix has no inverse, or a number that is not finite",
                      name);
    }
    const FrameCamera::Matrix& p = camera.projection;
    if (p[15] == 0 && std::abs(p[14]) == 1 && std::abs(p[11]) != 1)
        bad_usage("the camera's projection is transposed; give it column after column");
    if (!std::isfinite(camera.jitter[0] + camera.jitter[1])) bad_usage("the jitter is not finite");
    next_ = camera;
}

void runtime::Cameras::assume(Size frame) {
    const glm::mat4 projection = glm::infinitePerspective(
        glm::radians(assumed_degrees),
        static_cast<float>(frame.width) / static_cast<float>(frame.height), 0.1F);
    Cameras still;
    still.next_.emplace().projection = numbers_of(projection);
    still.prepare(false);
    values_ = still.values_;
}

void runtime::Cameras::prepare(bool zero_to_one) {
    if (!next_) return;
    FrameCamera& now = prepared_.emplace(*next_);
    now.zero_to_one = now.zero_to_one.value_or(zero_to_one);
    const FrameCamera& last = last_ ? *last_ : now;
    const auto [view, projection] = right_handed(now);
    const auto [last_view, last_projection] = right_handed(last);

    glm::dmat4 from_buffer = glm::inverse(projection);
    if (!*now.zero_to_one)
        from_buffer = glm::scale(glm::translate(from_buffer, {0, 0, -1}), {1, 1, 2});
    const glm::vec4 distance = -glm::row(from_buffer, 2);
    const glm::vec4 weight = glm::row(from_buffer, 3);
    rows_ = {{distance.x, distance.y, distance.z, distance.w},
             {weight.x, weight.y, weight.z, weight.w}};
    const auto depth_at = [&](float value) {
        return std::min(
            (distance.z * value + distance.w) / std::max(weight.z * value + weight.w, 1e-20F),
            farthest_depth);
    };

    const auto put = [&](std::string_view name, std::span<const float> numbers) {
        const effect::CameraPart& part = *effect::camera_part(name);
        BATON_ASSERT(std::ssize(numbers) == part.components);
        std::ranges::copy(numbers, &values_.at(part.first));
    };
    put("camera:view", numbers_of(view));
    put("camera:projection", numbers_of(projection));
    put("camera:inverse_view", numbers_of(glm::inverse(view)));
    put("camera:inverse_projection", numbers_of(glm::inverse(projection)));
    put("camera:last_view", numbers_of(last_view));
    put("camera:last_projection", numbers_of(last_projection));
    put("camera:to_last_clip", numbers_of(last_projection * last_view * glm::inverse(view)));
    put("camera:near", std::array{std::min(depth_at(0), depth_at(1))});
    put("camera:far", std::array{std::max(depth_at(0), depth_at(1))});
    put("camera:jitter", now.jitter);
    put("camera:last_jitter", last.jitter);
}

}  // namespace baton
