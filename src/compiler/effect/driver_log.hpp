// A compiler's log about a user's own text, as errors at the user's lines.
#pragma once

#include "compiler/lang/token.hpp"

#include <functional>
#include <optional>

namespace baton::effect {

/// `place_of` gives the file and line for a line of the text that was compiled, or nothing. Errors
/// with no place are put down to `path`.
std::string errors_in_log(std::string_view log, const std::string& path,
                          const std::function<std::optional<lang::Location>(int line)>& place_of);

}  // namespace baton::effect
