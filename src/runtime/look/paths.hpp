// The paths in a preset, which are stored relative to its file.
#pragma once

#include <functional>

#include "baton/preset.hpp"

namespace baton::preset {

/// Version 2 adds keys and `fps`. A preset without them is written as version 1.
constexpr int version = 2;
constexpr std::array<std::string_view, 3> ease_names{"linear", "smooth", "hold"};

/// True if a step's value names a file: no number, choice or ramp does.
bool is_file_value(const std::string& key, const std::string& value);

/// Replaces each path by `change(path)`.
void change_paths(Preset& preset, const std::function<std::string(const std::string&)>& change);

/// Throws if a step names a kernel file or a plug-in that is not in the user's own effects folder.
void refuse_native_code(const Preset& preset, const std::string& origin);

}  // namespace baton::preset
