// Notes the files that effects are read from, or were looked for in, and tells which have changed.
#pragma once

#include <map>
#include <set>
#include <utility>

#include "core/files.hpp"

namespace baton::effect {

class WatchedFiles {
public:
    /// The file need not exist. Only `take_changed` renews what is known of it, or a read between
    /// two such calls would hide a change.
    void watch(const Path& path) { stamps_.try_emplace(path, stamp_of(path)); }
    [[nodiscard]] bool is_watched(const Path& path) const { return stamps_.contains(path); }

    /// Those that were changed, made or removed since the last call.
    std::set<Path> take_changed() {
        std::set<Path> changed;
        for (auto& [path, seen] : stamps_) {
            const std::optional<FileStamp> now = stamp_of(path);
            if (std::exchange(seen, now) != now) changed.insert(path);
        }
        return changed;
    }

private:
    std::map<Path, std::optional<FileStamp>> stamps_;
};

}  // namespace baton::effect
