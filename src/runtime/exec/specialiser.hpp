// A kernel for any radius that a slider allows needs tiles too large for shared memory. This
// compiles faster ones in the background, and has the job use the best that is ready: kernels for
// radii up to the next power of two, and, once the radii have rested, kernels for exactly those.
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
        if (build_.outcome.valid()) build_.outcome.wait();
    }
    /// True if the job runs kernels for exactly the radii that it has.
    [[nodiscard]] bool is_exact() const { return running_ && running_ == find(exact); }

private:
    /// A bound on all radii, or `exact`.
    using Bound = int;
    static constexpr Bound exact = 0;

    [[nodiscard]] std::shared_ptr<const Compiled> find(Bound bound) const;
    void collect();
    void run(Job& job, const std::shared_ptr<const Compiled>& best);

    std::weak_ptr<Job> job_;
    std::vector<double> radii_;
    std::vector<double> seen_;  ///< Room for the next frame's.
    Size size_;
    Stopwatch rest_;
    bool has_moved_ = false;
    /// Null for a build that failed.
    std::map<Bound, std::shared_ptr<const Compiled>> built_;
    std::shared_ptr<const Compiled> running_;
    struct {
        Compilation outcome;
        std::optional<Bound> bound;  ///< None once it is of no use.
    } build_;
};

}  // namespace baton::runtime
