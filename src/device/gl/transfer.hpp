// Copies a texture to and from a buffer on the GPU with a compute shader. The driver's own transfer
// takes ten times as long on some cards.
#pragma once

#include "device/gl/objects.hpp"

namespace baton::gl {

/// The bits are kept, and so is GL's state. Pixels smaller than a word, and a buffer too large for
/// a shader, go the driver's way.
class Transfer {
public:
    Transfer(Format format, Size size, GLuint texture);

    [[nodiscard]] GLuint buffer() const { return buffer_.get(); }
    /// Both queue the copy.
    void pack() const;
    void unpack() const;

private:
    void dispatch(bool packs) const;

    Buffer buffer_;
    Pixels pixels_;
    GLuint texture_;
    Program program_;
};

}  // namespace baton::gl
