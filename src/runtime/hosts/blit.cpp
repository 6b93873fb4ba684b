// A compute shader, because glBlitFramebuffer cannot read compressed or shared-exponent formats and
// depends on much more of the caller's state.
#include "runtime/hosts/blit.hpp"

#include <fmt/format.h>

#include "core/format.hpp"
#include "device/gl/bindings.hpp"

namespace baton::runtime {

void Blitter::copy(const CallersTexture& from, GLuint to, const ImageDescription& format) {
    const GLuint program = program_for(from, format, false);
    glProgramUniform1i(program, 0, from.recoding(format) == Recoding::decode ? 1 : 0);
    glProgramUniform1i(program, 1, from.recoding(format) == Recoding::encode ? 1 : 0);
    dispatch(program, from, to, format);
}

void Blitter::make_linear(const CallersTexture& from, GLuint to, const DepthRows& rows) {
    const GLuint program = program_for(from, Format::r32f, true);
    glProgramUniform4fv(program, 0, 1, rows.distance.data());
    glProgramUniform4fv(program, 1, 1, rows.weight.data());
    glProgramUniform1f(program, 2, farthest_depth);
    dispatch(program, from, to, Format::r32f);
}

GLuint Blitter::program_for(const CallersTexture& from, Format format, bool depth) {
    gl::Program& program = programs_[{format, from.target, depth}];
    if (!program) {
        program = gl::make_program(
            {{GL_COMPUTE_SHADER, "blit.comp"}},
            fmt::format("#define FORMAT {}\n#define MULTISAMPLED {:d}\n#define DEPTH {:d}",
                        name_of(format), from.target == GL_TEXTURE_2D_MULTISAMPLE, depth));
    }
    return program.get();
}

void Blitter::dispatch(GLuint program, const CallersTexture& from, GLuint to, Format format) {
    if (!sampler_) sampler_ = gl::make_plain_sampler();
    gl::Bindings bindings;
    bindings.program(program);
    bindings.texture(0, from.target, from.name, sampler_.get());
    bindings.image(0, to, format);
    glDispatchCompute((from.size.width + 15) / 16, (from.size.height + 15) / 16, 1);
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
}

}  // namespace baton::runtime
