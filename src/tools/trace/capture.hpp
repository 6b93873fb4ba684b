// What the host, GL and the compute queue did in some frames, on one clock, in milliseconds.
#pragma once

#include "device/compute/instrument.hpp"

namespace baton::trace {

using instrument::Kind;
using instrument::Lane;

struct Span {
    Lane lane = Lane::host;
    Kind kind = Kind::wait;
    std::string name{};
    std::int64_t frame = 0;
    double start = 0;
    double end = 0;
    double queued = 0;  ///< When the host had issued all of it.
    std::size_t bytes = 0;
    int depth = 0;         ///< On the host's lane, how many spans it lies within.
    bool inbound = false;  ///< The span is a copy towards the kernels.

    [[nodiscard]] double length() const { return end - start; }
    /// GL or the device is busy in it.
    [[nodiscard]] bool is_work() const {
        return lane != Lane::host && kind != Kind::wait && kind != Kind::gap;
    }
};

/// Calls of one function, one after the other.
struct Calls {
    std::int64_t frame = 0;
    std::string phase;
    std::string function;
    int count = 1;
};

/// Medians over frames.
struct Figures {
    double frame = 0;    ///< From one frame to the next.
    double latency = 0;  ///< From the start of its drawing to the end of its last work.
    double drawing = 0;  ///< With presenting.
    double copying = 0;
    double kernels = 0;
    double gaps = 0;
    double host_waits = 0;
    double bytes_copied = 0;
    double in_flight = 0;  ///< Frames that have begun and not ended, as one begins.
};

struct Capture {
    std::vector<Span> spans{};  ///< In the order in which the host began them; then those derived.
    std::vector<Calls> calls{};
    std::string queue{};     ///< "CUDA" or "OpenCL"; empty if the kernels were GL's.
    bool one_gpu = false;    ///< GL and the queue take turns on it.
    double clock_error = 0;  ///< The most by which a lane may have been set wrong.

    /// Adds the host's wait, if it `called` for GL's `work` and was held until GL got that far. A
    /// software renderer holds it so for a copy, while it draws.
    void add_wait_for(const Span& work, double called);
    /// Adds the waits of GL and the queue for each other, and the gaps in which neither works
    /// though one could.
    void derive_waits();
    /// Those that were recorded from their drawing to their delivery, in order.
    [[nodiscard]] std::vector<std::int64_t> whole_frames() const;
    [[nodiscard]] Figures figures() const;
    /// The whole frame that a timeline starts with, which leaves room for those in flight around
    /// it.
    [[nodiscard]] std::int64_t shown_frame(double in_flight) const;
    /// By how many milliseconds, in all, the frame's kinds of work differ from the medians.
    [[nodiscard]] double distance_from(const Figures& medians, std::int64_t frame) const;
    [[nodiscard]] std::string lane_name(Lane lane) const;
};

/// Chrome's trace format, with a thread for each lane.
std::string chrome_json(const Capture& capture);

}  // namespace baton::trace
