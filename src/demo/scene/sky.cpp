#include "demo/scene/sky.hpp"

#include <algorithm>
#include <bit>

#include "core/format.hpp"

namespace baton::scene {
namespace {

void fill(const gl::Texture& texture, int level, Size size) {
    glBindImageTexture(0, texture.get(), level, GL_FALSE, 0, GL_WRITE_ONLY, GL_RGBA32F);
    glDispatchCompute((size.width + 7) / 8, (size.height + 7) / 8, 1);
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
}

gl::Texture make_panorama(Size size, int levels) {
    gl::Texture texture = gl::make_texture(Format::rgba32f, size, levels);
    glTextureParameteri(texture.get(), GL_TEXTURE_WRAP_S, GL_REPEAT);
    return texture;
}

}  // namespace

Sky make_sky(Image panorama, std::string_view painter) {
    const bool given = !panorama.size.empty();
    const Size size = given ? panorama.size : Size{1536, 768};
    Sky sky{make_panorama(size, static_cast<int>(std::bit_width(
                                    static_cast<unsigned>(std::max(size.width, size.height))))),
            {}};
    if (given) {
        Image light = convert(std::move(panorama), Format::rgba32f);
        for (std::size_t i = 0; i < size.area(); ++i) {
            Pixel pixel = stored_pixel(light, i);
            for (float& value : pixel) value = value > 0 ? std::min(value, 1e6F) : 0;
            store_pixel(light, i, pixel);
        }
        gl::write_texture(sky.sharp.get(), {light.format, size}, light.pixels.data());
    } else {
        const gl::Program paint = gl::make_program({{GL_COMPUTE_SHADER, painter}});
        glUseProgram(paint.get());
        fill(sky.sharp, 0, size);
    }
    glGenerateTextureMipmap(sky.sharp.get());

    constexpr int levels = 5;
    constexpr Size widest{256, 128};
    sky.blurred = make_panorama(widest, levels);
    const gl::Program blur = gl::make_program({{GL_COMPUTE_SHADER, "sky_blur.comp"}});
    glUseProgram(blur.get());
    glBindTextureUnit(0, sky.sharp.get());
    for (int level = 0; level < levels; ++level) {
        glUniform1f(0, static_cast<float>(level + 1) / levels);
        fill(sky.blurred, level, {widest.width >> level, widest.height >> level});
    }
    glUseProgram(0);
    return sky;
}

}  // namespace baton::scene
