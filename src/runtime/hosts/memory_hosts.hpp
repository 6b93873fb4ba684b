// The hosts for frames in the caller's own memory.
#pragma once

#include "runtime/exec/executor.hpp"
#include "runtime/hosts/host.hpp"
#include "runtime/hosts/inputs.hpp"

#include <deque>

namespace baton::runtime {

class MemoryHost : public Host {
public:
    MemoryHost(const Executor& executor, const Inputs& inputs)
        : executor_(executor), inputs_(inputs) {}

    /// Names the next frame. If it has no memory for the result, another host takes that.
    Host& with(const MemoryFrame& frame, const Settings& settings) {
        frame_ = frame;
        settings_ = &settings;
        return *this;
    }

protected:
    /// Calls `borrow` for the frame and for each input that is read, and enters what it gives.
    template <class Borrow>
    void borrow_inputs(Ports& ports, const Borrow& borrow);

    const Executor& executor_;
    const Inputs& inputs_;
    MemoryFrame frame_;
    const Settings* settings_ = nullptr;
    std::vector<compute::Memory> input_memories_;
};

/// A CPU device works on the memory itself. Any other gets copies, and `release` waits for it.
class RamHost : public MemoryHost {
public:
    using MemoryHost::MemoryHost;
    void acquire(Ports& ports) override;
    void release() override;
    /// Frees the copies, which suit only one job and one capacity.
    void reset() { images_.clear(); }

private:
    struct Staging {
        std::vector<std::byte> packed;  ///< The rows without gaps, if the caller's have some.
        std::unique_ptr<compute::Buffer> wrapped;
        std::unique_ptr<compute::Buffer> copy;
        std::size_t room = 0;  ///< The bytes of `copy`.
        [[nodiscard]] compute::Memory memory() const {
            return (wrapped ? wrapped : copy)->memory();
        }
    };
    std::deque<Staging> images_;  ///< The frame, the inputs, and then the result.
    std::span<std::byte> result_;
};

/// Kernels work on the memory itself, in order on the caller's stream. Nothing waits.
class CudaHost : public MemoryHost {
public:
    using MemoryHost::MemoryHost;
    void acquire(Ports& ports) override;
    void release() override { executor_.device().lead_stream(frame_.stream); }
};

}  // namespace baton::runtime
