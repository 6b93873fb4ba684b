// Takes a pipeline from one set of settings to the next, and tells the caller's log what came of
// it.
#pragma once

#include "runtime/hosts/frame_runner.hpp"

namespace baton::api {

class Configurator {
public:
    Configurator(runtime::Tools& tools, runtime::BuildState& builds, runtime::Executor& executor,
                 runtime::FrameRunner& frames)
        : tools_(tools), builds_(builds), executor_(executor), frames_(frames) {}

    /// Throws `usage` if a frame is open, or if another GL context is current.
    void check_idle() const;
    void check_context() const;
    /// The functions below are documented in baton/pipeline.hpp.
    void configure(const Settings& settings);
    bool reload();
    void set_log(std::function<void(const std::string&)> log);
    std::optional<std::string> take_error() { return std::exchange(error_, {}); }
    [[nodiscard]] PipelineStatus status() const;
    /// Between frames, takes up settings that were deferred and a build that has finished.
    void poll();

    /// What "fastest" has found.
    struct Verdict {
        Mode mode;
        std::string account;  ///< What was measured, for people.
    };
    /// Moves to that mode, and prefers it until the settings ask for another mode or device.
    void favour(Verdict verdict);
    [[nodiscard]] bool has_verdict() const { return verdict_.has_value(); }

    /// Logs what the status says that it did not say before.
    void announce();
    /// Called whenever a build has started to run.
    std::function<void()> on_start;

private:
    [[nodiscard]] bool keeps_mode(const Settings& settings) const;
    runtime::Build build_for(const Settings& settings);
    void start(runtime::Build build);
    void fail_in_background(const Error& error);

    runtime::Tools& tools_;
    runtime::BuildState& builds_;
    runtime::Executor& executor_;
    runtime::FrameRunner& frames_;
    std::optional<Verdict> verdict_;
    std::optional<std::string> error_;
    std::function<void(const std::string&)> log_;
    std::vector<std::string> logged_;
};

}  // namespace baton::api
