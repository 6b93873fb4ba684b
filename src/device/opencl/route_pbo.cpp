// The pbo route: GL copies each texture to a pixel buffer on the GPU, and kernels use that buffer.
// Vertex buffers are shared as they are.
// The acquire, the release and their three syncs are in gl_objects.cpp.
#include "device/gl/transfer.hpp"
#include "device/interop/slotted_route.hpp"
#include "device/opencl/gl_objects.hpp"
#include "device/opencl/routes.hpp"

namespace baton::backends::opencl {
namespace {

using namespace interop;
using compute::Memory;

struct Item {
    Share share;
    GlObject gl;
    std::optional<gl::Transfer> pixels{};
    Mem shared{};
};

Item share_buffer(const Device& device, const Share& share, Memory& memory) {
    Item item{share, GlObject(share)};
    if (share.format) item.pixels.emplace(*share.format, share.size, item.gl.name());
    // OpenCL looks at the buffer at once, so GL must have made it by then.
    glFinish();
    item.shared =
        Mem(checked("clCreateFromGLBuffer", clCreateFromGLBuffer, device.context(),
                    access_of(share), item.pixels ? item.pixels->buffer() : item.gl.name()));
    memory = {Memory::Kind::buffer, item.shared.get()};
    return item;
}

class PboRoute : public SlottedRoute<Item> {
public:
    explicit PboRoute(const RouteSetup& setup)
        : SlottedRoute(setup, std::bind_front(share_buffer, std::cref(Device::of(setup.device)))) {
        for (const Slot& slot : slots)
            objects_.emplace_back(Device::of(setup.device), sync, slot.memories);
    }

    std::span<const Memory> acquire(int slot) override {
        for (const Item& item : slots[slot].items) {
            if (!item.pixels || !item.share.to_device) continue;
            const auto span = instrument::copying(instrument::Lane::gl, "GL's buffer on the GPU",
                                                  item.share.bytes());
            item.pixels->pack();
        }
        objects_[slot].acquire();
        return slots[slot].memories;
    }

    void release(int slot) override { objects_[slot].release(); }

    void await(int slot) override {
        objects_[slot].await();
        for (const Item& item : slots[slot].items) {
            if (!item.pixels || !item.share.to_gl) continue;
            const auto span = instrument::copying(instrument::Lane::gl, "GL's buffer on the GPU",
                                                  item.share.bytes());
            item.pixels->unpack();
        }
    }

    [[nodiscard]] std::string detail() const override { return GlObjects::detail(sync); }

private:
    std::vector<GlObjects> objects_;
};

}  // namespace

RouteSpec pbo_route() {
    return {.name = "pbo",
            .syncs = {Sync::implicit, Sync::fence, Sync::finish},
            .needs_gls_gpu = true,
            .require = require_gl_objects,
            .create = create_route<PboRoute>};
}

}  // namespace baton::backends::opencl
