#include "device/glsl/drawer.hpp"

#include "device/gl/draw_state.hpp"

namespace baton::backends::glsl {

void Drawer::sample(gl::Bindings& bindings, const GlUnit& unit, GLuint texture) {
    const auto [linear, mipmapped, wrap] = unit.sampling;
    gl::Sampler& sampler = samplers_[unit.sampling];
    if (!sampler) {
        sampler = gl::create<gl::Sampler>(glCreateSamplers);
        const GLint filter = linear ? GL_LINEAR : GL_NEAREST;
        glSamplerParameteri(sampler.get(), GL_TEXTURE_MAG_FILTER, filter);
        glSamplerParameteri(sampler.get(), GL_TEXTURE_MIN_FILTER,
                            !mipmapped ? filter
                            : linear   ? GL_LINEAR_MIPMAP_LINEAR
                                       : GL_NEAREST_MIPMAP_NEAREST);
        constexpr std::array<GLint, 4> wraps{GL_CLAMP_TO_EDGE, GL_REPEAT, GL_MIRRORED_REPEAT,
                                             GL_CLAMP_TO_BORDER};
        for (const GLenum axis : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T})
            glSamplerParameteri(sampler.get(), axis, wraps.at(static_cast<std::size_t>(wrap)));
    }
    if (mipmapped) {
        glMemoryBarrier(GL_ALL_BARRIER_BITS);
        glGenerateTextureMipmap(texture);
    }
    bindings.texture(unit.index, GL_TEXTURE_2D, texture, sampler.get());
}

void Drawer::draw(GLuint target, Size size) {
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    // What the shader discards, or its vertices leave out, is empty.
    glClearTexImage(target, 0, GL_RGBA, GL_FLOAT, nullptr);
    glNamedFramebufferTexture(framebuffer_.get(), GL_COLOR_ATTACHMENT0, target, 0);
    const std::array clip{gl::integer_of(GL_CLIP_ORIGIN), gl::integer_of(GL_CLIP_DEPTH_MODE)};
    glClipControl(GL_LOWER_LEFT, GL_NEGATIVE_ONE_TO_ONE);
    {
        const gl::DrawState state(
            framebuffer_.get(), nothing_.get(),
            {0, 0, static_cast<float>(size.width), static_cast<float>(size.height)});
        glDrawArrays(GL_TRIANGLE_STRIP, 0, 4);
    }
    glClipControl(clip[0], clip[1]);
    glNamedFramebufferTexture(framebuffer_.get(), GL_COLOR_ATTACHMENT0, 0, 0);
}

}  // namespace baton::backends::glsl
