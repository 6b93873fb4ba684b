// What a texture of the caller's is, and what sampling it gives.
#pragma once

#include "device/gl/objects.hpp"

namespace baton::runtime {

struct CallersTexture {
    /// Throws unless it is a 2D texture with storage, and not of integers. `role` names it in
    /// errors.
    CallersTexture(GLuint texture, std::string_view role);

    /// Throws unless it has that size.
    void expect(Size wanted, std::string_view role) const;
    /// True if its samples are values that a layer of the format could hold, in the same encoding.
    [[nodiscard]] bool fits(Format format, bool colour) const;

    GLuint name;
    GLenum target = 0;
    GLint level = 0;  ///< Its base.
    Size size;
    bool is_depth = false;
    bool encoded = false;  ///< Few bits, in a format that GL does not decode.
    bool wide = false;     ///< Floats of 32 bits.
};

}  // namespace baton::runtime
