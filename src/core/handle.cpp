#include "core/handle.hpp"

#include <atomic>

namespace baton {
namespace {

// Process-wide on purpose: a leak is a handle that has outlived every object that could count it.
std::atomic<std::int64_t> created{0};
std::atomic<std::int64_t> live{0};

}  // namespace

void detail::count_created(bool transient) {
    ++live;
    if (!transient) ++created;
}

void detail::count_destroyed() {
    --live;
}

HandleCensus handle_census() {
    return {.created = created, .live = live};
}

}  // namespace baton
