// Decides which steps' cached layers a frame must write again; see `plan::Kernel::caches`.
#pragma once

#include "compiler/plan/plan.hpp"

namespace baton::runtime {

class CachedLayers {
public:
    /// `renewed` says that a value, a size or the plan may have changed since the last frame.
    void begin_frame(const plan::Plan& plan, const plan::Moment& now, bool renewed) {
        due_.clear();
        for (int index = 0; index < std::ssize(plan.kernels); ++index) {
            const plan::Kernel& kernel = plan.kernels[index];
            if (kernel.caches < 0) continue;
            Watched& watched = watched_[index];
            if (renewed) watched.fields = {};
            if (watched.fields.update(plan, kernel, now) &&
                watched.fields.bytes() != watched.last) {
                forget(kernel.caches);
                watched.last = watched.fields.bytes();
            }
            if (!is_shut(kernel.gates, now)) due_.push_back(kernel.caches);
        }
    }
    [[nodiscard]] bool skips(const plan::Kernel& kernel) const {
        return held_.contains(kernel.caches);
    }
    /// It is not called if the frame fails, since a step's layers may then be half written.
    void end_frame() { held_.insert(due_.begin(), due_.end()); }
    /// Something that the step's layers may follow from has changed.
    void forget(int step) { held_.erase(step); }
    /// Other kernels run from now on.
    void clear() { *this = {}; }

private:
    std::set<int> held_;    ///< The steps whose layers are up to date.
    std::vector<int> due_;  ///< Those whose layers will be, after this frame.
    struct Watched {
        plan::FieldValues fields;
        std::vector<std::byte> last;
    };
    std::map<int, Watched> watched_;  ///< By kernel.
};

}  // namespace baton::runtime
