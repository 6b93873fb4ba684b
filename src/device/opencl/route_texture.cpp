// The texture route: kernels read and write GL's own textures and vertex buffers. Nothing is
// copied.
// The acquire, the release and their three syncs are in gl_objects.cpp.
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
    Mem shared{};
};

Item share_object(const Device& device, const Share& share, Memory& memory) {
    Item item{share, GlObject(share)};
    // OpenCL looks at the object at once, so GL must have made it by then.
    glFinish();
    item.shared =
        Mem(share.format ? checked("clCreateFromGLTexture", clCreateFromGLTexture, device.context(),
                                   access_of(share), GL_TEXTURE_2D, 0, item.gl.name())
                         : checked("clCreateFromGLBuffer", clCreateFromGLBuffer, device.context(),
                                   access_of(share), item.gl.name()));
    memory = {share.format ? Memory::Kind::image : Memory::Kind::buffer, item.shared.get()};
    return item;
}

class TextureRoute : public SlottedRoute<Item> {
public:
    explicit TextureRoute(const RouteSetup& setup)
        : SlottedRoute(setup, std::bind_front(share_object, std::cref(Device::of(setup.device)))) {
        for (const Slot& slot : slots)
            objects_.emplace_back(Device::of(setup.device), sync, slot.memories);
    }

    std::span<const Memory> acquire(int slot) override {
        objects_[slot].acquire();
        return slots[slot].memories;
    }
    void release(int slot) override { objects_[slot].release(); }
    void await(int slot) override { objects_[slot].await(); }
    [[nodiscard]] std::string detail() const override { return GlObjects::detail(sync); }

private:
    std::vector<GlObjects> objects_;
};

}  // namespace

RouteSpec texture_route() {
    return {.name = "texture",
            .syncs = {Sync::implicit, Sync::fence, Sync::finish},
            .images = true,
            .zero_copy = true,
            .needs_gls_gpu = true,
            .require = require_gl_objects,
            .create = create_route<TextureRoute>};
}

}  // namespace baton::backends::opencl
