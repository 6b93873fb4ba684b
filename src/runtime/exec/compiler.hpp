// Turns plans into programs, off the calling thread, and remembers the outcome.
#pragma once

#include <functional>
#include <future>
#include <list>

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

    /// Blocks until what `compile` has started is done.
    void wait() const {
        for (const Entry& entry : entries_) entry.outcome.wait();
    }

    Path folder = cache_folder();  ///< Of the cache on disk; empty for none.
    int builds = 0;                ///< How many programs it has started on.

private:
    [[nodiscard]] compute::CacheOptions cache() const {
        return {.folder = folder.empty() ? folder : folder / "kernels"};
    }
    Compilation find_or_start(std::string key, const DevicePtr& device,
                              std::span<const effect::Instance> steps,
                              const std::function<plan::Plan()>& make_plan);

    struct Entry {
        std::string key;
        std::vector<std::weak_ptr<const effect::Effect>> effects;  ///< Those that the key names.
        Compilation outcome;
    };
    std::shared_ptr<RecentPrograms> programs_ = std::make_shared<RecentPrograms>();
    std::list<Entry> entries_;  ///< The most recently used first.
};

bool is_ready(const Compilation& compilation);

}  // namespace baton::runtime
