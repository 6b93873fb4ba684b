#include "device/gl/draw_state.hpp"

namespace baton::gl {

DrawState::DrawState(GLuint framebuffer, GLuint vertex_array, std::array<float, 4> viewport) {
    const auto turn_off = [&](GLenum name) {
        if (glIsEnabled(name) == GL_TRUE) glDisable(enabled_.emplace_back(name));
    };
    for (const GLenum name :
         {GL_DEPTH_TEST, GL_STENCIL_TEST, GL_CULL_FACE, GL_RASTERIZER_DISCARD, GL_FRAMEBUFFER_SRGB,
          GL_COLOR_LOGIC_OP, GL_DITHER, GL_POLYGON_SMOOTH, GL_SAMPLE_ALPHA_TO_COVERAGE,
          GL_SAMPLE_ALPHA_TO_ONE, GL_SAMPLE_COVERAGE, GL_SAMPLE_MASK})
        turn_off(name);
    for (GLenum plane = 0; plane < 8; ++plane) turn_off(GL_CLIP_DISTANCE0 + plane);
    for (const GLenum name : {GL_BLEND, GL_SCISSOR_TEST}) {
        if (glIsEnabledi(name, 0) == GL_TRUE) glDisablei(enabled_first_.emplace_back(name), 0);
    }
    for (GLuint buffer = 0; buffer < masks_.size(); ++buffer) {
        glGetBooleani_v(GL_COLOR_WRITEMASK, buffer, masks_[buffer].data());
        const GLboolean writes = buffer == 0 ? GL_TRUE : GL_FALSE;
        glColorMaski(buffer, writes, writes, writes, writes);
    }
    glGetIntegerv(GL_POLYGON_MODE, polygon_mode_.data());
    glPolygonMode(GL_FRONT_AND_BACK, GL_FILL);
    glGetFloati_v(GL_VIEWPORT, 0, viewport_.data());
    glViewportIndexedfv(0, viewport.data());
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffer);
    glBindVertexArray(vertex_array);
}

DrawState::~DrawState() {
    glBindVertexArray(vertex_array_);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, framebuffer_);
    glViewportIndexedfv(0, viewport_.data());
    glPolygonMode(GL_FRONT_AND_BACK, polygon_mode_[0]);
    for (GLuint buffer = 0; buffer < masks_.size(); ++buffer) {
        const auto [red, green, blue, alpha] = masks_[buffer];
        glColorMaski(buffer, red, green, blue, alpha);
    }
    for (const GLenum name : enabled_first_) glEnablei(name, 0);
    for (const GLenum name : enabled_) glEnable(name);
}

}  // namespace baton::gl
