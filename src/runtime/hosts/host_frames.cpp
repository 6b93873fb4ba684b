#include "runtime/hosts/host_frames.hpp"

namespace baton::runtime {

void HostFrames::pass(compute::Device& device, std::span<const std::span<const std::byte>> in,
                      std::span<std::byte> out, const std::function<void(const Ports&)>& work) {
    copies_.resize(in.size() + 1);
    std::vector<std::unique_ptr<compute::Buffer>> wrapped;
    std::vector<compute::Memory> memories;
    const auto add = [&](std::unique_ptr<compute::Buffer> own, std::size_t bytes) {
        std::unique_ptr<compute::Buffer>& copy = copies_[memories.size()];
        if (!own && !copy) copy = device.allocate(bytes);
        memories.push_back((own ? own : copy)->memory());
        return wrapped.emplace_back(std::move(own)) != nullptr;
    };
    try {
        for (const std::span<const std::byte> bytes : in) {
            // Kernels may read a pixel after they have written its neighbour, so one buffer cannot
            // be both.
            auto own = bytes.data() == out.data()
                           ? nullptr
                           : device.wrap(const_cast<std::byte*>(bytes.data()), bytes.size());
            if (!add(std::move(own), bytes.size()))
                device.upload(memories.back(), bytes.data(), bytes.size());
        }
        if (!out.empty()) add(device.wrap(out.data(), out.size()), out.size());
        work({.frame = memories[0],
              .inputs = std::span(memories).subspan(1, in.size() - 1),
              .result = memories.back()});
        // Reading a wrapped buffer into its own memory copies nothing, and makes that memory valid.
        if (!out.empty()) device.download(out.data(), memories.back(), out.size());
        device.finish();
    } catch (...) {
        device.settle();
        throw;
    }
}

}  // namespace baton::runtime
