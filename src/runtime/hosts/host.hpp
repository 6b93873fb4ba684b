// A host is where frames live: in OpenGL, in the host's memory, or in CUDA's. In each frame the
// calls come in order: `acquire`, the kernels, `release`, `deliver`.
#pragma once

#include "runtime/exec/job.hpp"

namespace baton::runtime {

class Host : public Pinned {
public:
    /// Makes the images that this host has available to the device, and enters them in `ports`. It
    /// first throws for whatever the caller has got wrong.
    virtual void acquire(Ports& ports) = 0;
    /// Follows the kernels, and passes the images back.
    virtual void release() = 0;
    /// The result that is due. It is empty if results go to the caller's memory.
    virtual Result deliver() { return {}; }
};

/// The frame that is being made.
struct CurrentFrame {
    std::int64_t number = 0;  ///< Counts the frames that the pipeline has finished.
    FrameTime time{};
};

}  // namespace baton::runtime
