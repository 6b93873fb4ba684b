// Records the window's picture as a video. A frame costs only a queued copy; while the encoder is
// behind, frames are left out, and the others keep their true times.
#pragma once

#include <list>

#include "baton/video.hpp"
#include "core/timing.hpp"
#include "device/gl/objects.hpp"

namespace baton::ui {

class Recorder {
public:
    void start();
    /// Takes a part of the back buffer, if it is recording.
    void take(std::array<int, 2> corner, Size size);
    void stop() { recording_ = false; }
    /// Says where a finished video is, once. Throws, and ends the recording, if it has failed.
    std::optional<std::string> poll();
    [[nodiscard]] bool is_recording() const { return recording_; }
    [[nodiscard]] bool busy() const { return !path_.empty(); }

private:
    struct Frame {
        gl::MappedBuffer pixels;
        Size size;
        gl::Sync copied{};
        std::int64_t tick = 0;
    };
    void encode_next();

    bool recording_ = false;
    Path path_;
    Stopwatch clock_;
    std::int64_t last_tick_ = -1;
    int taken_ = 0;
    int left_out_ = 0;
    std::list<Frame> waiting_;
    std::list<Frame> encoding_;
    std::list<Frame> spare_;
    std::unique_ptr<video::Encoder> encoder_;
    std::future<void> work_;
};

}  // namespace baton::ui
