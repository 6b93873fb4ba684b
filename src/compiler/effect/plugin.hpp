// Plug-ins: shared libraries that export steps.
#pragma once

#include "baton/native.hpp"

namespace baton::effect {

/// True for "FILE.so", and for "FILE.so#STEP", which picks one of several steps.
bool is_plugin(std::string_view reference);

/// Loads the library, which runs its code and stays loaded. Throws unless it has that one step.
std::shared_ptr<const NativeStep> load_plugin(const std::string& reference);

/// The path of each plug-in that ships with baton, by its effect's name.
std::map<std::string, std::string> shipped_plugins();

}  // namespace baton::effect
