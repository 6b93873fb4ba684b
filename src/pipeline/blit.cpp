#include "pipeline/blit.hpp"

#include "core/error.hpp"
#include "core/format.hpp"
#include "gl/bindings.hpp"

namespace baton::pipeline {
namespace {

GLint level_value(GLuint texture, GLenum name) {
    GLint value = 0;
    glGetTextureLevelParameteriv(texture, 0, name, &value);
    return value;
}

GLenum target_of(GLuint texture) {
    GLint target = 0;
    glGetTextureParameteriv(texture, GL_TEXTURE_TARGET, &target);
    return target;
}

/// True if sampling gives sRGB-encoded values: few bits, in a format that GL does not decode.
bool samples_encoded(GLuint texture) {
    GLint encoding = GL_LINEAR;
    glGetInternalformativ(GL_TEXTURE_2D, level_value(texture, GL_TEXTURE_INTERNAL_FORMAT),
                          GL_COLOR_ENCODING, 1, &encoding);
    return encoding != GL_SRGB &&
           level_value(texture, GL_TEXTURE_RED_TYPE) == GL_UNSIGNED_NORMALIZED &&
           level_value(texture, GL_TEXTURE_RED_SIZE) <= 8;
}

}  // namespace

Size Blitter::size_of(GLuint texture) {
    if (glIsTexture(texture) != GL_TRUE)
        bad_usage("{} is not a texture of the current context", texture);
    const GLenum target = target_of(texture);
    if (target != GL_TEXTURE_2D && target != GL_TEXTURE_2D_MULTISAMPLE)
        bad_usage("texture {} is not two-dimensional", texture);
    const GLint type = level_value(texture, GL_TEXTURE_RED_TYPE);
    if (type == GL_INT || type == GL_UNSIGNED_INT)
        bad_usage("texture {} holds integers, not colours", texture);
    const Size size = gl::texture_size(texture);
    if (size.empty()) bad_usage("texture {} has no storage", texture);
    return size;
}

// A compute shader, because glBlitFramebuffer cannot read compressed or shared-exponent formats and
// depends on much more of the caller's state.
void Blitter::copy(GLuint from, GLuint to, Format format, Size size) {
    const GLenum target = target_of(from);
    const bool multisampled = target == GL_TEXTURE_2D_MULTISAMPLE;
    gl::Program& program = programs_[{format, multisampled}];
    if (!program) {
        program = gl::make_program({{GL_COMPUTE_SHADER, "blit.comp"}},
                                   fmt::format("#define FORMAT {}\n#define MULTISAMPLED {:d}",
                                               name_of(format), multisampled));
    }
    if (!sampler_) {
        // With this filter a texture is complete whether or not it has mipmaps.
        sampler_ = gl::create<gl::Sampler>(glCreateSamplers);
        glSamplerParameteri(sampler_.get(), GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    }
    const bool encoded = format != Format::r32f && samples_encoded(from);
    glProgramUniform1i(program.get(), 0, encoded && !is_encoded(format) ? 1 : 0);
    glProgramUniform1i(program.get(), 1, !encoded && is_encoded(format) ? 1 : 0);

    gl::Bindings bindings;
    bindings.program(program.get());
    bindings.texture(0, target, from, sampler_.get());
    bindings.image(0, to, format);
    glDispatchCompute((size.width + 15) / 16, (size.height + 15) / 16, 1);
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
}

}  // namespace baton::pipeline
