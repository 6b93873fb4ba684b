// The points at which a frame's work can be watched. With no listener each costs one test.
#pragma once

#include <utility>

#include "device/compute/device.hpp"

namespace baton::instrument {

enum class Lane { host, gl, device };
enum class Kind { draw, copy, acquire, launch, kernel, release, wait, present, gap };

struct Work {
    Lane lane = Lane::host;
    Kind kind = Kind::wait;
    std::string_view name{};  ///< For a copy, the memory that is further from GL's texture.
    std::size_t bytes = 0;
};

class Listener : public Pinned {
public:
    /// What follows belongs to this frame.
    virtual void frame(std::int64_t number, const std::shared_ptr<compute::Device>& device) = 0;
    /// Work nests. For a kernel, it may give a timer to launch it with.
    virtual compute::Timer* open(const Work& work) = 0;
    virtual void close() = 0;
    virtual void call(std::string_view function) = 0;
};

inline thread_local Listener* listener = nullptr;

inline void frame(std::int64_t number, const std::shared_ptr<compute::Device>& device) {
    if (listener != nullptr) listener->frame(number, device);
}
inline void call(std::string_view function) {
    if (listener != nullptr) listener->call(function);
}

/// While it lives, nothing on this thread is recorded.
class Unrecorded {
public:
    Unrecorded() = default;
    Unrecorded(const Unrecorded&) = delete;
    Unrecorded& operator=(const Unrecorded&) = delete;
    ~Unrecorded() { listener = listener_; }

private:
    Listener* listener_ = std::exchange(listener, nullptr);
};

/// The work that is queued, or done by the host, while this lives.
class Span {
public:
    explicit Span(const Work& work)
        : listener_(listener), timer_(listener_ != nullptr ? listener_->open(work) : nullptr) {}
    Span(const Span&) = delete;
    Span& operator=(const Span&) = delete;
    ~Span() {
        if (listener_ != nullptr) listener_->close();
    }

    [[nodiscard]] compute::Timer* timer() const { return timer_; }

private:
    Listener* listener_;
    compute::Timer* timer_;
};

inline Span copying(Lane lane, std::string_view memory, std::size_t bytes) {
    return Span({lane, Kind::copy, memory, bytes});
}
inline Span waiting_for(Lane other) {
    return Span({.name = other == Lane::gl ? "waits for GL" : "waits for the kernels"});
}

}  // namespace baton::instrument
