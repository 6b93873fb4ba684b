#include "runtime/hosts/presenter.hpp"

#include "core/error.hpp"
#include "core/format.hpp"
#include "device/gl/bindings.hpp"
#include "device/gl/draw_state.hpp"

namespace baton::runtime {
namespace {

/// True if the bound framebuffer's first draw buffer holds floats.
bool holds_floats(GLuint framebuffer) {
    const GLenum buffer = gl::integer_of(GL_DRAW_BUFFER0);
    const GLenum attachment =
        buffer == GL_BACK                                                        ? GL_BACK_LEFT
        : buffer == GL_FRONT || buffer == GL_FRONT_AND_BACK || buffer == GL_LEFT ? GL_FRONT_LEFT
                                                                                 : buffer;
    const auto ask = [&](GLenum question) {
        GLint answer = 0;
        glGetFramebufferAttachmentParameteriv(GL_DRAW_FRAMEBUFFER, attachment, question, &answer);
        return answer;
    };
    if (buffer == GL_NONE ||
        glCheckFramebufferStatus(GL_DRAW_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE ||
        ask(GL_FRAMEBUFFER_ATTACHMENT_OBJECT_TYPE) == GL_NONE)
        bad_usage("framebuffer {} is incomplete, or has no colour to draw into", framebuffer);
    const GLint type = ask(GL_FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE);
    if (type == GL_INT || type == GL_UNSIGNED_INT)
        bad_usage("framebuffer {} holds integers, not colours", framebuffer);
    return type == GL_FLOAT;
}

}  // namespace

Presenter::Presenter()
    : program_(gl::make_program(
          {{GL_VERTEX_SHADER, "quad.vert"}, {GL_FRAGMENT_SHADER, "deliver.frag"}})) {}

void Presenter::present(const Result& result, GLuint framebuffer, PresentArea area) const {
    if (result.texture == 0)
        bad_usage("the result is a buffer, since no texture can hold its format");
    if (channel_of(result.format) == Channel::whole)
        bad_usage("the result holds whole numbers, which cannot be drawn as colours");
    if (framebuffer != 0 && glIsFramebuffer(framebuffer) != GL_TRUE)
        bad_usage("{} is not a framebuffer of the current context", framebuffer);
    const Size size = area.size.empty() ? result.size : area.size;
    const gl::DrawState state(framebuffer, nothing_.get(),
                              {static_cast<float>(area.x), static_cast<float>(area.y),
                               static_cast<float>(size.width), static_cast<float>(size.height)});
    const bool floats = holds_floats(framebuffer);
    const bool encoded = is_encoded(result.format);
    const bool as_it_is = !converts_on_host(result.format) || result.format.space == data_space;
    glProgramUniform4i(program_.get(), 0, area.x, area.y, size.width, size.height);
    glProgramUniform2i(program_.get(), 1, encoded ? 1 : 0, (as_it_is ? encoded : !floats) ? 1 : 0);
    glProgramUniform2i(program_.get(), 2, result.size.width, result.size.height);
    gl::Bindings bindings;
    bindings.program(program_.get());
    bindings.texture(0, GL_TEXTURE_2D, result.texture, sampler_.get());
    glDrawArrays(GL_TRIANGLES, 0, 3);
}

void Presenter::copy(const Result& result, const CallersTexture& to) const {
    // Made each time, since one that was kept would keep the texture's memory too.
    const auto framebuffer = gl::create<gl::Framebuffer>(glCreateFramebuffers);
    glNamedFramebufferTexture(framebuffer.get(), GL_COLOR_ATTACHMENT0, to.name, to.level);
    if (glCheckNamedFramebufferStatus(framebuffer.get(), GL_DRAW_FRAMEBUFFER) !=
        GL_FRAMEBUFFER_COMPLETE)
        bad_usage("the output: GL cannot draw into the format of texture {}", to.name);
    present(result, framebuffer.get(), {.size = to.size});
}

}  // namespace baton::runtime
