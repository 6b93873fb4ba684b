#include "tools/inject/back_buffer.hpp"

#include "core/error.hpp"

namespace baton::inject {
namespace {

/// 0 if there is no such buffer.
GLint ask(GLenum buffer, GLenum question) {
    GLint value = 0;
    glGetFramebufferAttachmentParameteriv(GL_READ_FRAMEBUFFER, buffer,
                                          GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE, &value);
    if (value != GL_NONE)
        glGetFramebufferAttachmentParameteriv(GL_READ_FRAMEBUFFER, buffer, question, &value);
    return value;
}

/// A blit needs exactly the same.
GLenum depth_format() {
    const GLint bits = ask(GL_DEPTH, GL_FRAMEBUFFER_ATTACHMENT_DEPTH_SIZE);
    const bool stencil = ask(GL_STENCIL, GL_FRAMEBUFFER_ATTACHMENT_STENCIL_SIZE) > 0;
    if (bits == 0) return 0;
    if (ask(GL_DEPTH, GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE) == GL_FLOAT)
        return stencil ? GL_DEPTH32F_STENCIL8 : GL_DEPTH_COMPONENT32F;
    if (bits == 24) return stencil ? GL_DEPTH24_STENCIL8 : GL_DEPTH_COMPONENT24;
    return bits == 16 ? GL_DEPTH_COMPONENT16 : GL_DEPTH_COMPONENT32;
}

}  // namespace

BackBuffer::BackBuffer() : depth_format_(depth_format()) {
    // An offscreen surface may have only a front.
    const GLenum colour = gl::integer_of(GL_DOUBLEBUFFER) != 0 ? GL_BACK_LEFT : GL_FRONT_LEFT;
    if (ask(colour, GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE) == GL_FLOAT)
        format_ = Format::rgba16f;
}

void BackBuffer::copy(Size size, bool with_depth) {
    if (size != size_) {
        colour_ = gl::make_texture(format_, size);
        framebuffer_ = gl::make_framebuffer(std::array{colour_.get()});
        if (with_depth) {
            depth_ = gl::make_texture_name();
            glTextureStorage2D(depth_.get(), 1, depth_format_, size.width, size.height);
            glNamedFramebufferTexture(framebuffer_.get(), GL_DEPTH_ATTACHMENT, depth_.get(), 0);
        }
        size_ = size;
    }
    glBlitNamedFramebuffer(
        0, framebuffer_.get(), 0, 0, size.width, size.height, 0, 0, size.width, size.height,
        GL_COLOR_BUFFER_BIT | (with_depth ? GL_DEPTH_BUFFER_BIT : 0), GL_NEAREST);
    if (const GLenum error = glGetError(); error != GL_NO_ERROR)
        driver_failure("the program's window cannot be read (GL error {:#x})", error);
}

}  // namespace baton::inject
