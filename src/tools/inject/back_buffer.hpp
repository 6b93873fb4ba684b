// Copies of the default framebuffer's colour and depth, which kernels cannot read where they are.
#pragma once

#include "device/gl/objects.hpp"

namespace baton::inject {

class BackBuffer {
public:
    /// Asks how the current context's is made.
    BackBuffer();

    /// Resolves any samples.
    void copy(Size size, bool with_depth);

    [[nodiscard]] Format format() const { return format_; }
    [[nodiscard]] bool has_depth() const { return depth_format_ != 0; }
    [[nodiscard]] GLuint colour() const { return colour_.get(); }
    /// 0 unless it was copied.
    [[nodiscard]] GLuint depth() const { return depth_.get(); }

private:
    Format format_ = Format::rgba8;
    GLenum depth_format_ = 0;
    Size size_;
    gl::Texture colour_;
    gl::Texture depth_;
    gl::Framebuffer framebuffer_;
};

}  // namespace baton::inject
