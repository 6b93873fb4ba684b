// The pbo route: GL copies each texture to a pixel buffer on the GPU, and kernels use that buffer.
// Vertex buffers are shared as they are.
#include "device/cuda/gl_objects.hpp"
#include "device/cuda/routes.hpp"
#include "device/gl/transfer.hpp"
#include "device/interop/slotted_route.hpp"

namespace baton::backends::cuda {
namespace {

using namespace interop;
using compute::Memory;

struct Item {
    Share share;
    GlObject gl;
    std::optional<gl::Transfer> pixels{};
    Registration registration{};
};

Item register_pixels(const Device&, const Share& share, Memory&) {
    Item item{share, GlObject(share)};
    if (share.format) item.pixels.emplace(*share.format, share.size, item.gl.name());
    item.registration =
        register_buffer(item.pixels ? item.pixels->buffer() : item.gl.name(), share);
    return item;
}

class PboRoute : public SlottedRoute<Item> {
public:
    explicit PboRoute(const RouteSetup& setup)
        : SlottedRoute(setup,
                       std::bind_front(register_pixels, std::cref(Device::of(setup.device)))) {
        for (const Slot& slot : slots) objects_.emplace_back(Device::of(setup.device), slot.items);
    }

    std::span<const Memory> acquire(int slot) override {
        for (const Item& item : slots[slot].items) {
            if (!item.pixels || !item.share.to_device) continue;
            const auto span = instrument::copying(instrument::Lane::gl, "GL's buffer on the GPU",
                                                  item.share.bytes());
            item.pixels->pack();
        }
        host_waits_for_gl(sync);
        objects_[slot].map();
        for (std::size_t i = 0; i < slots[slot].items.size(); ++i) {
            slots[slot].memories[i] = mapped_pointer(slots[slot].items[i].registration);
        }
        return slots[slot].memories;
    }

    void release(int slot) override {
        objects_[slot].unmap();
        slots[slot].wait.after_kernels();
    }

    void await(int slot) override {
        slots[slot].wait.before_gl();
        for (const Item& item : slots[slot].items) {
            if (!item.pixels || !item.share.to_gl) continue;
            const auto span = instrument::copying(instrument::Lane::gl, "GL's buffer on the GPU",
                                                  item.share.bytes());
            item.pixels->unpack();
        }
    }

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

}  // namespace baton::backends::cuda
