// The svm route: CUDA allocates pinned host memory that kernels read and write across the bus. The
// host fills it from GL's pixel buffer and empties it into one, so it works with GL on any GPU.
#include <future>

#include "backends/cuda/device.hpp"
#include "backends/cuda/routes.hpp"
#include "interop/slotted_route.hpp"

namespace baton::backends::cuda {
namespace {

using namespace interop;
using compute::Memory;

struct Item {
    Share share;
    GlObject gl;
    MappedBuffer staging;
    HostAllocation pinned{};
};

Item allocate_pinned(const Device& device, const Share& share, Memory& memory) {
    // Locking the pages takes as long as GL takes to make its buffer, so both go at once.
    std::future<HostAllocation> pinned = std::async(std::launch::async, [&] {
        device.make_current();
        return HostAllocation(
            checked<void*>("cudaHostAlloc", cudaHostAlloc, share.bytes(), cudaHostAllocMapped));
    });
    Item item{share, GlObject(share), MappedBuffer(share.bytes()), pinned.get()};
    memory = {
        Memory::Kind::pointer,
        checked<void*>("cudaHostGetDevicePointer", cudaHostGetDevicePointer, item.pinned.get(), 0)};
    return item;
}

class SvmRoute : public SlottedRoute<Item> {
public:
    explicit SvmRoute(const RouteSetup& setup)
        : SlottedRoute(setup,
                       std::bind_front(allocate_pinned, std::cref(Device::of(setup.device)))) {}

    std::span<const Memory> acquire(int slot) override {
        for (const Item& item : slots[slot].items) {
            if (item.share.to_device) item.gl.pack(item.staging.buffer.get());
        }
        host_waits_for_gl(sync);
        for (const Item& item : slots[slot].items) {
            if (item.share.to_device)
                copy_frame(item.pinned.get(), item.staging.host, item.share.bytes());
        }
        return slots[slot].memories;
    }

    void release(int slot) override { slots[slot].wait.after_kernels(); }

    void await(int slot) override {
        slots[slot].wait.before_gl();
        for (const Item& item : slots[slot].items) {
            if (!item.share.to_gl) continue;
            copy_frame(item.staging.host, item.pinned.get(), item.share.bytes());
            item.gl.unpack(item.staging.buffer.get());
        }
    }

    [[nodiscard]] std::string detail() const override { return "mapped pinned host memory"; }
};

}  // namespace

RouteSpec svm_route() {
    return {.name = "svm", .syncs = {Sync::fence, Sync::finish}, .create = create_route<SvmRoute>};
}

}  // namespace baton::backends::cuda
