// Screenshots that cost the frame only a queued copy: the GPU fills a pixel buffer, and another
// thread reads, encodes and writes it.
#pragma once

#include <future>
#include <list>

#include "core/files.hpp"
#include "interop/host.hpp"

namespace baton::ui {

class Screenshots {
public:
    /// `extension` is ".png" or ".exr". A texture of 0 is the window's back buffer.
    void take(GLuint texture, Format format, Size size, const std::string& extension,
              const std::string& preset);
    /// The path of one that has been saved since the last call. Throws if one has failed.
    std::optional<Path> poll();
    [[nodiscard]] bool busy() const { return !shots_.empty(); }

private:
    struct Shot {
        interop::MappedBuffer pixels;
        gl::Sync copied{};
        std::function<Path()> save{};
        std::future<Path> saving{};
    };
    std::list<Shot> shots_;
};

}  // namespace baton::ui
