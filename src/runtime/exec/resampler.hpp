// Takes a layer of state to another size, on its device.
#pragma once

#include "runtime/exec/compiler.hpp"

namespace baton::runtime {

class Resampler {
public:
    /// Tightly packed pixels in a buffer.
    struct Pixels {
        compute::Memory memory;
        Size size;
    };

    /// Both must outlive it.
    Resampler(effect::Library& library, Compiler& compiler)
        : library_(library), compiler_(compiler) {}

    /// Bilinearly, or from the nearest pixel if the layer holds integers. Blocks. The first call
    /// for a format compiles a small kernel.
    void resample(const DevicePtr& device, Format format, bool integers, const Pixels& from,
                  const Pixels& to) const;

private:
    effect::Library& library_;
    Compiler& compiler_;
};

}  // namespace baton::runtime
