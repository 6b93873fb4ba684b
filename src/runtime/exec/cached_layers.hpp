// Decides which steps' cached layers a frame must write again; see `plan::Kernel::caches`.
#pragma once

#include <algorithm>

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
            if (renewed || std::ranges::any_of(kernel.fields, &plan::Field::changes)) {
                write_fields(plan, kernel, now, true, newest_);
                if (newest_ != fields_[index]) forget(kernel.caches);
                fields_[index].swap(newest_);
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
    std::map<int, std::vector<std::byte>> fields_;  ///< By kernel.
    std::vector<std::byte> newest_;
};

}  // namespace baton::runtime
