#include "demo/ui/screenshots.hpp"

#include <cstring>

#include "core/error.hpp"
#include "core/format.hpp"
#include "media/pictures/screenshot.hpp"

namespace baton::ui {

void read_back_buffer(const gl::MappedBuffer& into, Size size, std::array<int, 2> corner) {
    glBindBuffer(GL_PIXEL_PACK_BUFFER, into.buffer.get());
    glReadPixels(corner[0], corner[1], size.width, size.height, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, 0);
}

void Screenshots::take(GLuint texture, const ImageDescription& format, Size size,
                       const media::Target& target, bool transparent) {
    if (shots_.size() >= 8)
        bad_usage("eight screenshots are still being saved; try again in a moment");
    Shot& shot = shots_.emplace_back(Shot{gl::MappedBuffer(size.area() * bytes_per_pixel(format))});
    if (texture != 0) {
        gl::read_texture(texture, {format, size, shot.pixels.buffer.get()});
    } else {
        read_back_buffer(shot.pixels, size);
    }
    shot.copied = gl::make_fence();
    shot.save = [=, host = shot.pixels.host] {
        Image image = Image::zeroed(size, format);
        std::memcpy(image.pixels.data(), host, image.pixels.size());
        return media::save_screenshot(std::move(image), target, transparent);
    };
}

std::optional<Path> Screenshots::poll() {
    if (shots_.empty()) return std::nullopt;
    Shot& shot = shots_.front();
    if (!shot.saving.valid()) {
        if (glClientWaitSync(shot.copied.get(), 0, 0) != GL_TIMEOUT_EXPIRED)
            shot.saving = std::async(std::launch::async, shot.save);
        return std::nullopt;
    }
    if (shot.saving.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
        return std::nullopt;
    std::future<Path> saved = std::move(shot.saving);
    shots_.pop_front();
    return saved.get();
}

}  // namespace baton::ui
