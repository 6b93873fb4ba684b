// What a user's shader needs besides its program: filtered textures, and a target to draw over.
// The caller's state is left as it was.
#pragma once

#include <map>

#include "device/compute/device.hpp"
#include "device/gl/bindings.hpp"

namespace baton::backends::glsl {

class Drawer {
public:
    /// It first makes the mip levels, if the unit reads them.
    void sample(gl::Bindings& bindings, const GlUnit& unit, GLuint texture);
    /// The program is in use already.
    void draw(GLuint target, Size size);

private:
    std::map<Sampling, gl::Sampler> samplers_;
    gl::Framebuffer framebuffer_ = gl::create<gl::Framebuffer>(glCreateFramebuffers);
    gl::VertexArray nothing_ = gl::create<gl::VertexArray>(glCreateVertexArrays);
};

}  // namespace baton::backends::glsl
