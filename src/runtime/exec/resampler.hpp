// Takes a layer of state to another size, on its device.
#pragma once

#include "runtime/exec/compiler.hpp"

namespace baton::runtime {

class Job;

class Resampler {
public:
    /// Tightly packed pixels in a buffer, or those in a texture's corner.
    struct Pixels {
        compute::Memory memory;
        Size size;
    };

    /// Both must outlive it.
    Resampler(effect::Library& library, Compiler& compiler)
        : library_(library), compiler_(compiler) {}

    /// Compiles a small kernel for that format and kind of memory, unless it has one. Blocks.
    Job& prepare(const DevicePtr& device, Format format, Texture texture);
    /// Queues the work, on two memories of one kind. It is bilinear, or takes the nearest pixel if
    /// the format holds ints.
    void resample(const DevicePtr& device, Format format, const Pixels& from, const Pixels& to);

private:
    effect::Library& library_;
    Compiler& compiler_;
    std::map<std::tuple<DevicePtr, Format, Texture>, std::shared_ptr<Job>> jobs_;
};

}  // namespace baton::runtime
