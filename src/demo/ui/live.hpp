// The live window.
#pragma once

#include <functional>

#include "baton/preset.hpp"
#include "core/files.hpp"

namespace baton::ui {

struct Start {
    Preset preset{};
    std::vector<Path> additions{};            ///< Effect and LUT files to add to its chains.
    std::vector<Path> folders{};              ///< Folders of effects, for the panel to offer.
    Settings settings{};                      ///< The mode, device, schedule and result format.
    NativeCode native = NativeCode::refused;  ///< In presets that are opened later.
    std::string context = "auto";             ///< As in gl::WindowOptions.
    bool vsync = true;
    bool tour = false;
    Path trace{};        ///< If set, every frame is recorded, and written here at the end.
    float ui_scale = 0;  ///< 0 follows the display.
    std::function<void(std::string_view)> log{};
    /// Asked a few times a second. The window then closes as it does for its user.
    std::function<bool()> must_quit = [] { return false; };
    /// Called once, with what the scene has made of the preset.
    std::function<void(const Preset&, bool has_mesh)> opened{};
};

/// Returns when the window closes. Throws only if it cannot start.
void run(const Start& start);

}  // namespace baton::ui
