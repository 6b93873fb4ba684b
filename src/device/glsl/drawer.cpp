#include "device/glsl/drawer.hpp"

#include "device/gl/draw_state.hpp"

namespace baton::backends::glsl {

GLuint Drawer::sampler_for(const GlUnit& unit) {
    gl::Sampler& sampler = samplers_[{unit.mipmapped, unit.repeats}];
    if (!sampler) {
        sampler = gl::create<gl::Sampler>(glCreateSamplers);
        glSamplerParameteri(sampler.get(), GL_TEXTURE_MIN_FILTER,
                            unit.mipmapped ? GL_LINEAR_MIPMAP_LINEAR : GL_LINEAR);
        for (const GLenum axis : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T})
            glSamplerParameteri(sampler.get(), axis, unit.repeats ? GL_REPEAT : GL_CLAMP_TO_EDGE);
    }
    return sampler.get();
}

void Drawer::draw(gl::Bindings& bindings, std::span<const GlUnit> units,
                  std::span<const GLuint> objects, Size size) {
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
    for (std::size_t i = 0; i + 1 < units.size(); ++i) {
        if (units[i].kind == GlUnit::Kind::storage) {
            bindings.storage(units[i].index, objects[i]);
            continue;
        }
        if (units[i].mipmapped) glGenerateTextureMipmap(objects[i]);
        bindings.texture(units[i].index, GL_TEXTURE_2D, objects[i], sampler_for(units[i]));
    }
    // What the shader discards is empty.
    glClearTexImage(objects.back(), 0, GL_RGBA, GL_FLOAT, nullptr);
    glNamedFramebufferTexture(framebuffer_.get(), GL_COLOR_ATTACHMENT0, objects.back(), 0);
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
