#include "pipeline/blit.hpp"

#include <array>

#include "core/error.hpp"
#include "core/format.hpp"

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

/// The bindings of unit 0, and the program.
class BindingScope {
public:
    explicit BindingScope(GLenum target) : target_(target) {
        glGetIntegerv(GL_CURRENT_PROGRAM, &program_);
        glGetIntegerv(GL_ACTIVE_TEXTURE, &unit_);
        glActiveTexture(GL_TEXTURE0);
        glGetIntegerv(
            target == GL_TEXTURE_2D ? GL_TEXTURE_BINDING_2D : GL_TEXTURE_BINDING_2D_MULTISAMPLE,
            &texture_);
        glGetIntegerv(GL_SAMPLER_BINDING, &sampler_);
        constexpr std::array<GLenum, 6> names{GL_IMAGE_BINDING_NAME,    GL_IMAGE_BINDING_LEVEL,
                                              GL_IMAGE_BINDING_LAYERED, GL_IMAGE_BINDING_LAYER,
                                              GL_IMAGE_BINDING_ACCESS,  GL_IMAGE_BINDING_FORMAT};
        for (std::size_t i = 0; i < names.size(); ++i) glGetIntegeri_v(names[i], 0, &image_[i]);
    }
    BindingScope(const BindingScope&) = delete;
    BindingScope& operator=(const BindingScope&) = delete;
    ~BindingScope() {
        glBindImageTexture(0, image_[0], image_[1], image_[2], image_[3], image_[4], image_[5]);
        glBindSampler(0, sampler_);
        glBindTexture(target_, texture_);
        glActiveTexture(unit_);
        glUseProgram(program_);
    }

private:
    GLenum target_;
    GLint program_ = 0;
    GLint unit_ = 0;
    GLint texture_ = 0;
    GLint sampler_ = 0;
    std::array<GLint, 6> image_{};
};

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

    const BindingScope scope(target);
    glUseProgram(program.get());
    glBindTexture(target, from);
    glBindSampler(0, sampler_.get());
    glBindImageTexture(0, to, 0, GL_FALSE, 0, GL_WRITE_ONLY, gl::pixel_type(format).internal);
    glDispatchCompute((size.width + 15) / 16, (size.height + 15) / 16, 1);
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
}

}  // namespace baton::pipeline
