// Which build runs, which waits, and which comes back if the running one has an endless loop.
#pragma once

#include <utility>

#include "runtime/exec/build.hpp"

namespace baton::runtime {

/// Settings move through it in one direction: deferred, pending, running, fallback. A fallback
/// becomes pending again when the running build fails.
class BuildState {
public:
    /// The build that frames use. There must be one.
    [[nodiscard]] Build& running() { return running_.value(); }
    [[nodiscard]] const Build& running() const { return running_.value(); }
    [[nodiscard]] bool has_started() const { return running_.has_value(); }
    /// The build that is compiling in the background, if there is one.
    [[nodiscard]] const std::optional<Build>& pending() const { return pending_; }
    /// The settings that were asked for last, whether or not they run yet.
    [[nodiscard]] const Settings& wanted() const {
        return deferred_ ? *deferred_ : (pending_ ? *pending_ : running()).settings;
    }
    [[nodiscard]] bool is_changing() const { return deferred_ || pending_; }
    /// True once the loops of the running build have been seen to end.
    [[nodiscard]] bool is_proven() const { return proven_; }

    /// Keeps settings that came while a frame was open.
    void defer(Settings settings) { deferred_ = std::move(settings); }
    std::optional<Settings> take_deferred() { return std::exchange(deferred_, {}); }
    void queue(Build build) {
        pending_ = std::move(build);
        deferred_.reset();
    }
    /// The pending build, if it has compiled.
    std::optional<Build> take_ready() {
        return pending_ && pending_->ready() ? std::exchange(pending_, {}) : std::nullopt;
    }

    /// The build runs from now on, and nothing waits.
    void start(Build build) {
        if (std::exchange(proven_, false)) fallback_ = running_;
        // A fallback undoes only a change of the chains, so the caller's frames stay as they are.
        if (fallback_ && with_chains_of(fallback_->settings, build.settings) != build.settings)
            fallback_.reset();
        running_ = std::move(build);
        pending_.reset();
        deferred_.reset();
    }
    void prove() { proven_ = true; }
    /// A loop of the running build did not end.
    void fail() {
        proven_ = false;
        if (running().settings.background_build && !pending_)
            pending_ = std::exchange(fallback_, {});
    }

private:
    static Settings with_chains_of(Settings settings, const Settings& other) {
        settings.effects = other.effects;
        settings.deformers = other.deformers;
        settings.iterations = other.iterations;
        return settings;
    }

    std::optional<Settings> deferred_;
    std::optional<Build> pending_;
    std::optional<Build> running_;
    std::optional<Build> fallback_;
    bool proven_ = false;
};

}  // namespace baton::runtime
