// What a Pipeline is made of. The public class forwards to it; baton's tools also look inside.
#pragma once

#include <deque>

#include "baton/native.hpp"
#include "core/limits.hpp"
#include "core/timing.hpp"
#include "runtime/exec/fastest.hpp"
#include "runtime/exec/specialiser.hpp"
#include "runtime/graph/steps.hpp"
#include "runtime/hosts/host_frames.hpp"
#include "runtime/hosts/presenter.hpp"
#include "runtime/hosts/sources.hpp"

namespace baton::runtime {

class Engine {
public:
    /// `meanwhile` is work for the calling thread while the kernels compile on others.
    Engine(const Settings& settings, interop::Backends backends,
           const std::function<void()>& meanwhile = {});

    // These are documented in baton/pipeline.hpp.
    void configure(const Settings& settings);
    bool reload();
    Canvas begin(Size size, std::optional<FrameTime> time);
    Result end();
    void cancel() {
        phase_ = Phase::idle;
        drawing_.reset();
    }
    Result process(GLuint texture, std::optional<FrameTime> time, GLuint depth);
    std::optional<Result> drain();
    void present(GLuint framebuffer, PresentArea area);
    Result process(const MemoryFrame& frame, std::optional<FrameTime> time);
    void set_input(std::string_view name, const Source& source);
    void set_output(GLuint texture);
    void set_log(std::function<void(const std::string&)> log);
    void restart();
    void copy_state(const Engine& other, Size size);
    [[nodiscard]] Status status() const;

    /// The steps are among those of `wanted`.
    void set_value(StepPlace place, std::string_view key, std::span<const double> numbers);
    void set_text(std::span<const StepPlace> places, std::string_view key, const std::string& text);

    void set_hook(std::function<void(const NativeFrame&)> hook);
    /// Under "fastest", times the modes if the chain is new or the area has halved or doubled; with
    /// `background_build` only once, since it blocks. A frame calls it.
    void choose_fastest(Size size);

    /// Throws if a loop has run out of turns; `wait` is as in `OverrunWatch::check`. A chain's
    /// first frame is always waited for. With `background_build`, the chain before it then comes
    /// back.
    void check_loops(bool wait);

    /// Blocks until no other thread is compiling for it.
    void wait_for_builds() const {
        compiler.wait();
        specialiser_.wait();
    }

    /// Queues the chain on memory that is on the device already.
    void run(const Ports& ports, Size size, const FrameTime& time);

    const Settings& settings();
    /// Those that wait for the frame to end or for a build, or else those in effect.
    const Settings& wanted();
    /// The same, but without the values that `set_value` has changed, which take time to spell.
    [[nodiscard]] const Settings& wanted_steps() const {
        return deferred_ ? *deferred_ : building_ ? building_->settings : settings_;
    }
    /// Only a camera can say how a frame was jittered.
    [[nodiscard]] bool wants_jitter() const {
        return settings_.has_camera && effects_->plan().reads_jitter;
    }
    [[nodiscard]] const DevicePtr& device() const { return selection_.choice.device; }
    [[nodiscard]] const Job& effects() const { return *effects_; }
    [[nodiscard]] const std::vector<std::shared_ptr<Job>>& feeds() const { return feeds_; }

    effect::Library library;
    Compiler compiler;
    Modes modes;
    Cameras cameras;
    Timings timings;
    std::optional<std::string> build_error;
    bool holds_state = false;  ///< Frames are the last one again; see `Job::run`.

private:
    [[nodiscard]] Needs needs(const Settings& settings) const;
    /// Checks and plans the settings, and starts their builds.
    Recipe recipe_for(const Settings& settings);
    void adopt(const Recipe& recipe);
    /// Between frames: takes up settings that were waiting.
    void adopt_when_built();
    void fail_in_background(const Error& error);
    void announce();
    /// False if the value cannot be changed in the running jobs.
    bool set_in_jobs(StepPlace place, std::string_view key, std::span<const double> numbers);
    void follow_keys(double seconds);
    void check_output() const;
    void prepare_camera();
    void start_frame(Size size, const std::optional<FrameTime>& time);
    Result finish(Sources::Given given);
    /// Counts a frame that was handed over, and gives the one that is due.
    Result advance();
    /// Runs the chain; under GL into the frame's slot, whatever result `ports` has.
    void run_from_memory(Ports ports, Size size);
    void pass_host_memory(const MemoryFrame& frame);
    void pass_cuda_memory(const MemoryFrame& frame);
    [[nodiscard]] HostRows<const void> input_memory(const std::string& name) const;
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
    bool edited_ = false;  ///< `current_` may have values that `settings_` lacks.
    std::optional<Settings> deferred_;
    std::optional<Recipe> building_;
    std::optional<Recipe> current_;
    std::optional<Recipe> good_;  ///< The last before `current_` whose loops ended.
    bool has_run_ = false;        ///< The loops of `current_` have been seen to end.
    Modes::Selection selection_;
    std::vector<std::string> warnings_;
    std::shared_ptr<Job> effects_;
    Specialiser specialiser_;
    Resampler resampler_{library, compiler};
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
    std::function<void(const std::string&)> log_;
    std::vector<std::string> logged_;
    Sources sources_;
    GLuint output_ = 0;
    std::optional<Presenter> presenter_;
    std::vector<std::vector<std::byte>> spare_rows_;
    std::unique_ptr<Link> link_;

    // Frames are numbered from the engine's start. A frame uses the slot of its number.
    std::int64_t frame_ = 0;
    /// The next frame whose feeds are to be made. They run a full round of slots ahead, so that
    /// they can share the hand-over of an earlier frame's effects.
    std::int64_t next_feed_ = 0;
    /// Feeds that an earlier link had made for the next frames.
    std::deque<std::vector<interop::GlObject>> carried_;
    struct Flight {
        FrameTime time;
        std::optional<FrameCamera> camera;
    };
    std::deque<Flight> in_flight_;
    std::array<Sources::Read, limits::frames_in_flight> read_;  ///< By slot.
    std::vector<compute::Memory> input_memories_;
    std::vector<InputTexture> lent_inputs_;
    Result last_;
    std::vector<Geometry> geometry_;
    FrameTime time_;
    enum class Phase { idle, drawing, skipping } phase_ = Phase::idle;
    std::optional<instrument::Span> drawing_;
    Stopwatch clock_;
};

}  // namespace baton::runtime
