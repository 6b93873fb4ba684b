// Clean-up that happens even if the process exits while its owner is alive.
#pragma once

#include <cstdint>
#include <functional>

#include "core/handle.hpp"

namespace baton::interop {

namespace detail {
void clean_up(std::uint64_t number);
}

using ExitGuard = Handle<std::uint64_t, detail::clean_up>;

/// `work` runs once: when the guard is destroyed, or else at exit, the newest first. That is before
/// the exit handlers of whatever was loaded before the first call. A forked child runs none.
ExitGuard guard(std::function<void()> work);

}  // namespace baton::interop
