#include "runtime/hosts/memory_hosts.hpp"

#include "core/error.hpp"
#include "runtime/hosts/rows.hpp"

namespace baton::runtime {
namespace {

/// True if kernels that write the result would change bytes that they also read.
bool overlap(std::span<const std::byte> input, std::span<const std::byte> result) {
    const std::less<> before;
    return before(input.data(), result.data() + result.size()) &&
           before(result.data(), input.data() + input.size());
}

std::span<const std::byte> bytes_at(const void* pixels, Size size, const ImageDescription& format) {
    return {static_cast<const std::byte*>(pixels),
            pixels == nullptr ? 0 : byte_count(format, size)};
}

}  // namespace

template <class Borrow>
void MemoryHost::borrow_inputs(Ports& ports, const Borrow& borrow) {
    const Job& job = executor_.effects();
    ports.frame = borrow(frame_.in, frame_.size, settings_->format, "the frame");
    input_memories_.clear();
    for (const plan::Resource& input : job.plan().resources) {
        if (input.role != plan::Resource::Role::input) continue;
        const HostRows<const void> rows = inputs_.source_of(input.name).rows;
        if (rows.pixels == nullptr) bad_usage("an effect binds {}, so set that input", input.name);
        input_memories_.push_back(borrow(rows,
                                         size_of(job.plan(), input.extent, job.moment(frame_.size)),
                                         input.format, input.name));
    }
    ports.inputs = input_memories_;
}

void RamHost::acquire(Ports& ports) {
    compute::Device& device = executor_.device();
    std::size_t count = 0;
    const auto next = [&]() -> Staging& {
        return count++ < images_.size() ? images_[count - 1] : images_.emplace_back();
    };
    const auto stage = [&](Staging& image, const std::byte* pixels, std::size_t bytes,
                           bool may_wrap) {
        image.wrapped = may_wrap ? device.wrap(const_cast<std::byte*>(pixels), bytes) : nullptr;
        if (image.wrapped || image.room >= bytes) return image.memory();
        // The image is taken to grow as the frame does, with a little to spare for rounding.
        const double growth = static_cast<double>(executor_.effects().memory().room().area()) /
                              static_cast<double>(frame_.size.area());
        const auto room =
            growth == 1 ? bytes
                        : static_cast<std::size_t>(1.02 * growth * static_cast<double>(bytes));
        image.copy = device.allocate(room);
        image.room = room;
        return image.memory();
    };
    const auto result = bytes_at(frame_.out.pixels, executor_.effects().result_size(frame_.size),
                                 settings_->out_format);
    borrow_inputs(ports, [&](HostRows<const void> rows, Size size, const ImageDescription& format,
                             std::string_view) {
        Staging& image = next();
        const std::span<const std::byte> bytes = packed(rows, size, format, false, image.packed);
        // Kernels may read a pixel after they have written its neighbour, so one buffer cannot be
        // both.
        const compute::Memory memory =
            stage(image, bytes.data(), bytes.size(), !overlap(bytes, result));
        if (!image.wrapped) device.upload(memory, bytes.data(), bytes.size());
        return memory;
    });
    if (frame_.out.pixels == nullptr) return;
    Staging& image = next();
    result_ = room_for(frame_.out, executor_.effects().result_size(frame_.size),
                       settings_->out_format, image.packed);
    ports.result = stage(image, result_.data(), result_.size(), true);
}

void RamHost::release() {
    const bool has_result = frame_.out.pixels != nullptr;
    // Reading a wrapped buffer into its own memory copies nothing, and makes that memory valid.
    if (has_result)
        executor_.device().download(result_.data(), images_.back().memory(), result_.size());
    executor_.device().finish();
    for (Staging& image : images_) image.wrapped.reset();
    if (has_result)
        unpack(result_, frame_.out, executor_.effects().result_size(frame_.size),
               settings_->out_format);
}

void CudaHost::acquire(Ports& ports) {
    const auto borrow = [&](HostRows<const void> rows, const ImageDescription& format,
                            std::string_view what) {
        const std::size_t alignment = PixelLayout(format).alignment();
        if (rows.stride != 0) bad_usage("{}: CUDA memory must be tightly packed", what);
        if (reinterpret_cast<std::uintptr_t>(rows.pixels) % alignment != 0)
            bad_usage("{} must be aligned to {} bytes", what, alignment);
        return executor_.device().borrow_cuda(rows.pixels, what);
    };
    const auto result = bytes_at(frame_.out.pixels, executor_.effects().result_size(frame_.size),
                                 settings_->out_format);
    borrow_inputs(ports, [&](HostRows<const void> rows, Size size, const ImageDescription& format,
                             std::string_view what) {
        if (overlap(bytes_at(rows.pixels, size, format), result))
            bad_usage("in CUDA's memory, the result cannot be written over {}", what);
        return borrow(rows, format, what);
    });
    if (frame_.out.pixels != nullptr)
        ports.result =
            borrow({frame_.out.pixels, frame_.out.stride}, settings_->out_format, "the result");
    executor_.device().follow_stream(frame_.stream);
}

}  // namespace baton::runtime
