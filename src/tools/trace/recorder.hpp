// Listens to the pipelines of its thread. It reads timers only once they are ready.
#pragma once

#include <deque>
#include <map>

#include "core/files.hpp"
#include "tools/trace/capture.hpp"
#include "tools/trace/clocks.hpp"

namespace baton::trace {

/// With `has_gl`, it needs the same context to be current for its whole life.
class Recorder : private instrument::Listener {
public:
    explicit Recorder(bool has_gl = true);
    ~Recorder() override { listen(false); }

    /// Only between frames.
    void listen(bool on);
    /// Takes in what has finished. True if that is all there was.
    bool poll();
    /// What has finished since the last call.
    Capture take();
    /// Waits for all recorded work, and then gives the capture.
    Capture finish();

private:
    void frame(std::int64_t number, const std::shared_ptr<compute::Device>& device) override;
    compute::Timer* open(const instrument::Work& work) override;
    void close() override;
    void call(std::string_view function) override;

    struct Pending {
        Span span;  ///< With the host's times, until it is read.
        bool closed = false;
        std::array<gl::Query, 2> stamps{};
        std::shared_ptr<DeviceClock> clock{};
        std::unique_ptr<compute::Timer> timer{};
    };
    [[nodiscard]] double drift_of(const compute::Device& device) const;

    Stopwatch host_;
    std::optional<GlClock> gl_;
    std::shared_ptr<compute::Device> device_;
    std::map<const compute::Device*, std::shared_ptr<DeviceClock>> clocks_;
    std::int64_t frame_ = 0;
    std::deque<Pending> pending_;
    std::vector<Pending*> open_;
    Capture capture_;
};

/// The presenting of the last frame that was delivered.
inline instrument::Span presenting(Lane lane, std::string_view name) {
    return instrument::Span({lane, Kind::present, name});
}

/// Gathers captures for `--trace`, up to a limit.
class TraceFile {
public:
    /// Throws at once if the file has another ending, or no folder.
    explicit TraceFile(Path path);
    [[nodiscard]] bool is_full() const { return all_.spans.size() >= most_spans; }
    void add(const Capture& capture);
    /// Gives a line for the user.
    std::string write();

private:
    static constexpr std::size_t most_spans = 200000;
    Path path_;
    Capture all_;
};

/// Has GL's functions that order or move frames tell the listener when they are called.
void tap_gl_calls();

}  // namespace baton::trace
