#include "device/interop/exit_guard.hpp"

#include <unistd.h>

#include <cstdlib>
#include <map>
#include <mutex>

namespace baton::interop {
namespace {

struct Pending {
    const pid_t process = getpid();
    std::mutex mutex;
    std::uint64_t last = 0;
    std::map<std::uint64_t, std::function<void()>, std::greater<>> work;
};

/// It is never destroyed, since a guard may itself be static.
Pending& pending() {
    static auto* const one = new Pending;
    return *one;
}

void clean_up_all() {
    if (getpid() != pending().process) return;
    const std::lock_guard lock(pending().mutex);
    for (const auto& [number, work] : std::exchange(pending().work, {})) work();
}

}  // namespace

void detail::clean_up(std::uint64_t number) {
    if (getpid() != pending().process) return;
    const std::lock_guard lock(pending().mutex);
    if (const auto found = pending().work.extract(number)) found.mapped()();
}

ExitGuard guard(std::function<void()> work) {
    [[maybe_unused]] static const int registered = std::atexit(clean_up_all);
    const std::lock_guard lock(pending().mutex);
    pending().work[++pending().last] = std::move(work);
    return ExitGuard(pending().last);
}

}  // namespace baton::interop
