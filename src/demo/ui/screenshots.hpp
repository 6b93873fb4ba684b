// Screenshots that cost the frame only a queued copy: the GPU fills a pixel buffer, and another
// thread reads, encodes and writes it.
#pragma once

#include <future>
#include <list>

#include "baton/pictures.hpp"
#include "core/files.hpp"
#include "device/gl/objects.hpp"

namespace baton::ui {

/// Queues a copy, as RGBA8.
void read_back_buffer(const gl::MappedBuffer& into, Size size, std::array<int, 2> corner = {});

class Screenshots {
public:
    /// A texture of 0 is the window's back buffer. Unless `transparent`, its alpha means nothing.
    void take(GLuint texture, const ImageDescription& format, Size size,
              const media::Target& target, bool transparent);
    /// The path of one that has been saved since the last call. Throws if one has failed.
    std::optional<Path> poll();
    [[nodiscard]] bool busy() const { return !shots_.empty(); }

private:
    struct Shot {
        gl::MappedBuffer pixels;
        gl::Sync copied{};
        std::function<Path()> save{};
        std::future<Path> saving{};
    };
    std::list<Shot> shots_;
};

}  // namespace baton::ui
