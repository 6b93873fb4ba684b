// Turns plans into programs, off the calling thread, and remembers the outcome.
#pragma once

#include <functional>
#include <future>
#include <list>
#include <variant>

#include "runtime/exec/programs.hpp"

namespace baton::runtime {

using Steps = std::vector<effect::Instance>;

struct Compiled {
    DevicePtr device;
    plan::Plan plan;
    Programs programs{};
};
/// `get()` blocks, and throws if the driver fails.
using Compilation = std::shared_future<std::shared_ptr<const Compiled>>;

/// Empty if nothing is to be kept on disk.
Path cache_folder_of(const Settings& settings);
plan::Target target_of(const compute::DeviceInfo& device);

/// A chain is left unfused if one of its kernels would have more buffers than the target can bind.
plan::Plan plan_for(plan::PixelRequest request);
plan::Plan plan_for(plan::PointRequest request);

class Compiler {
public:
    /// Planning happens here and may throw. A request that differs from an earlier one only in
    /// values gets that one's outcome, a failure too.
    Compilation compile(const DevicePtr& device, const plan::PixelRequest& request);
    Compilation compile(const DevicePtr& device, const plan::PointRequest& request);
    /// Plans in the background too, and is neither remembered nor counted.
    Compilation compile_aside(const DevicePtr& device, const plan::PixelRequest& request);

    /// Forgets the finished outcomes that use an effect which the library has dropped.
    void forget_unless(const std::function<bool(const effect::Effect&)>& is_current);
    /// Blocks until what `compile` has started is done.
    void wait() const {
        for (const Entry& entry : entries_) entry.outcome.wait();
    }

    Path folder = cache_folder();  ///< Where programs are cached; empty for nowhere.
    int builds = 0;                ///< How many programs it has started on.

private:
    [[nodiscard]] compute::CacheOptions cache() const {
        return {.folder = folder.empty() ? folder : folder / "kernels"};
    }
    /// A request without the values that kernels take at run time, which is all that decides a
    /// plan.
    using Key = std::variant<plan::PixelRequest, plan::PointRequest>;
    Compilation find_or_start(Key key, const DevicePtr& device,
                              const std::function<plan::Plan()>& make_plan);

    struct Entry {
        Key key;
        const compute::Device* device;
        Compilation outcome;
    };
    std::shared_ptr<RecentPrograms> programs_ = std::make_shared<RecentPrograms>();
    std::list<Entry> entries_;  ///< The most recently used first.
};

/// True if a new value for the parameter needs a new plan.
bool decides_plan(const effect::Binding& binding, const Schedule& schedule);

bool is_ready(const Compilation& compilation);

}  // namespace baton::runtime
