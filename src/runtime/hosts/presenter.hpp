// Draws a result into a framebuffer or texture of the caller's.
#pragma once

#include "baton/pipeline.hpp"
#include "runtime/hosts/texture.hpp"

namespace baton::runtime {

/// Leaves GL's state as it was. It draws, because a blit cannot encode, and an image store cannot
/// reach a window or an sRGB texture.
class Presenter {
public:
    Presenter();

    void present(const Result& result, GLuint framebuffer, PresentArea area) const;
    void copy(const Result& result, const CallersTexture& to) const;

private:
    gl::Program program_;
    gl::Sampler sampler_ = gl::make_plain_sampler();
    gl::VertexArray nothing_ = gl::create<gl::VertexArray>(glCreateVertexArrays);
};

}  // namespace baton::runtime
