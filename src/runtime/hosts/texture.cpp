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
    type = of_level(GL_TEXTURE_RED_TYPE);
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

void CallersTexture::expect_room(Size wanted, std::string_view role) const {
    if (size.width >= wanted.width && size.height >= wanted.height) return;
    bad_usage("{}: texture {} is {}x{}, and must be at least {}x{}", role, name, size.width,
              size.height, wanted.width, wanted.height);
}

void CallersTexture::expect_kind(Format format, std::string_view role) const {
    if (holds_ints() == (channel_of(format) == Channel::whole)) return;
    if (holds_ints())
        bad_usage(
            "{}: texture {} holds integers, not colours; only an input of r32i, rg32i or rgba32i "
            "takes those",
            role, name);
    bad_usage("{}: texture {} holds no integers, and the format is {}", role, name,
              name_of(format));
}

Recoding CallersTexture::recoding(const ImageDescription& format) const {
    if (format.space == data_space || channel_count(format) < 3 || holds_ints())
        return Recoding::none;
    if (space_of(format) != space_of(format.storage))
        return decodes && space_of(format).transfer != Transfer::linear ? Recoding::encode
                                                                        : Recoding::none;
    return encoded == is_encoded(format) ? Recoding::none
           : encoded                     ? Recoding::decode
                                         : Recoding::encode;
}

bool CallersTexture::fits(const ImageDescription& format) const {
    if (target != GL_TEXTURE_2D || is_depth || recoding(format) != Recoding::none) return false;
    if (holds_ints()) return type == GL_INT;
    return is_normalised(format) ? encoded : !(channel_of(format) == Channel::half && wide);
}

}  // namespace baton::runtime
