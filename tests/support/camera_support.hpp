// Cameras and textures for the tests of a renderer's inputs.
#pragma once

#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/type_ptr.hpp>

#include "support/support.hpp"

namespace baton::test {

inline FrameCamera::Matrix numbers_of(const glm::mat4& matrix) {
    FrameCamera::Matrix numbers;
    std::copy_n(glm::value_ptr(matrix), numbers.size(), numbers.begin());
    return numbers;
}

/// An effect whose result is that layer.
inline std::string showing(std::string_view layer) {
    return fmt::format("#bind layer {0}\n#bind layer !&dst\n@KERNEL {{ @dst.set(@{0}); }}", layer);
}

/// Of any format, and with GL's default filter, under which one level is incomplete.
inline gl::Texture texture_of(GLenum format, Size size, std::array<float, 4> fill = {}) {
    auto texture = gl::create<gl::Texture>(glGenTextures);
    const GLint bound = gl::integer_of(GL_TEXTURE_BINDING_2D);
    const bool depth = format == GL_DEPTH_COMPONENT24 || format == GL_DEPTH_COMPONENT32F;
    const GLenum channels = depth ? GL_DEPTH_COMPONENT : GL_RGBA;
    glBindTexture(GL_TEXTURE_2D, texture.get());
    glTexImage2D(GL_TEXTURE_2D, 0, static_cast<GLint>(format), size.width, size.height, 0, channels,
                 GL_FLOAT, nullptr);
    glBindTexture(GL_TEXTURE_2D, bound);
    glClearTexImage(texture.get(), 0, channels, GL_FLOAT, fill.data());
    return texture;
}

inline Image image_of(const Result& result) {
    return gl::read_image(result.texture, result.format, result.size);
}

}  // namespace baton::test
