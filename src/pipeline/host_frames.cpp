#include "pipeline/host_frames.hpp"

namespace baton::pipeline {

void HostFrames::pass(compute::Device& device, std::span<const std::byte> in,
                      std::span<std::byte> out, const std::function<void(const Ports&)>& work) {
    // Kernels may read a pixel after they have written its neighbour, so one buffer cannot be both.
    const std::array wrapped{in.data() == out.data()
                                 ? nullptr
                                 : device.wrap(const_cast<std::byte*>(in.data()), in.size()),
                             device.wrap(out.data(), out.size())};
    std::array<compute::Memory, 2> memories;
    for (const int i : {0, 1}) {
        if (!wrapped[i] && !copies_[i])
            copies_[i] = device.allocate(i == 0 ? in.size() : out.size());
        memories[i] = (wrapped[i] ? wrapped[i] : copies_[i])->memory();
    }
    try {
        if (!wrapped[0]) device.upload(memories[0], in.data(), in.size());
        work({.frame = memories[0], .result = memories[1]});
        // Reading a wrapped buffer into its own memory copies nothing, and makes that memory valid.
        device.download(out.data(), memories[1], out.size());
        device.finish();
    } catch (...) {
        device.settle();
        throw;
    }
}

}  // namespace baton::pipeline
