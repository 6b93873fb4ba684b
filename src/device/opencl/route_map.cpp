// The map route: GL's mapped pixel buffer is an OpenCL buffer too, through CL_MEM_USE_HOST_PTR.
// A CPU works on that memory itself. A discrete GPU keeps a copy, which map and unmap bring in
// step.
#include "device/interop/slotted_route.hpp"
#include "device/opencl/device.hpp"
#include "device/opencl/routes.hpp"

namespace baton::backends::opencl {
namespace {

using namespace interop;
using compute::Memory;

struct Item {
    Share share;
    GlObject gl;
    gl::MappedBuffer staging;
    Mem wrapped{};
};

Item wrap_mapping(const Device& device, const Share& share, Memory& memory) {
    Item item{share, GlObject(share), gl::MappedBuffer(share.bytes())};
    item.wrapped =
        Mem(checked("clCreateBuffer", clCreateBuffer, device.context(),
                    access_of(share) | CL_MEM_USE_HOST_PTR, share.bytes(), item.staging.host));
    memory = {Memory::Kind::buffer, item.wrapped.get()};
    return item;
}

/// The buffers are mapped for the host, and so for GL, at all times but between acquire and
/// release.
class MapRoute : public SlottedRoute<Item> {
public:
    explicit MapRoute(const RouteSetup& setup)
        : SlottedRoute(setup, std::bind_front(wrap_mapping, std::cref(Device::of(setup.device)))),
          device_(Device::of(setup.device)) {
        for (const Slot& slot : slots) map(slot);
        device_.finish();
    }

    ~MapRoute() override {
        for (const Slot& slot : slots) unmap(slot);
        device_.settle();
    }

    std::span<const Memory> acquire(int slot) override {
        for (const Item& item : slots[slot].items) {
            if (item.share.to_device) item.gl.pack(item.staging.buffer.get());
        }
        host_waits_for_gl(sync);
        check(unmap(slots[slot]), "clEnqueueUnmapMemObject");
        return slots[slot].memories;
    }

    void release(int slot) override {
        map(slots[slot]);
        slots[slot].wait.after_kernels();
    }

    void await(int slot) override {
        slots[slot].wait.before_gl();
        for (const Item& item : slots[slot].items) {
            if (item.share.to_gl) item.gl.unpack(item.staging.buffer.get());
        }
    }

private:
    void map(const Slot& slot) const {
        for (const Item& item : slot.items) {
            checked("clEnqueueMapBuffer", clEnqueueMapBuffer, device_.queue(), item.wrapped.get(),
                    CL_FALSE, map_flags_of(item.share), 0, item.share.bytes(), 0, nullptr, nullptr);
        }
    }

    cl_int unmap(const Slot& slot) const {  // NOLINT(modernize-use-nodiscard)
        cl_int worst = CL_SUCCESS;
        for (const Item& item : slot.items) {
            worst =
                std::min(worst, clEnqueueUnmapMemObject(device_.queue(), item.wrapped.get(),
                                                        item.staging.host, 0, nullptr, nullptr));
        }
        return worst;
    }

    Device& device_;
};

}  // namespace

RouteSpec map_route() {
    return {.name = "map", .syncs = {Sync::fence, Sync::finish}, .create = create_route<MapRoute>};
}

}  // namespace baton::backends::opencl
