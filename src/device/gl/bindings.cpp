#include "device/gl/bindings.hpp"

#include <algorithm>

namespace baton::gl {

// The calls that bind several buffers leave the general binding point alone.
Bindings::~Bindings() {
    for (const Image& each : images_) {
        const auto [name, level, layered, layer, access, format] = each.arguments;
        glBindImageTexture(each.unit, name, level, layered, layer, access, format);
    }
    // Backwards, because a unit that is saved for two targets has one sampler.
    for (auto each = textures_.rbegin(); each != textures_.rend(); ++each) {
        glActiveTexture(GL_TEXTURE0 + each->unit);
        glBindTexture(each->target, each->name);
        glBindSampler(each->unit, each->sampler);
    }
    for (const Block& each : blocks_) {
        const auto buffer = static_cast<GLuint>(each.range[0]);
        if (each.range[2] == 0) {
            glBindBuffersBase(each.target, each.unit, 1, &buffer);
        } else {
            glBindBuffersRange(each.target, each.unit, 1, &buffer, &each.range[1], &each.range[2]);
        }
    }
    if (active_texture_) glActiveTexture(*active_texture_);
    // A program that was deleted while in use has gone with its last use.
    if (program_) glUseProgram(glIsProgram(*program_) == GL_TRUE ? *program_ : 0);
}

void Bindings::program(GLuint name) {
    if (!program_) program_ = integer_of(GL_CURRENT_PROGRAM);
    glUseProgram(name);
}

void Bindings::block(GLenum target, GLuint unit, GLuint buffer) {
    if (std::ranges::none_of(blocks_, [&](const Block& each) {
            return each.target == target && each.unit == unit;
        })) {
        using Names = std::array<GLenum, 3>;
        const Names names =
            target == GL_UNIFORM_BUFFER
                ? Names{GL_UNIFORM_BUFFER_BINDING, GL_UNIFORM_BUFFER_START, GL_UNIFORM_BUFFER_SIZE}
                : Names{GL_SHADER_STORAGE_BUFFER_BINDING, GL_SHADER_STORAGE_BUFFER_START,
                        GL_SHADER_STORAGE_BUFFER_SIZE};
        Block& saved = blocks_.emplace_back(Block{target, unit, {}});
        for (std::size_t i = 0; i < names.size(); ++i)
            glGetInteger64i_v(names[i], unit, &saved.range[i]);
    }
    glBindBuffersBase(target, unit, 1, &buffer);
}

void Bindings::texture(GLuint unit, GLenum target, GLuint name, GLuint sampler) {
    if (!active_texture_) active_texture_ = integer_of(GL_ACTIVE_TEXTURE);
    glActiveTexture(GL_TEXTURE0 + unit);
    const auto is_it = [&](const Texture& each) {
        return each.unit == unit && each.target == target;
    };
    if (std::ranges::none_of(textures_, is_it)) {
        const GLenum binding = target == GL_TEXTURE_2D       ? GL_TEXTURE_BINDING_2D
                               : target == GL_TEXTURE_BUFFER ? GL_TEXTURE_BINDING_BUFFER
                                                             : GL_TEXTURE_BINDING_2D_MULTISAMPLE;
        textures_.push_back({unit, target, integer_of(binding), integer_of(GL_SAMPLER_BINDING)});
    }
    glBindTexture(target, name);
    glBindSampler(unit, sampler);
}

void Bindings::image(GLuint unit, GLuint texture, GLenum format) {
    if (std::ranges::count(images_, unit, &Image::unit) == 0) {
        constexpr std::array<GLenum, 6> names{GL_IMAGE_BINDING_NAME,    GL_IMAGE_BINDING_LEVEL,
                                              GL_IMAGE_BINDING_LAYERED, GL_IMAGE_BINDING_LAYER,
                                              GL_IMAGE_BINDING_ACCESS,  GL_IMAGE_BINDING_FORMAT};
        Image& saved = images_.emplace_back(Image{unit, {}});
        for (std::size_t i = 0; i < names.size(); ++i)
            glGetIntegeri_v(names[i], unit, &saved.arguments[i]);
    }
    glBindImageTexture(unit, texture, 0, GL_FALSE, 0, GL_READ_WRITE, format);
}

}  // namespace baton::gl
