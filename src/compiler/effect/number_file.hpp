// A buffer's numbers from a text file, as a spreadsheet, NumPy's savetxt or a JSON library saves
// it.
#pragma once

#include "compiler/effect/binding.hpp"

namespace baton::effect {

/// True if a buffer's value is the name of a file, and not its numbers.
bool names_file(std::string_view value);

/// Commas, semicolons, spaces and brackets separate numbers. '#' starts a comment, and a first line
/// of column names is passed over. An error names the file and the line.
Numbers read_number_file(const Binding& buffer, const std::string& path);

}  // namespace baton::effect
