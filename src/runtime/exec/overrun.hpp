// Watches the word that a kernel sets when one of its loops runs out of iterations.
#pragma once

#include "device/interop/host.hpp"
#include "runtime/exec/compiler.hpp"

namespace baton::runtime {

class OverrunWatch {
public:
    explicit OverrunWatch(compute::Device& device);
    OverrunWatch(const OverrunWatch&) = delete;
    OverrunWatch& operator=(const OverrunWatch&) = delete;
    ~OverrunWatch() { device_.settle(); }

    [[nodiscard]] compute::Memory memory() const { return word_->memory(); }
    /// Until this is called, every guarded loop after an overrun ends at its first iteration.
    void reset();
    /// Throws, at the loop's line, if one has run out. With `wait` that covers all that is queued.
    /// Without, it never blocks, and a later call brings the news.
    void check(const plan::Plan& plan, bool wait);

private:
    compute::Device& device_;
    std::unique_ptr<compute::Buffer> word_;
    HostPages page_;
    std::unique_ptr<Pinned> lock_;  ///< Without it, CUDA would block on the read.
    std::unique_ptr<compute::Event> read_;
    bool reading_ = false;
};

}  // namespace baton::runtime
