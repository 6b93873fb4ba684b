// Compiled programs on disk. The cache is only a shortcut: nothing that goes wrong in it is an
// error.
#pragma once

#include "core/files.hpp"
#include "device/compute/device.hpp"

namespace baton::compute {

struct CacheOptions {
    Path folder{};  ///< Empty: no cache.
    std::uintmax_t max_bytes = std::uintmax_t{256} << 20U;
};

/// Loads the program if the cache holds it whole. Otherwise builds and stores it, and drops the
/// entries that were used longest ago until the cache fits. Blocks; any thread.
std::unique_ptr<Program> build_cached(Device& device, const ProgramSource& source,
                                      const CacheOptions& options);

}  // namespace baton::compute
