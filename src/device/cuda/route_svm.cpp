// The svm route: kernels read and write pinned host memory across the bus. The host fills it from
// GL's pixel buffer and empties it into one, so it works with GL on any GPU.
#include <future>

#include "device/cuda/device.hpp"
#include "device/cuda/routes.hpp"
#include "device/interop/slotted_route.hpp"

namespace baton::backends::cuda {
namespace {

using namespace interop;
using compute::Memory;

struct Item {
    Share share;
    GlObject gl;
    gl::MappedBuffer staging;
    HostPages pinned{};
    HostRegistration registration{};
};

/// cudaHostAlloc takes several times as long as registering huge pages does.
Item allocate_pinned(const Device&, const Share& share, Memory& memory) {
    // The system clears them while GL makes its buffer.
    std::future<HostPages> pages = std::async(std::launch::async, allocate_pages, share.bytes());
    Item item{share, GlObject(share), gl::MappedBuffer(share.bytes()), pages.get()};
    check(cudaHostRegister(item.pinned.get(), share.bytes(), cudaHostRegisterMapped),
          "cudaHostRegister");
    item.registration = HostRegistration(item.pinned.get());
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
