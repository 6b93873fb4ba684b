// How `render` writes its frames and shows progress.
#pragma once

#include <deque>
#include <future>

#include "app/commands.hpp"
#include "baton/pipeline.hpp"
#include "core/timing.hpp"

namespace baton::app {

/// Encodes and writes on other threads, a few frames behind. A failure is thrown by a later call.
class FrameWriter {
public:
    /// "-" is standard output, top row first.
    void write(Image image, const Path& path, const io::Target& target);
    void finish();

private:
    std::deque<std::future<void>> pending_;
};

/// A bar on standard error, if that is a terminal and the work lasts. `total` may be 0 for unknown.
class Progress {
public:
    explicit Progress(std::size_t total) : total_(total) {}
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress() { clear(); }

    void advance();
    void clear();

private:
    std::size_t total_;
    std::size_t done_ = 0;
    Stopwatch watch_;
    double next_draw_ = 500;
    bool shown_ = false;
};

/// For a picture file, or for "-".
io::Target target_of(const Options& options, const std::string& output, const io::Origin& origin,
                     Format frame = Format::rgba32f);
/// Suits a chain that nobody chose to the file, and says if it tone-maps light that the file could
/// hold.
void suit_default_chain(Chain& chain, const io::Target& target, bool is_float_picture);

/// Says which mode runs and why, and any warnings.
void announce(const Status& status);

}  // namespace baton::app
