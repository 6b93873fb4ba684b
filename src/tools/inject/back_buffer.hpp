// Copies of the default framebuffer's colour and depth, which kernels cannot read where they are.
#pragma once

#include "device/gl/objects.hpp"

namespace baton::inject {

class BackBuffer {
public:
    /// Asks how the current context's is made.
    BackBuffer();

    /// While it lives, GL reads from and draws to the back buffer, whatever the program had chosen.
    class Selection : Pinned {
    public:
        explicit Selection(const BackBuffer& back);
        ~Selection() override;

    private:
        GLenum read_buffer_;
        GLenum draw_buffer_;
    };
    /// False if the surface has only one buffer, and the program has chosen none. Mesa calls that
    /// buffer the front and NVIDIA the back, and each raises an error at the other name.
    [[nodiscard]] bool can_be_selected() const;

    /// Resolves any samples. It needs a `Selection`.
    void copy(Size size, bool with_depth);

    [[nodiscard]] Format format() const { return format_; }
    [[nodiscard]] bool has_depth() const { return depth_format_ != 0; }
    [[nodiscard]] GLuint colour() const { return colour_.get(); }
    /// 0 unless it was copied.
    [[nodiscard]] GLuint depth() const { return depth_.get(); }

private:
    bool has_front_;  ///< There is a front buffer beside it.
    Format format_ = Format::rgba8;
    GLenum depth_format_ = 0;
    Size size_;
    gl::Texture colour_;
    gl::Texture depth_;
    gl::Framebuffer framebuffer_;
};

}  // namespace baton::inject
