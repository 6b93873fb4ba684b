// A radius that a slider can move makes a slower kernel than a fixed one. Once the radii have
// rested, this compiles for them in the background, and has the job use that until one moves.
#pragma once

#include "core/timing.hpp"
#include "runtime/exec/job.hpp"

namespace baton::runtime {

class Specialiser {
public:
    /// Call it before each run. It never waits.
    void tend(const std::shared_ptr<Job>& job, const plan::PixelRequest& planned,
              Compiler& compiler);
    void wait() const {
        if (build_.valid()) build_.wait();
    }

private:
    std::weak_ptr<Job> job_;
    std::vector<double> radii_;
    std::vector<double> seen_;  ///< Room for the next frame's.
    Size size_;
    Stopwatch rest_;
    enum class Phase { resting, building, done } phase_ = Phase::done;
    Compilation build_;
};

}  // namespace baton::runtime
