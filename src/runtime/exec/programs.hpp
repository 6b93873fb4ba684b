// From a plan's kernels to a device's programs.
#pragma once

#include <list>
#include <mutex>

#include "compiler/emit/emit.hpp"
#include "compiler/plan/plan.hpp"
#include "device/compute/kernel_cache.hpp"

namespace baton::runtime {

using DevicePtr = std::shared_ptr<compute::Device>;

struct Built {
    std::shared_ptr<const compute::Program> program;
    int kernel = 0;
};
/// By `Plan::program_of`. A callback has a null one.
using Programs = std::vector<Built>;

/// All the kernels as one text. `language` is a back end's name.
emit::Module print_kernels(const plan::Plan& plan, std::string_view language);
compute::ProgramSource source_of(const plan::Plan& plan, std::string_view language);
compute::ProgramSource source_of(const plan::Drawing& drawing);
/// Of a kernel file, with all its launches.
compute::ProgramSource source_of(const std::shared_ptr<const effect::Effect>& file);

/// Keeps the last few programs by their text. Saving a file unchanged, or undoing an edit, then
/// loads nothing; PoCL keeps about 80 KB for good for each program that it has loaded.
class RecentPrograms {
public:
    /// Where the device compiles side by side, each kernel is a program. Blocks. It may be called
    /// from any thread.
    Programs build(const DevicePtr& device, const plan::Plan& plan,
                   const compute::CacheOptions& cache);

private:
    std::shared_ptr<const compute::Program> get(const DevicePtr& device,
                                                const compute::ProgramSource& source,
                                                const compute::CacheOptions& cache);

    struct Entry {
        DevicePtr device;
        std::string text;
        std::shared_ptr<const compute::Program> program;
    };
    std::mutex mutex_;
    std::list<Entry> entries_;  ///< The most recently used first.
};

}  // namespace baton::runtime
