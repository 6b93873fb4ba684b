// What a Pipeline is made of. The public class forwards to it; baton's tools also look inside.
#pragma once

#include <deque>

#include "baton/native.hpp"
#include "core/timing.hpp"
#include "pipeline/blit.hpp"
#include "pipeline/fastest.hpp"
#include "pipeline/host_frames.hpp"

namespace baton::pipeline {

class Engine {
public:
    Engine(const Settings& settings, interop::Backends backends);

    // These are documented in baton/pipeline.hpp.
    void configure(const Settings& settings);
    bool reload();
    Canvas begin(Size size, std::optional<FrameTime> time);
    Result end();
    Result process(GLuint texture, std::optional<FrameTime> time, GLuint depth);
    std::optional<Result> drain();
    void process(const void* in, void* out, Size size, std::optional<FrameTime> time);
    void restart();
    [[nodiscard]] Status status() const;

    void set_hook(std::function<void(const NativeFrame&)> hook);
    /// Under "fastest", times the modes if the chain is new or the area has halved or doubled; with
    /// `background_build` only once, since it blocks. A frame calls it.
    void choose_fastest(Size size);

    /// Throws if a loop has run out of turns; `wait` is as in `OverrunWatch::check`. A chain's
    /// first frame is always waited for. With `background_build`, the chain before it then comes
    /// back.
    void check_loops(bool wait);

    /// Queues the chain on memory that is on the device already.
    void run(const Ports& ports, Size size, const FrameTime& time);

    [[nodiscard]] const Settings& settings() const { return settings_; }
    /// Those that are building, or else those in effect.
    [[nodiscard]] const Settings& wanted() const {
        return building_ ? building_->settings : settings_;
    }
    [[nodiscard]] const DevicePtr& device() const { return selection_.choice.device; }
    [[nodiscard]] const Job& effects() const { return *effects_; }
    [[nodiscard]] const std::vector<std::shared_ptr<Job>>& feeds() const { return feeds_; }

    effect::Library library;
    Compiler compiler;
    Modes modes;
    Timings timings;
    std::optional<std::string> build_error;

private:
    [[nodiscard]] Needs needs(const Settings& settings) const;
    void adopt(const Recipe& recipe);
    void adopt_when_built();
    void carry_feeds();
    void resize(Size size);
    void check_idle() const;
    void restart_feeds(const Jobs& feeds);
    void replace_link(std::unique_ptr<Link> link);
    FrameTime time_or_clock(const std::optional<FrameTime>& time);
    [[nodiscard]] int slot_of(std::int64_t frame) const {
        return static_cast<int>(frame % link_->shape().slots);
    }
    void run_feeds(std::span<const compute::Memory> memories, KernelTimers* timers);
    Result deliver();

    Settings settings_;
    std::optional<Recipe> building_;
    std::optional<Recipe> current_;
    std::optional<Recipe> good_;  ///< The last before `current_` whose loops ended.
    bool has_run_ = false;        ///< The loops of `current_` have been seen to end.
    Modes::Selection selection_;
    std::vector<std::string> warnings_;
    std::shared_ptr<Job> effects_;
    Jobs feeds_;
    std::unique_ptr<KernelTimers> timers_;
    HostFrames host_frames_;
    std::function<void(const NativeFrame&)> hook_;
    struct Race {
        Verdict verdict;
        std::string subject;
        Size size;
    };
    std::optional<Race> race_;
    bool race_checked_ = false;  ///< `race_` has been compared with `current_`.
    Blitter blitter_;
    std::unique_ptr<Link> link_;

    // Frames are numbered from the engine's start. A frame uses the slot of its number.
    std::int64_t frame_ = 0;
    /// The next frame whose feeds are to be made. They run a full round of slots ahead, so that
    /// they can share the hand-over of an earlier frame's effects.
    std::int64_t next_feed_ = 0;
    /// Feeds that an earlier link had made for the next frames.
    std::deque<std::vector<interop::GlObject>> carried_;
    std::deque<FrameTime> in_flight_;
    Result last_;
    std::vector<Geometry> geometry_;
    FrameTime time_;
    enum class Phase { idle, drawing, skipping } phase_ = Phase::idle;
    Stopwatch clock_;
};

}  // namespace baton::pipeline
