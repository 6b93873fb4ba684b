// Decides which steps' cached layers a frame must write again; see `plan::Kernel::caches`.
#pragma once

#include "compiler/plan/plan.hpp"

namespace baton::runtime {

class CachedLayers {
public:
    void begin_frame(const plan::Plan& plan, const plan::Moment& now) {
        wanted_.clear();
        for (const plan::Kernel& kernel : plan.kernels) {
            if (kernel.caches < 0 || is_shut(kernel.gates, now)) continue;
            write_fields(plan, kernel, now, true, fields_);
            wanted_[kernel.caches].push_back(fields_);
        }
        // If the frame fails, a step's layers may be half written.
        std::erase_if(held_, [&](const auto& step) {
            return wanted_.contains(step.first) && wanted_[step.first] != step.second;
        });
    }
    [[nodiscard]] bool skips(const plan::Kernel& kernel) const {
        return held_.contains(kernel.caches);
    }
    void end_frame() { held_.merge(wanted_); }
    /// One of the step's ramps, LUTs or buffers has changed.
    void forget(int step) { held_.erase(step); }

private:
    /// By step, the fields of each of its kernels that write cached layers.
    using Fields = std::map<int, std::vector<std::vector<std::byte>>>;
    Fields held_;
    Fields wanted_;
    std::vector<std::byte> fields_;
};

}  // namespace baton::runtime
