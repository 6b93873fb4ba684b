// Turns plans into programs, off the calling thread, and remembers the outcome.
#pragma once

#include <functional>
#include <future>
#include <list>
#include <mutex>

#include "compute/kernel_cache.hpp"
#include "emit/emit.hpp"
#include "plan/plan.hpp"

namespace baton::pipeline {

using DevicePtr = std::shared_ptr<compute::Device>;
using Steps = std::vector<effect::Instance>;

struct Compiled {
    DevicePtr device;
    plan::Plan plan;
    std::shared_ptr<const compute::Program> program{};
};
/// `get()` blocks, and throws if the driver fails.
using Compilation = std::shared_future<std::shared_ptr<const Compiled>>;

/// Empty if nothing is to be kept on disk.
Path cache_folder_of(const Settings& settings);
plan::Target target_of(const compute::DeviceInfo& device);

/// A chain is left unfused if one of its kernels would have more buffers than the target can bind.
plan::Plan plan_for(plan::PixelRequest request);
plan::Plan plan_for(plan::PointRequest request);

/// `language` is a back end's name.
emit::Module spell(const plan::Plan& plan, std::string_view language);
compute::ProgramSource source_of(const plan::Plan& plan, std::string_view language);

/// The last few programs, by their text. Saving a file unchanged, or undoing an edit, then loads
/// nothing; PoCL keeps about 80 KB for good for each program that it has loaded.
class RecentPrograms {
public:
    /// Blocks. It may be called from any thread.
    std::shared_ptr<const compute::Program> get(const DevicePtr& device,
                                                const compute::ProgramSource& source,
                                                const compute::CacheOptions& cache);

private:
    struct Entry {
        DevicePtr device;
        std::string text;
        std::shared_ptr<const compute::Program> program;
    };
    std::mutex mutex_;
    std::list<Entry> entries_;  ///< The most recently used first.
};

class Compiler {
public:
    /// Planning happens here and may throw. A request that differs from an earlier one only in
    /// values gets that one's outcome, a failure too.
    Compilation compile(const DevicePtr& device, const plan::PixelRequest& request);
    Compilation compile(const DevicePtr& device, const plan::PointRequest& request);

    Path folder = cache_folder();  ///< Of the cache on disk; empty for none.
    int builds = 0;                ///< How many programs it has started on.

private:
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

}  // namespace baton::pipeline
