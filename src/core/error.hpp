// Throwing a baton::Error with a formatted message.
#pragma once

#include <fmt/format.h>

#include <utility>

#include "baton/error.hpp"

namespace baton {

/// One back end cannot run a chain that another may.
class Unsupported : public Error {
public:
    using Error::Error;
};

template <class... Args>
[[noreturn]] void fail(Error::Kind kind, fmt::format_string<Args...> text, Args&&... args) {
    throw Error(kind, fmt::format(text, std::forward<Args>(args)...));
}

template <class... Args>
[[noreturn]] void bad_input(fmt::format_string<Args...> text, Args&&... args) {
    fail(Error::Kind::input, text, std::forward<Args>(args)...);
}

template <class... Args>
[[noreturn]] void bad_usage(fmt::format_string<Args...> text, Args&&... args) {
    fail(Error::Kind::usage, text, std::forward<Args>(args)...);
}

template <class... Args>
[[noreturn]] void unavailable(fmt::format_string<Args...> text, Args&&... args) {
    fail(Error::Kind::unavailable, text, std::forward<Args>(args)...);
}

template <class... Args>
[[noreturn]] void driver_failure(fmt::format_string<Args...> text, Args&&... args) {
    fail(Error::Kind::driver, text, std::forward<Args>(args)...);
}

}  // namespace baton
