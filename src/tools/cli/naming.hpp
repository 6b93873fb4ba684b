// The names of the files that `render` writes.
#pragma once

#include "tools/cli/commands.hpp"

namespace baton::cli {

/// The file for one frame: the pattern's "%d" or "%04d" is its number, and "%%" is "%".
Path frame_file(const std::string& pattern, int frame);
bool has_number(const std::string& pattern);
/// What the user gave to -o, as a pattern: a name with no number means itself, and so does
/// a file or a folder that exists.
std::string pattern_of(const std::string& output);

bool is_mesh_file(const std::string& output);

/// False too for a file that cannot be read.
bool is_clip(const std::string& input);
/// Says so if the files look like the frames of one clip.
void hint_at_sequence(const std::vector<std::string>& inputs);

/// The pattern for each input. The folder is made, but only if all of them make sense.
std::vector<std::string> outputs_for(const Options& options,
                                     const std::vector<std::string>& inputs);

}  // namespace baton::cli
