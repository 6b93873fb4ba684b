#include "runtime/hosts/products.hpp"

namespace baton::runtime {

void Products::run(const interop::SlotRing& ring, std::span<const compute::Memory> memories,
                   bool timed) {
    const auto ahead = static_cast<int>(next_++ - frame_.number);
    const auto [seconds, step, index] = frame_.time;
    executor_.run_producers(memories.subspan(ring.shape().first_product),
                            {seconds + ahead * step, step, index + (step != 0 ? ahead : 0)}, timed);
}

void Products::lend(interop::SlotRing& ring, Canvas& canvas) {
    const std::span producers = executor_.producers();
    while (!producers.empty() && next_ < frame_.number + ring.shape().slots)
        ring.hand_over(ring.slot_of(next_), [&](auto memories) { run(ring, memories, false); });
    geometry_.clear();
    for (std::size_t i = 0; i < producers.size(); ++i) {
        const Job& job = *producers[i];
        const GLuint name = (carried_.empty() ? ring.object(ring.slot_of(frame_.number),
                                                            ring.shape().first_product + i)
                                              : carried_.front()[i])
                                .name();
        if (job.plan().uses(plan::Resource::Role::vertices)) {
            geometry_.push_back(
                {name, job.size().area(), job.steps()[0].effect->points_on_gpu > 0});
        } else {
            canvas.generated = name;
        }
    }
    canvas.geometry = geometry_;
}

void Products::make_next(const interop::SlotRing& ring, std::span<const compute::Memory> memories) {
    // After a switch to fewer frames in flight, the producers are further ahead than this for a
    // while.
    if (!executor_.producers().empty() && next_ == frame_.number + ring.shape().slots)
        run(ring, memories, true);
}

void Products::carry(interop::SlotRing& ring) {
    for (std::int64_t frame = frame_.number + std::ssize(carried_); frame < next_; ++frame) {
        ring.await(ring.slot_of(frame));
        std::vector<interop::GlObject>& copies = carried_.emplace_back();
        for (std::size_t share = ring.shape().first_product; share < ring.shape().shares.size();
             ++share)
            copies.push_back(ring.object(ring.slot_of(frame), share).duplicate());
    }
}

void Products::restart() {
    for (const auto& producer : executor_.producers()) producer->memory().restart();
    carried_.clear();
    next_ = frame_.number;
}

}  // namespace baton::runtime
