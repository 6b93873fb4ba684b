// The host for frames in OpenGL. It lends a slot of a route for each frame, and delivers results
// as their frames leave the pipe.
#pragma once

#include "core/limits.hpp"
#include "runtime/hosts/inputs.hpp"
#include "runtime/hosts/presenter.hpp"
#include "runtime/hosts/products.hpp"

namespace baton::runtime {

/// The sizes are those of the textures for the frame and for the result.
interop::RingShape ring_shape(const Build& build, const Jobs& jobs, Size size, Size result);

class GlHost : public Host {
public:
    GlHost(Executor& executor, Inputs& inputs, const CurrentFrame& frame)
        : products(executor, frame), executor_(executor), inputs_(inputs), frame_(frame) {}

    /// A ring for these jobs, or null if the present one suits them or the size is empty.
    [[nodiscard]] std::unique_ptr<interop::SlotRing> ring_for(const Build& build, const Jobs& jobs,
                                                              Size size) const;
    /// Takes the build's formats, and any new ring. Call it once the jobs have their size. The
    /// frames in flight on an old ring are lost.
    void adopt(const Settings& settings, std::unique_ptr<interop::SlotRing> ring);

    Canvas lend();
    /// Names the caller's own textures for the next frame. Without them it is the canvas.
    Host& with(Inputs::Given given) {
        given_ = given;
        return *this;
    }
    void acquire(Ports& ports) override;
    /// Queues the producers, inside the hand-over.
    void produce() { products.make_next(*ring_, memories_); }
    /// Does nothing unless a slot is acquired.
    void release() override;
    Result deliver() override;
    /// The oldest frame that is still in flight.
    std::optional<Result> drain() {
        return in_flight_.empty() ? std::nullopt : std::optional(deliver_oldest());
    }

    void set_output(GLuint texture) {
        if (texture != 0)
            CallersTexture(texture, "the output").expect_kind(Format::rgba8, "the output");
        output_ = texture;
    }
    void present(GLuint framebuffer, PresentArea area);
    [[nodiscard]] const Result& last() const { return last_; }
    [[nodiscard]] std::string detail() const { return ring_ ? ring_->detail() : ""; }

    Products products;

private:
    Result deliver_oldest();
    /// Throws unless the caller's output can take a result of that size.
    [[nodiscard]] CallersTexture output_for(Size result) const;
    Presenter& presenter() { return presenter_ ? *presenter_ : presenter_.emplace(); }

    Executor& executor_;
    Inputs& inputs_;
    const CurrentFrame& frame_;
    ImageDescription format_;
    ImageDescription out_format_;
    Size capacity_;     ///< `Settings::max_size`.
    Size result_size_;  ///< At the size that the jobs have.
    std::unique_ptr<interop::SlotRing> ring_;
    Inputs::Given given_;
    std::span<const compute::Memory> memories_;  ///< The shares of the slot that is acquired.
    std::array<Inputs::Textures, limits::frames_in_flight> read_;  ///< By slot.
    std::vector<compute::Memory> input_memories_;
    std::vector<InputTexture> lent_inputs_;
    struct Flight {
        CurrentFrame frame;
        std::optional<FrameCamera> camera;
        Size size;
        Size result_size;
    };
    std::deque<Flight> in_flight_;
    Result last_;
    GLuint output_ = 0;
    std::optional<Presenter> presenter_;
};

}  // namespace baton::runtime
