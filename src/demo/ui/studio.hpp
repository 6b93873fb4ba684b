// What the window shows, and what can be done to it. It knows nothing of ImGui or GLFW.
#pragma once

#include "demo/ui/edits.hpp"
#include "demo/ui/frame_maker.hpp"
#include "demo/ui/live.hpp"

namespace baton::ui {

/// The parts, each with one job. The functions below are the actions that need several of them.
struct Studio {
    explicit Studio(const Start& start);

    NativeCode native;  ///< What the presets that the user opens may name.
    Messages messages;
    scene::LoadedPreset loaded;
    Edits edits{loaded.preset};
    std::set<std::string>
        extra_effects;  ///< Files that the panel offers beside the built-in effects.
    Playback playback{loaded};
    LivePipeline live;
    FrameMaker frames{loaded, live, playback, messages};
};

// ---- opening.cpp

/// A picture, clip, model, preset, effect or LUT; or a folder, whose effects the panel then offers.
void open_file(Studio& studio, const Path& file);
/// False if it has failed.
bool use_preset(Studio& studio, const std::string& reference,
                NativeCode native = NativeCode::refused);
void use_scene(Studio& studio, const std::string& name);
/// Everything that `baton render` needs to make the last frame again.
Preset snapshot(const Studio& studio);
/// The snapshot with the chains as they have been edited, even if those do not run yet.
Preset as_edited(const Studio& studio);

// ---- picking.cpp

/// Gives the depth at a place in the result, from 0 to 1, to each parameter with `ui=depth`.
void focus_at(Studio& studio, double u, double v);
/// Gives the mouse, in the result's pixels, to each parameter with `ui=mouse`. False if there is
/// none.
bool drag_mouse(Studio& studio, const std::array<double, 4>& mouse);

// ---- mode_choice.cpp

/// The back ends, or the routes or syncs of the one that runs.
std::vector<std::string> names_of(const LivePipeline& live, std::string Mode::* part);
/// The nearest mode that has `value` as its `part`, and is not known to fail. If there is none,
/// `reason` says why.
Mode mode_with(const LivePipeline& live, std::string Mode::* part, const std::string& value,
               std::string& reason);
/// Moves on to the next value of that part which works.
void cycle(Studio& studio, std::string Mode::* part);

}  // namespace baton::ui
