// Runs the producers a full round of slots ahead of the frames that draw with their products, so
// that they share the hand-over of an earlier frame's effects.
#pragma once

#include <deque>

#include "runtime/exec/executor.hpp"
#include "runtime/hosts/host.hpp"

namespace baton::runtime {

class Products {
public:
    Products(Executor& executor, const CurrentFrame& frame) : executor_(executor), frame_(frame) {}

    /// Gives the canvas this frame's products. After a start or a seek, it makes them first.
    void lend(interop::SlotRing& ring, Canvas& canvas);
    /// Inside a frame's hand-over, makes the products of the frame that will have its slot next.
    void make_next(const interop::SlotRing& ring, std::span<const compute::Memory> memories);
    /// Call it when a frame has ended.
    void advance() {
        if (!carried_.empty()) carried_.pop_front();
    }
    /// Copies out the products that wait in a ring which is about to be replaced. They cannot be
    /// made again, because the producers' state is already past them.
    void carry(interop::SlotRing& ring);
    void restart();

private:
    void run(const interop::SlotRing& ring, std::span<const compute::Memory> memories, bool timed);

    Executor& executor_;
    const CurrentFrame& frame_;
    std::int64_t next_ = 0;  ///< The next frame whose products are to be made.
    std::deque<std::vector<interop::GlObject>> carried_;
    std::vector<Geometry> geometry_;
};

}  // namespace baton::runtime
