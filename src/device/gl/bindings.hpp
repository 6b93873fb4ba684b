// Borrows the bindings that a compute shader needs from the caller's context.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "device/gl/objects.hpp"

namespace baton::gl {

/// Each binding is read when it is first changed, and put back by the destructor.
class Bindings {
public:
    Bindings() = default;
    Bindings(const Bindings&) = delete;
    Bindings& operator=(const Bindings&) = delete;
    ~Bindings();

    void program(GLuint name);
    void storage(GLuint unit, GLuint buffer) { block(GL_SHADER_STORAGE_BUFFER, unit, buffer); }
    void uniforms(GLuint unit, GLuint buffer) { block(GL_UNIFORM_BUFFER, unit, buffer); }
    /// `target` is GL_TEXTURE_2D, GL_TEXTURE_2D_MULTISAMPLE or GL_TEXTURE_BUFFER.
    void texture(GLuint unit, GLenum target, GLuint name, GLuint sampler = 0);
    void image(GLuint unit, GLuint texture, GLenum format);
    void image(GLuint unit, GLuint texture, Format format) {
        image(unit, texture, pixel_type(format).internal);
    }

private:
    void block(GLenum target, GLuint unit, GLuint buffer);

    struct Block {
        GLenum target;
        GLuint unit;
        std::array<GLint64, 3> range;  ///< The buffer, a start and a size.
    };
    struct Texture {
        GLuint unit;
        GLenum target;
        GLint name;
        GLint sampler;
    };
    struct Image {
        GLuint unit;
        std::array<GLint, 6> arguments;
    };
    std::optional<GLint> program_;
    std::optional<GLint> active_texture_;
    std::vector<Block> blocks_;
    std::vector<Texture> textures_;
    std::vector<Image> images_;
};

}  // namespace baton::gl
