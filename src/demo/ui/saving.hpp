// Saving a preset from a window.
#pragma once

#include "baton/preset.hpp"
#include "core/files.hpp"

namespace baton::ui {

/// Writes it where a dialog has chosen, with ".toml" added if that is missing, and gives the path.
/// Over a preset, it changes only what a window can edit and what differs. `defaults` is what the
/// scene gives to a preset that says nothing.
std::string save_chosen_preset(const Preset& preset, const Preset& defaults, const Path& chosen);

}  // namespace baton::ui
