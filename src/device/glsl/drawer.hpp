// Draws a user's fragment shader over a whole texture, and leaves the caller's state as it was.
#pragma once

#include <map>

#include "device/compute/device.hpp"
#include "device/gl/bindings.hpp"

namespace baton::backends::glsl {

class Drawer {
public:
    /// The program is in use already. Each unit has a texture or a buffer; the last is the target.
    void draw(gl::Bindings& bindings, std::span<const GlUnit> units,
              std::span<const GLuint> objects, Size size);

private:
    GLuint sampler_for(const GlUnit& unit);

    std::map<std::pair<bool, bool>, gl::Sampler> samplers_;
    gl::Framebuffer framebuffer_ = gl::create<gl::Framebuffer>(glCreateFramebuffers);
    gl::VertexArray nothing_ = gl::create<gl::VertexArray>(glCreateVertexArrays);
};

}  // namespace baton::backends::glsl
