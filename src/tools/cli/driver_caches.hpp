// Keeps the drivers' own caches of compiled code from ending the program. On a full disk Mesa dies
// of SIGBUS and PoCL exits, and PoCL aborts on any damaged file in its cache.
#pragma once

#include "core/files.hpp"
#include "core/handle.hpp"

namespace baton::cli {

/// It sets environment variables, so make it before any driver or thread starts. It leaves alone
/// those that the user has set.
class DriverCaches : Pinned {
public:
    /// Says so if the cache folder has no room.
    DriverCaches();
    ~DriverCaches() override;

private:
    /// PoCL's, for this process alone. baton's cache has the same programs, with checksums.
    Path folder_;
    FileLock lock_;  ///< Tells later processes that the folder is still in use.
};

}  // namespace baton::cli
