#include "runtime/exec/uploader.hpp"

namespace baton::runtime {

std::span<std::byte> Uploader::room(compute::Device& device, std::size_t bytes) {
    current_ = (current_ + 1) % ring_.size();
    Staging& staging = ring_[current_];
    if (!staging.sent) staging.sent = device.make_event();
    staging.sent->wait();
    staging.bytes.resize(bytes);
    return staging.bytes;
}

void Uploader::send(compute::Device& device, compute::Memory to) {
    const Staging& staging = ring_[current_];
    device.upload(to, staging.bytes.data(), staging.bytes.size());
    staging.sent->record();
}

}  // namespace baton::runtime
