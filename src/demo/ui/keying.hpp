// Setting keys from the panel.
#pragma once

#include "baton/preset.hpp"
#include "baton/reflection.hpp"

namespace baton::ui {

/// Adds a key, or changes the one that is at this time.
void set_key(std::vector<Key>& keys, double seconds, std::vector<double> value);

/// A row for one value, with a diamond that sets or removes a key. Once a value has keys, an edit
/// sets one too. With no time there is no diamond, and an edit removes the keys.
void edit_keyed(Step& step, const ParameterInfo& parameter, std::optional<double> time);
/// A row that keys the whole camera.
void edit_camera_keys(Preset& preset, double seconds);
/// Marks every key on the last item, which spans from 0 to `length` seconds.
void mark_keys(const Preset& preset, double length);

}  // namespace baton::ui
