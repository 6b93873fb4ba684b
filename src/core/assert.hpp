// Checks for baton's own bugs. They stay on in every build, and are never about a user's input.
#pragma once

#include <stdexcept>
#include <string_view>

namespace baton {

/// Not a baton::Error, so that nothing takes it for a bad file or an unavailable mode.
class Bug : public std::logic_error {
public:
    using std::logic_error::logic_error;
};

[[noreturn]] void bug(std::string_view what, const char* file = __builtin_FILE(),
                      int line = __builtin_LINE());

}  // namespace baton

#define BATON_ASSERT(condition) ((condition) ? void() : ::baton::bug(#condition))
