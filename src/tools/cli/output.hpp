// How `render` writes its frames and shows progress.
#pragma once

#include <deque>
#include <future>

#include "core/timing.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/frames.hpp"

namespace baton::cli {

/// Encodes and writes on other threads, a few frames behind. A failure is thrown by a later call.
class FrameWriter {
public:
    /// "-" is standard output, top row first.
    void write(Image image, const Path& path, const io::Target& target);
    void finish();

private:
    std::deque<std::future<void>> pending_;
};

/// Encodes on another thread, one frame behind. A failure is thrown by a later call.
class MovieWriter {
public:
    MovieWriter(video::Target target, const Frames& frames)
        : target_(std::move(target)), frames_(frames) {}

    /// Takes what `video::write_samples` makes, top row first. Gives back an earlier image to
    /// reuse.
    Image write(Image samples, int frame);
    /// After an interrupt nothing is written, and an older file stays.
    void finish();

private:
    video::Target target_;
    const Frames& frames_;
    std::optional<video::Encoder> encoder_;
    Image samples_;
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

/// For a picture file or "-". Of a video it has only the colours.
io::Target target_of(const Options& options, const std::string& output, const io::Origin& origin,
                     Format frame = Format::rgba32f);
/// Suits a chain that nobody chose to the file, and says if it tone-maps light that the file could
/// hold.
void suit_default_chain(Chain& chain, const io::Target& target, bool is_float_picture);

/// For HDR video that goes to SDR: puts a tone curve first, unless the chain has one.
void map_to_sdr(Chain& chain);
/// A keyed radius must not be baked, or each frame would compile.
bool has_keys(const Chain& chain);

/// Says which mode runs and why, and any warnings.
void announce(const Status& status);

}  // namespace baton::cli
