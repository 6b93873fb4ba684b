#include "runtime/hosts/texture.hpp"

#include "core/error.hpp"
#include "core/format.hpp"

namespace baton::runtime {

CallersTexture::CallersTexture(GLuint texture, std::string_view role) : name(texture) {
    if (glIsTexture(texture) != GL_TRUE)
        bad_usage("{}: {} is not a texture of the current context", role, texture);
    const auto own = [&](GLenum question) {
        GLint value = 0;
        glGetTextureParameteriv(texture, question, &value);
        return value;
    };
    const auto of_level = [&](GLenum question) {
        GLint value = 0;
        glGetTextureLevelParameteriv(texture, level, question, &value);
        return value;
    };
    target = own(GL_TEXTURE_TARGET);
    if (target != GL_TEXTURE_2D && target != GL_TEXTURE_2D_MULTISAMPLE)
        bad_usage("{}: texture {} is not two-dimensional", role, texture);
    level = own(GL_TEXTURE_BASE_LEVEL);
    size = {of_level(GL_TEXTURE_WIDTH), of_level(GL_TEXTURE_HEIGHT)};
    if (size.empty()) bad_usage("{}: texture {} has no storage", role, texture);
    const GLint type = of_level(GL_TEXTURE_RED_TYPE);
    if (type == GL_INT || type == GL_UNSIGNED_INT)
        bad_usage("{}: texture {} holds integers, not colours", role, texture);
    is_depth = of_level(GL_TEXTURE_DEPTH_SIZE) > 0;
    const GLint bits = of_level(GL_TEXTURE_RED_SIZE);
    wide = bits > 16;
    if (type != GL_UNSIGNED_NORMALIZED || bits > 8) return;
    GLint encoding = GL_LINEAR;
    glGetInternalformativ(GL_TEXTURE_2D, of_level(GL_TEXTURE_INTERNAL_FORMAT), GL_COLOR_ENCODING, 1,
                          &encoding);
    decodes = encoding == GL_SRGB;
    encoded = !decodes;
}

void CallersTexture::expect(Size wanted, std::string_view role) const {
    if (size == wanted) return;
    bad_usage("{}: texture {} is {}x{}, and must be {}x{}", role, name, size.width, size.height,
              wanted.width, wanted.height);
}

Recoding CallersTexture::recoding(const ImageDescription& format) const {
    if (format.space == data_space || format == Format::r32f) return Recoding::none;
    if (space_of(format) != space_of(format.storage))
        return decodes && space_of(format).transfer != Transfer::linear ? Recoding::encode
                                                                        : Recoding::none;
    return encoded == is_encoded(format) ? Recoding::none
           : encoded                     ? Recoding::decode
                                         : Recoding::encode;
}

bool CallersTexture::fits(const ImageDescription& format) const {
    if (target != GL_TEXTURE_2D || is_depth || recoding(format) != Recoding::none) return false;
    return is_integer(format) ? encoded : !(format == Format::rgba16f && wide);
}

}  // namespace baton::runtime
