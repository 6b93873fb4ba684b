// The texture route: kernels read and write GL's own textures, as surfaces, and its vertex buffers.
// Nothing is copied.
#include "device/cuda/gl_objects.hpp"
#include "device/cuda/routes.hpp"
#include "device/interop/slotted_route.hpp"

namespace baton::backends::cuda {
namespace {

using namespace interop;
using compute::Memory;

struct Item {
    Share share;
    GlObject gl;
    Registration registration{};
    cudaArray_t array = nullptr;
    Surface surface{};
};

Item register_object(const Device&, const Share& share, Memory&) {
    Item item{share, GlObject(share)};
    item.registration =
        share.format
            ? Registration(checked<cudaGraphicsResource_t>(
                  "cudaGraphicsGLRegisterImage", cudaGraphicsGLRegisterImage, item.gl.name(),
                  GL_TEXTURE_2D, cudaGraphicsRegisterFlagsSurfaceLoadStore))
            : register_buffer(item.gl.name(), share);
    return item;
}

class TextureRoute : public SlottedRoute<Item> {
public:
    explicit TextureRoute(const RouteSetup& setup)
        : SlottedRoute(setup,
                       std::bind_front(register_object, std::cref(Device::of(setup.device)))),
          device_(Device::of(setup.device)) {
        for (const Slot& slot : slots) objects_.emplace_back(device_, slot.items);
    }

    std::span<const Memory> acquire(int slot) override {
        host_waits_for_gl(sync);
        objects_[slot].map();
        for (std::size_t i = 0; i < slots[slot].items.size(); ++i) {
            Item& item = slots[slot].items[i];
            slots[slot].memories[i] =
                item.share.format ? surface_of(item) : mapped_pointer(item.registration);
        }
        return slots[slot].memories;
    }

    void release(int slot) override {
        objects_[slot].unmap();
        slots[slot].wait.after_kernels();
    }

    void await(int slot) override { slots[slot].wait.before_gl(); }

private:
    /// The array may change at any map. It seldom does, so the surface is kept until then.
    Memory surface_of(Item& item) {
        auto* array = checked<cudaArray_t>("cudaGraphicsSubResourceGetMappedArray",
                                           cudaGraphicsSubResourceGetMappedArray,
                                           item.registration.get(), 0, 0);
        if (array != item.array) {
            if (item.surface) device_.finish();
            item.surface = make_surface(array);
            item.array = array;
        }
        return memory_of(item.surface);
    }

    Device& device_;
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

}  // namespace baton::backends::cuda
