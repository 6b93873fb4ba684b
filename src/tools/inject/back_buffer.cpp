#include "tools/inject/back_buffer.hpp"

#include "core/error.hpp"
#include "device/gl/draw_state.hpp"

namespace baton::inject {
namespace {

/// 0 if there is no such buffer.
GLint ask(GLenum buffer, GLenum question) {
    GLint value = 0;
    glGetNamedFramebufferAttachmentParameteriv(0, buffer, GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE,
                                               &value);
    if (value != GL_NONE) glGetNamedFramebufferAttachmentParameteriv(0, buffer, question, &value);
    return value;
}

/// What GL answers while the window's own framebuffer is bound.
GLint of_window(GLenum question) {
    const GLint read = gl::integer_of(GL_READ_FRAMEBUFFER_BINDING);
    const GLint drawn = gl::integer_of(GL_DRAW_FRAMEBUFFER_BINDING);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    const GLint answer = gl::integer_of(question);
    glBindFramebuffer(GL_READ_FRAMEBUFFER, read);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, drawn);
    return answer;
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

BackBuffer::Selection::Selection(const BackBuffer& back)
    : read_buffer_(of_window(GL_READ_BUFFER)), draw_buffer_(of_window(GL_DRAW_BUFFER0)) {
    if (!back.has_front_) return;
    glNamedFramebufferReadBuffer(0, GL_BACK);
    glNamedFramebufferDrawBuffer(0, GL_BACK);
}

BackBuffer::Selection::~Selection() {
    glNamedFramebufferReadBuffer(0, read_buffer_);
    glNamedFramebufferDrawBuffer(0, draw_buffer_);
}

BackBuffer::BackBuffer()
    : has_front_(of_window(GL_DOUBLEBUFFER) != 0), depth_format_(depth_format()) {
    if (ask(has_front_ ? GL_BACK_LEFT : GL_FRONT_LEFT, GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE) ==
        GL_FLOAT)
        format_ = Format::rgba16f;
}

bool BackBuffer::can_be_selected() const {
    return has_front_ ||
           (of_window(GL_READ_BUFFER) != GL_NONE && of_window(GL_DRAW_BUFFER0) != GL_NONE);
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
    const gl::DrawState state(framebuffer_.get(), 0, {});
    glBlitNamedFramebuffer(
        0, framebuffer_.get(), 0, 0, size.width, size.height, 0, 0, size.width, size.height,
        GL_COLOR_BUFFER_BIT | (with_depth ? GL_DEPTH_BUFFER_BIT : 0), GL_NEAREST);
    // Only a copy of depth can fail. It is made in baton's own context, so the error is baton's.
    if (const GLenum error = with_depth ? glGetError() : GL_NO_ERROR; error != GL_NO_ERROR)
        driver_failure("the program's window cannot be read (GL error {:#x})", error);
}

}  // namespace baton::inject
