// Records a few frames now and then, for the timeline and the tabs that show times.
#pragma once

#include <deque>

#include "demo/ui/studio.hpp"
#include "tools/trace/recorder.hpp"

namespace baton::ui {

/// A few frames of one mode.
struct Recording {
    std::string title{};  ///< Empty if there is none yet.
    trace::Capture capture{};
    trace::Figures figures{};  ///< Medians over the recordings since the mode or chain changed.
    std::string stop{};        ///< The title of the tour's stop that it was kept from.
};

struct KernelTime {
    std::string stages;
    std::size_t bytes = 0;
    std::deque<double> samples{};

    [[nodiscard]] double milliseconds() const { return median({samples.begin(), samples.end()}); }
};

class Profiler {
public:
    /// With a `trace_file`, every frame is recorded.
    explicit Profiler(const Path& trace_file);

    /// Around each iteration of the window's loop. Unless `wanted`, nothing is recorded.
    void before_frame(bool wanted);
    void after_frame(const Studio& studio, bool drew);
    /// True while frames must be drawn for it, even of a still picture.
    [[nodiscard]] bool needs_frames() const { return frames_left_ > 0 && !is_current_; }
    [[nodiscard]] bool is_current() const { return is_current_; }
    /// How many recordings the figures of the current mode and chain are medians of.
    [[nodiscard]] std::size_t recordings() const { return is_current_ ? history_.size() : 0; }
    /// Writes the trace, if there is one, and gives a line for the user.
    std::string finish();

    Recording
        typical;  ///< The recent one that is nearest to the medians, with those as its figures.
    std::vector<KernelTime> kernels;  ///< In the order of launch.
    bool frozen = false;

private:
    void keep(trace::Capture capture, const std::string& title);

    trace::Recorder recorder_;
    std::optional<trace::TraceFile> file_;
    std::string subject_;            ///< All that makes frames comparable.
    std::deque<Recording> history_;  ///< That subject's latest, each with its own figures.
    bool is_current_ = false;        ///< `typical` is of that.
    bool is_spoilt_ = false;         ///< It changed while frames were being recorded.
    bool is_open_ = false;           ///< Recorded frames are still to be taken.
    int in_flight_ = 1;
    int frames_left_ = 0;
    Stopwatch rest_;
};

/// The mode, and what else is unusual about how frames run.
std::string title_of(const PipelineStatus& status, const Settings& settings);

}  // namespace baton::ui
