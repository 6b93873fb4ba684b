#include "device/gl/transfer.hpp"

#include <fmt/format.h>

#include "device/gl/bindings.hpp"

namespace baton::gl {

Transfer::Transfer(Format format, Size size, GLuint texture)
    : buffer_(make_buffer(size.area() * bytes_per_pixel(format))),
      pixels_{format, size, buffer_.get()},
      texture_(texture) {
    GLint64 most = 0;
    glGetInteger64v(GL_MAX_SHADER_STORAGE_BLOCK_SIZE, &most);
    if (bytes_per_pixel(format) >= 4 &&
        std::cmp_less_equal(size.area() * bytes_per_pixel(format), most))
        program_ = make_program({{GL_COMPUTE_SHADER, "transfer.comp"}},
                                fmt::format("#define BYTES {}", bytes_per_pixel(format)));
}

void Transfer::pack() const {
    program_ ? dispatch(true) : read_texture(texture_, pixels_);
}

void Transfer::unpack() const {
    program_ ? dispatch(false) : write_texture(texture_, pixels_);
}

void Transfer::dispatch(bool packs) const {
    const std::size_t bytes = bytes_per_pixel(pixels_.format);
    Bindings bindings;
    bindings.program(program_.get());
    bindings.storage(0, buffer());
    bindings.image(0, texture_, bytes == 4 ? GL_R32UI : bytes == 8 ? GL_RG32UI : GL_RGBA32UI);
    glUniform1i(0, packs ? 1 : 0);
    // The caller may have filled the frame with a shader.
    if (packs) glMemoryBarrier(GL_SHADER_IMAGE_ACCESS_BARRIER_BIT);
    glDispatchCompute((pixels_.size.width + 31) / 32, (pixels_.size.height + 15) / 16, 1);
    glMemoryBarrier(GL_ALL_BARRIER_BITS);
}

}  // namespace baton::gl
