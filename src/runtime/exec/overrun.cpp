#include "runtime/exec/overrun.hpp"

#include <cstdlib>

#include "compiler/passes/guard.hpp"
#include "core/limits.hpp"

namespace baton::runtime {
namespace {

constexpr std::size_t page_bytes = 4096;

}  // namespace

OverrunWatch::OverrunWatch(compute::Device& device)
    : device_(device),
      word_(device.allocate(sizeof(std::uint32_t))),
      page_(std::aligned_alloc(page_bytes, page_bytes)),
      lock_(device.pin(page_.get(), page_bytes)),
      read_(device.make_event()) {
    reset();
}

void OverrunWatch::reset() {
    device_.zero(memory(), sizeof(std::uint32_t));
    reading_ = false;
}

void OverrunWatch::check(const plan::Plan& plan, bool wait) {
    const auto start_reading = [&] {
        device_.download(page_.get(), memory(), sizeof(std::uint32_t));
        read_->record();
        reading_ = true;
    };
    if (wait) {
        start_reading();
        read_->wait();
    }
    if (reading_ && !read_->ready()) return;
    const std::uint32_t overrun = reading_ ? *static_cast<const std::uint32_t*>(page_.get()) : 0;
    if (overrun != 0) {
        error_at(
            plan.guarded_loops.at(passes::loop_to_blame(overrun)),
            "this loop did not end within the limit of {}; check its condition",
            plan.target.emulated
                ? "65535 iterations that a software driver sets for all of a work-item's loops"
                : fmt::format("{} iterations for each pixel or point", limits::loop_iterations));
    }
    if (!wait) start_reading();
}

}  // namespace baton::runtime
