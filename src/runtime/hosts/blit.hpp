// Copies a caller's texture, of any format, into one that the pipeline lends.
#pragma once

#include <map>

#include "runtime/exec/camera.hpp"
#include "runtime/hosts/texture.hpp"

namespace baton::runtime {

/// Leaves GL's state as it was.
class Blitter {
public:
    /// Each copies `size` pixels from the bottom left.
    /// Values are encoded or decoded as `CallersTexture::recoding` says.
    void copy(const CallersTexture& from, GLuint to, Size size, const ImageDescription& format);
    /// From a depth buffer's texture to an R32F one.
    void make_linear(const CallersTexture& from, GLuint to, Size size, const DepthRows& rows);

private:
    GLuint program_for(const CallersTexture& from, Format format, bool depth);
    void dispatch(GLuint program, const CallersTexture& from, GLuint to, Size size, Format format);

    std::map<std::tuple<Format, GLenum, GLenum, bool>, gl::Program> programs_;
    gl::Sampler sampler_;
};

}  // namespace baton::runtime
