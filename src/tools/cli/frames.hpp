// Which frames a render makes, and when each one is.
#pragma once

#include "baton/pipeline.hpp"
#include "media/video/encoder.hpp"
#include "tools/cli/options.hpp"

namespace baton::cli {

/// Frames are counted from a clip's first, or from the preset's time.
class Frames {
public:
    /// `clip` may be null, and must outlive this. Throws `usage` if it has none of the frames.
    Frames(const Options& options, const Preset& preset, const video::Timeline* clip);

    [[nodiscard]] int count() const { return last - first + 1; }
    [[nodiscard]] FrameTime time(int frame) const;
    [[nodiscard]] int frame_of(const FrameTime& time) const;
    /// In the name of its file.
    [[nodiscard]] int number(int frame) const {
        return clip_ != nullptr ? clip_->number(frame) : frame;
    }
    /// In a video that `movie_target` describes. `last + 1` gives the end.
    [[nodiscard]] std::int64_t tick(int frame) const;

    /// Where to start so that the first frame is as it is in a whole run.
    [[nodiscard]] int first_to_draw(const Pipeline& pipeline) const;
    [[nodiscard]] video::Target movie_target(const std::string& output,
                                             const video::MovieInfo* source) const;

    int first = 0;
    int last = 0;

private:
    [[nodiscard]] bool is_whole() const { return clip_ != nullptr && count() == clip_->count(); }

    const Options& options_;
    FrameTime start_;
    const video::Timeline* clip_;
    std::int64_t zero_ = 0;  ///< The clip's tick at which a video starts.
};

}  // namespace baton::cli
