// The map route: GL's mapped pixel buffer is registered as CUDA host memory, and kernels read and
// write it across the bus.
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
    HostRegistration registration{};
};

Item register_mapping(const Device&, const Share& share, Memory& memory) {
    Item item{share, GlObject(share), gl::MappedBuffer(share.bytes())};
    check(cudaHostRegister(item.staging.host, share.bytes(), cudaHostRegisterMapped),
          "cudaHostRegister");
    item.registration = HostRegistration(item.staging.host);
    memory = {
        Memory::Kind::pointer,
        checked<void*>("cudaHostGetDevicePointer", cudaHostGetDevicePointer, item.staging.host, 0)};
    return item;
}

class MapRoute : public SlottedRoute<Item> {
public:
    explicit MapRoute(const RouteSetup& setup)
        : SlottedRoute(setup,
                       std::bind_front(register_mapping, std::cref(Device::of(setup.device)))) {}

    std::span<const Memory> acquire(int slot) override {
        for (const Item& item : slots[slot].items) {
            if (item.share.to_device) item.gl.pack(item.staging.buffer.get());
        }
        host_waits_for_gl(sync);
        return slots[slot].memories;
    }

    void release(int slot) override { slots[slot].wait.after_kernels(); }

    void await(int slot) override {
        slots[slot].wait.before_gl();
        for (const Item& item : slots[slot].items) {
            if (item.share.to_gl) item.gl.unpack(item.staging.buffer.get());
        }
    }
};

}  // namespace

RouteSpec map_route() {
    return {.name = "map", .syncs = {Sync::fence, Sync::finish}, .create = create_route<MapRoute>};
}

}  // namespace baton::backends::cuda
