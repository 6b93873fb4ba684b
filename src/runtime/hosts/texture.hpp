// What a texture of the caller's is, and what sampling it gives.
#pragma once

#include "device/gl/objects.hpp"

namespace baton::runtime {

enum class Recoding { none, decode, encode };

struct CallersTexture {
    /// Throws unless it is a 2D texture with storage. `role` names it in errors.
    CallersTexture(GLuint texture, std::string_view role);

    /// Throws unless it has that size.
    void expect(Size wanted, std::string_view role) const;
    /// Throws unless it has at least that size.
    void expect_room(Size wanted, std::string_view role) const;
    /// Throws unless it holds integers if the format does, and none otherwise.
    void expect_kind(Format format, std::string_view role) const;
    [[nodiscard]] bool holds_ints() const { return type == GL_INT || type == GL_UNSIGNED_INT; }
    /// True if its samples are values that a layer of the format could hold, in the same encoding.
    [[nodiscard]] bool fits(const ImageDescription& format) const;
    /// What its samples need, to become values of that description. It is taken to hold any unusual
    /// space that the description names; otherwise, 8 bits hold sRGB and more bits linear light.
    [[nodiscard]] Recoding recoding(const ImageDescription& format) const;

    GLuint name;
    GLenum target = 0;
    GLenum type = 0;  ///< Of its first channel, such as GL_FLOAT.
    GLint level = 0;  ///< The base mip level.
    Size size;
    bool is_depth = false;
    bool encoded = false;  ///< Few bits, in a format that GL does not decode.
    bool decodes = false;  ///< An sRGB format, which GL decodes.
    bool wide = false;     ///< Floats of 32 bits.
};

}  // namespace baton::runtime
