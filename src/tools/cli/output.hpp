// How `render` writes its frames and shows progress.
#pragma once

#include <deque>
#include <future>

#include "core/timing.hpp"
#include "tools/cli/commands.hpp"

namespace baton::cli {

/// Writes raw frames to standard output, top row first, on another thread.
class RawSink : public FrameSink {
public:
    Image write(Image result, const SourceFrame& frame) override;
    void finish(bool) override {
        if (pending_.valid()) pending_.get();
    }

private:
    Image writing_;
    std::future<void> pending_;
};

/// A bar on standard error, if that is a terminal and the work lasts. `total` may be 0 for unknown.
class Progress {
public:
    explicit Progress(std::size_t total) : total_(total) {}
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress() { clear(); }

    /// One of the `total` turns out to be this many.
    void expect(std::size_t frames) { total_ += frames - 1; }
    void advance();
    void clear();

private:
    std::size_t total_;
    std::size_t done_ = 0;
    Stopwatch watch_;
    double next_draw_ = 500;
    bool shown_ = false;
};

class Tracing;
/// Runs the render loop with a progress bar and any trace, until it ends or is interrupted.
void run_loop(FrameSource& source, Pipeline& pipeline, FrameSink& sink, Progress& progress,
              Tracing& tracing);

/// For a picture file or "-". Of a video it has only the colours.
media::Target target_of(const Options& options, const std::string& output,
                        const media::Origin& origin, Format frame = Format::rgba32f);
/// Suits a chain that nobody chose to the file, and says if it tone-maps light that the file could
/// hold.
void suit_default_chain(Chain& chain, const media::Target& target, bool is_float_picture);

bool has_tone_curve(const Chain& chain);
/// For PQ or HLG that goes to SDR: puts a tone curve first, for a peak of so many nits.
void map_to_sdr(Chain& chain, double peak);

/// Says which mode runs and why, and any warnings.
void announce(const PipelineStatus& status);

}  // namespace baton::cli
