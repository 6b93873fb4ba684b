// What the program says about its own options.
#pragma once

#include "baton/pipeline.hpp"
#include "tools/cli/commands.hpp"

namespace baton::cli {

/// Words a hint with the program's options.
std::string word_as_flag(const Hint& hint);

/// Warns of each of the space-separated `flags` that was given: it has no effect `when`.
void warn_unused(const Options& options, std::string_view flags, std::string_view when);
/// The same for the options that mean nothing to this preset's scene and chains.
void warn_unused(const Options& options, const Preset& preset, bool has_mesh);

}  // namespace baton::cli
