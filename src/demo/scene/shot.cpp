#include "demo/scene/shot.hpp"

#include <algorithm>
#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "core/format.hpp"

namespace baton::scene {
namespace {

FrameCamera::Matrix numbers_of(const glm::mat4& matrix) {
    FrameCamera::Matrix numbers;
    std::copy_n(glm::value_ptr(matrix), numbers.size(), numbers.begin());
    return numbers;
}

}  // namespace

Shot shot_of(const Canvas& canvas, const Camera& camera, double seconds, bool sun,
             const std::optional<FrameCamera>& last) {
    const double yaw = glm::radians(camera.yaw + camera.orbit * seconds);
    const double pitch = glm::radians(camera.pitch);
    const glm::dvec3 back(std::sin(yaw) * std::cos(pitch), std::sin(pitch),
                          std::cos(yaw) * std::cos(pitch));
    const glm::dvec3 right(std::cos(yaw), 0, -std::sin(yaw));
    const glm::dvec3 eye = glm::make_vec3(camera.target.data()) + camera.distance * back;
    const auto [width, height] = canvas.size;
    // Under dynamic resolution, the rounding of each size would change the shape of the view.
    const double aspect =
        static_cast<double>(canvas.texture_size.width) / canvas.texture_size.height;
    const double tangent = std::tan(glm::radians(camera.fov) / 2);
    const glm::dmat4 to_view = glm::lookAt(eye, eye - back, glm::dvec3(0, 1, 0));
    const glm::dmat4 projection =
        glm::infinitePerspective(glm::radians(camera.fov), aspect, camera.distance / 50);
    const glm::dvec3 shift(2.0 * canvas.jitter[0] / width, 2.0 * canvas.jitter[1] / height, 0);
    const FrameCamera view{numbers_of(to_view), numbers_of(projection), canvas.jitter};
    const FrameCamera& before = last ? *last : view;
    return {view,
            {glm::translate(glm::dmat4(1), shift) * projection * to_view,
             glm::make_mat4(before.projection.data()) * glm::make_mat4(before.view.data()),
             {eye, seconds},
             {-back, is_encoded(canvas.format) ? 1 : 0},
             {right * tangent * aspect, sun ? 1 : 0},
             {glm::cross(back, right) * tangent, height},
             {canvas.jitter[0], canvas.jitter[1], width, height}}};
}

}  // namespace baton::scene
