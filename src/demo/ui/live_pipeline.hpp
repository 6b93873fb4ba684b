// Keeps the window's pipeline in step with what is edited, and with files that are saved.
#pragma once

#include "demo/scene/loaded_preset.hpp"
#include "demo/ui/messages.hpp"

namespace baton::ui {

/// True if the chains have the same effects enabled, whatever their values.
bool same_steps(const Chain& a, const Chain& b);

class LivePipeline {
public:
    LivePipeline(scene::LoadedPreset& loaded, Messages& messages, const Settings& settings);

    /// Call it after each frame has reached the screen. Throws if the settings cannot run.
    void start_compiling();
    /// Gives the pipeline whatever has been edited.
    void apply();
    /// Picks up saved files and finished builds.
    void poll();
    /// Runs another preset from now on. If it throws, the old one stays with its picture.
    void replace(scene::LoadedPreset next);
    /// Asks for a mode. A device that was chosen belongs to the back end that runs.
    void choose(const Mode& mode);
    /// The scene is shown plain, until the first kernels have compiled.
    [[nodiscard]] bool is_starting() const { return starting_; }
    /// The very first frames have only the sky, so that the window appears at once.
    [[nodiscard]] bool shows_only_the_sky() const { return starting_ && frames_shown_ < 2; }

    Settings base;  ///< The mode, device, schedule and frames in flight.
    /// Under dynamic resolution, the window's size. A scene's frames may then have any size up to
    /// that, and the chain starts by taking them to it.
    std::optional<Size> upscaled_to;
    Pipeline pipeline;
    PipelineStatus status;
    Stopwatch build_age;
    int changes = 0;  ///< Counts the changes that end the life of the last result.

private:
    /// The old mode is still running, and the panel must show that one.
    void keep_running_mode();
    void drop_stale_values_of_chains();
    [[nodiscard]] Settings settings_for(const scene::LoadedPreset& loaded) const;

    scene::LoadedPreset& loaded_;
    Messages& messages_;
    Settings sent_;
    bool starting_;
    int frames_shown_ = 0;  ///< While it is starting.
    Stopwatch since_poll_;
};

}  // namespace baton::ui
