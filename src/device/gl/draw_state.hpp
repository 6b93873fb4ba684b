// Borrows all that decides what one plain draw call writes.
#pragma once

#include <array>
#include <vector>

#include "device/gl/objects.hpp"

namespace baton::gl {

/// Until it is destroyed, triangles fill the viewport in the framebuffer's first draw buffer, with
/// the shader's values as they are.
class DrawState {
public:
    DrawState(GLuint framebuffer, GLuint vertex_array, std::array<float, 4> viewport);
    DrawState(const DrawState&) = delete;
    DrawState& operator=(const DrawState&) = delete;
    ~DrawState();

private:
    GLint framebuffer_ = integer_of(GL_DRAW_FRAMEBUFFER_BINDING);
    GLint vertex_array_ = integer_of(GL_VERTEX_ARRAY_BINDING);
    std::array<float, 4> viewport_{};
    std::array<GLint, 2> polygon_mode_{};
    std::array<std::array<GLboolean, 4>, 8> masks_{};
    std::vector<GLenum> enabled_;
    std::vector<GLenum> enabled_first_;  ///< For the first draw buffer or viewport.
};

}  // namespace baton::gl
