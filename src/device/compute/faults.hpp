// A GPU reports a kernel's fault later, at any call. This remembers who may have caused it.
#pragma once

#include <mutex>
#include <set>
#include <string>

#include "core/text.hpp"

namespace baton::compute {

/// The users' kernels that have been queued since the device was last seen to be idle.
class Suspects {
public:
    void add(const std::string& name) {
        const std::lock_guard lock(mutex_);
        names_.insert(name);
    }
    void clear() {
        const std::lock_guard lock(mutex_);
        names_.clear();
    }
    /// The start of an error's message; empty if there is no suspect.
    [[nodiscard]] std::string accusation() const {
        const std::lock_guard lock(mutex_);
        if (names_.empty()) return {};
        return join({names_.begin(), names_.end()}, " or ") +
               " faulted, and the GPU cannot be used again until the program restarts; ";
    }

private:
    mutable std::mutex mutex_;
    std::set<std::string> names_;
};

}  // namespace baton::compute
