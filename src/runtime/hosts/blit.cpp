// A compute shader, because glBlitFramebuffer cannot read compressed or shared-exponent formats and
// depends on much more of the caller's state.
#include "runtime/hosts/blit.hpp"

#include <fmt/format.h>

#include "core/format.hpp"
#include "device/gl/bindings.hpp"

namespace baton::runtime {

void Blitter::copy(const CallersTexture& from, GLuint to, Size size,
                   const ImageDescription& format) {
    const GLuint program = program_for(from, format, false);
    if (!from.holds_ints()) {
        glProgramUniform1i(program, 0, from.recoding(format) == Recoding::decode ? 1 : 0);
        glProgramUniform1i(program, 1, from.recoding(format) == Recoding::encode ? 1 : 0);
    }
    dispatch(program, from, to, size, format);
}

void Blitter::make_linear(const CallersTexture& from, GLuint to, Size size, const DepthRows& rows) {
    const GLuint program = program_for(from, Format::r32f, true);
    glProgramUniform4fv(program, 0, 1, rows.distance.data());
    glProgramUniform4fv(program, 1, 1, rows.weight.data());
    glProgramUniform1f(program, 2, farthest_depth);
    dispatch(program, from, to, size, Format::r32f);
}

GLuint Blitter::program_for(const CallersTexture& from, Format format, bool depth) {
    gl::Program& program = programs_[{format, from.target, from.type, depth}];
    if (!program) {
        const bool multisampled = from.target == GL_TEXTURE_2D_MULTISAMPLE;
        program = gl::make_program(
            {{GL_COMPUTE_SHADER, "blit.comp"}},
            fmt::format(
                "#define FORMAT {}\n#define IMAGE {}image2D\n#define SAMPLER {}sampler2D{}\n"
                "#define MULTISAMPLED {:d}\n#define WHOLE {:d}\n#define DEPTH {:d}",
                name_of(format), from.holds_ints() ? "i" : "",
                from.type == GL_INT            ? "i"
                : from.type == GL_UNSIGNED_INT ? "u"
                                               : "",
                multisampled ? "MS" : "", multisampled, from.holds_ints(), depth));
    }
    return program.get();
}

void Blitter::dispatch(GLuint program, const CallersTexture& from, GLuint to, Size size,
                       Format format) {
    if (!sampler_) sampler_ = gl::make_plain_sampler();
    gl::Bindings bindings;
    bindings.program(program);
    bindings.texture(0, from.target, from.name, sampler_.get());
    bindings.image(0, to, format);
    glUniform2i(3, size.width, size.height);
    glDispatchCompute((size.width + 15) / 16, (size.height + 15) / 16, 1);
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
}

}  // namespace baton::runtime
