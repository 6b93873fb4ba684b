// Keeps what stands still in a scene from frame to frame, for a renderer that is too slow to trace
// it in each.
#pragma once

#include "demo/scene/shot.hpp"
#include "device/gl/objects.hpp"

namespace baton::scene {

class KeptBackdrop {
public:
    /// Draws every pixel that the scissor box lets through, with that view.
    using Trace = std::function<void(const ViewBlock& view)>;

    /// Fills the canvas, whose framebuffer is bound. It is traced only when the view has changed.
    /// After that each frame traces one strip again, a little shifted, until the edges are smooth.
    void draw(const Canvas& canvas, const ViewBlock& view, const Trace& trace);

private:
    /// One of the canvas's attachments.
    struct Attachment {
        GLuint texture;
        GLint format;
    };
    struct Copy {
        gl::Texture texture;
        GLint format;
    };
    static std::vector<Attachment> attachments_of(const Canvas& canvas);
    void smooth_next_strip(const Trace& trace);
    void keep(const std::vector<Attachment>& attachments, Size size);

    std::vector<Copy> copies_;
    ViewBlock view_{};
    int strips_ = 0;  ///< How many have been traced again.
};

}  // namespace baton::scene
