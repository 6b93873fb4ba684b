#include <algorithm>
#include <cmath>

#include "baton/media.hpp"
#include "core/error.hpp"

namespace baton::media {

FrameRange::FrameRange(const FrameSelection& selection, const video::Clip* clip,
                       const std::string& name)
    : first(selection.first),
      last(selection.last.value_or(first)),
      selection_(selection),
      clip_(clip) {
    if (clip == nullptr) return;
    const video::Timeline& line = clip->timeline();
    if (selection.by_number) {
        first = line.index_of(selection.first);
        last = line.index_of(last + 1) - 1;
    } else {
        first = selection.seconds < line.seconds(line.count()) ? line.index_at(selection.seconds)
                                                               : line.count();
        last = std::min(selection.last ? first + last : line.count(), line.count() - 1);
    }
    if (last < first) {
        bad_usage("{} has none of those frames; it has {} to {}, in {:.3g} s", name, line.number(0),
                  line.number(line.count() - 1), line.seconds(line.count()));
    }
    zero_ = line.ticks[first];
}

SourceFrame FrameRange::frame(int index) const {
    SourceFrame frame{index,
                      {selection_.seconds + index / selection_.fps, 1 / selection_.fps,
                       selection_.number + index}};
    frame.wanted = index >= first;
    if (clip_ == nullptr) return frame;
    // The frames that warm up a jitter come before the clip's first, and show that one.
    const video::Timeline& line = clip_->timeline();
    const int shown = std::max(index, 0);
    const int later = std::max(index, 1);
    frame.time = {line.seconds(shown), line.seconds(later) - line.seconds(later - 1),
                  line.number(shown)};
    frame.field = first_field();
    frame.time.step /= pictures_per_frame();
    return frame;
}

Field FrameRange::first_field() const {
    return clip_ != nullptr && clip_->movie() != nullptr ? clip_->movie()->info().first_field
                                                         : Field::none;
}

std::optional<SourceFrame> FrameRange::after(const SourceFrame& frame) const {
    if (frame.field == Field::none || frame.field != first_field())
        return frame.index < last ? std::optional(this->frame(frame.index + 1)) : std::nullopt;
    SourceFrame second = this->frame(frame.index);
    second.field = frame.field == Field::top ? Field::bottom : Field::top;
    second.time.seconds =
        (frame.time.seconds + clip_->timeline().seconds(std::max(frame.index, 0) + 1)) / 2;
    return second;
}

std::int64_t FrameRange::tick(int index) const {
    return clip_ != nullptr ? clip_->timeline().ticks.at(index) - zero_ : index - first;
}

// State depends on every frame before; with jitter, a round of it comes first, so that frame 0 is
// as smooth as the rest. Motion needs only one frame before.
int FrameRange::first_to_draw(const Pipeline& pipeline) const {
    if (pipeline.history() != History::all_frames)
        return std::max(first - (pipeline.history() == History::last_frame ? 1 : 0), 0);
    const int earliest = pipeline.wants_jitter() ? -jitter_period : 0;
    return selection_.warm_up ? std::max(first - *selection_.warm_up, earliest) : earliest;
}

video::Target FrameRange::movie_target(const Path& output, const video::Options& options,
                                       std::optional<Origin> origin, bool is_changed) const {
    const video::MovieInfo* source =
        clip_ != nullptr && clip_->movie() != nullptr ? &clip_->movie()->info() : nullptr;
    if (!origin && clip_ != nullptr) origin = clip_->origin();
    video::Target target =
        video::target_for(output, options, {origin.value_or(Origin{}), source, is_changed});
    target.rate = clip_ != nullptr ? clip_->timeline().rate : video::rate_of(selection_.fps);
    target.tick = clip_ != nullptr ? clip_->timeline().tick
                                   : video::Ratio{target.rate.under, target.rate.over};
    if (last > first) {
        const auto length = [&](int index) {
            return static_cast<double>(tick(index + 1) - tick(index));
        };
        target.holds_last_frame = std::abs(length(last) / length(last - 1) - 1) > 0.25;
    }
    if (source == nullptr) return target;
    const double picture_start = static_cast<double>(zero_) * target.tick.value();
    if (last - first + 1 != clip_->timeline().count())
        target.length = static_cast<double>(tick(last + 1)) * target.tick.value();
    if (!target.length) target.time_code = source->time_code;
    target.start = target.length ? picture_start : std::min(picture_start, source->start);
    target.delay = std::llround((picture_start - target.start) / target.tick.value());
    return target;
}

}  // namespace baton::media
