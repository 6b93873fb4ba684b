#include "tools/cli/frames.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "runtime/exec/engine.hpp"
#include "tools/cli/commands.hpp"

namespace baton::cli {
namespace {

bool keeps_state(const runtime::Engine& engine) {
    return engine.effects().keeps_state() ||
           std::ranges::any_of(engine.feeds(), &runtime::Job::keeps_state);
}

}  // namespace

Frames::Frames(const Options& options, const Preset& preset, const video::Timeline* clip)
    : first(options.first_frame),
      last(options.last_frame.value_or(0)),
      options_(options),
      start_{preset.time, 1 / options.fps, preset.frame},
      clip_(clip) {
    if (clip == nullptr) return;
    if (options.frames_by_number) {
        first = clip->index_of(options.first_frame);
        last = clip->index_of(last + 1) - 1;
    } else {
        first = preset.time < clip->seconds(clip->count()) ? clip->index_at(preset.time)
                                                           : clip->count();
        last = std::min(options.last_frame ? first + last : clip->count(), clip->count() - 1);
    }
    if (last < first) {
        bad_usage("{} has none of those frames; it has {} to {}, in {:.3g} s", preset.scene,
                  clip->number(0), clip->number(clip->count() - 1), clip->seconds(clip->count()));
    }
    zero_ = clip->ticks[first];
}

FrameTime Frames::time(int frame) const {
    if (clip_ == nullptr)
        return {start_.seconds + frame / options_.fps, start_.step, start_.index + frame};
    const int later = std::max(frame, 1);
    return {clip_->seconds(frame), clip_->seconds(later) - clip_->seconds(later - 1),
            clip_->number(frame)};
}

int Frames::frame_of(const FrameTime& time) const {
    return clip_ != nullptr ? clip_->index_of(time.index) : time.index - start_.index;
}

std::int64_t Frames::tick(int frame) const {
    return clip_ != nullptr ? clip_->ticks.at(frame) - zero_ : frame - first;
}

// State depends on every frame before; with jitter, a round of it comes first, so that frame 0 is
// as smooth as the rest. Motion needs only one frame before.
int Frames::first_to_draw(const Pipeline& pipeline) const {
    if (keeps_state(pipeline.engine())) {
        const int earliest = pipeline.wants_jitter() ? -jitter_period : 0;
        return options_.warm_up ? std::max(first - *options_.warm_up, earliest) : earliest;
    }
    const plan::Plan& plan = pipeline.engine().effects().plan();
    const bool looks_back =
        plan.reads_camera || std::ranges::count(plan.inputs(), "motion", &plan::Resource::name) > 0;
    return std::max(first - (looks_back ? 1 : 0), 0);
}

video::Target Frames::movie_target(const std::string& output,
                                   const video::MovieInfo* source) const {
    video::Target target = video::target_for(output, options_.movie_wishes(), source);
    target.rate = clip_ != nullptr ? clip_->rate : video::rate_of(options_.fps);
    target.tick =
        clip_ != nullptr ? clip_->tick : video::Ratio{target.rate.under, target.rate.over};
    if (source == nullptr) return target;
    const double picture_start = static_cast<double>(zero_) * target.tick.value();
    target.part = !is_whole();
    if (!target.part) target.time_code = source->time_code;
    target.start = target.part ? picture_start : std::min(picture_start, source->start);
    target.delay = std::llround((picture_start - target.start) / target.tick.value());
    if (source->has_alpha) say("warning: baton's videos have no alpha, so this one is over black");
    if (source->has_subtitles) say("warning: the subtitles are left out");
    return target;
}

}  // namespace baton::cli
