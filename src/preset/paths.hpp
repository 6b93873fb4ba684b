// The paths in a preset, which are stored relative to its file.
#pragma once

#include <functional>

#include "baton/preset.hpp"

namespace baton::preset {

constexpr int version = 1;

/// True if a step's value names a file: no number, choice or ramp does.
bool is_file_value(const std::string& key, const std::string& value);

/// Replaces each path by `change(path)`.
void change_paths(Preset& preset, const std::function<std::string(const std::string&)>& change);

}  // namespace baton::preset
