// The external route: Vulkan allocates memory and semaphores, and both GL and CUDA import them.
// Nothing is copied or mapped, and the host never waits.
#include "core/format.hpp"
#include "device/cuda/device.hpp"
#include "device/cuda/routes.hpp"
#include "device/interop/external_gl.hpp"
#include "device/interop/slotted_route.hpp"

namespace baton::backends::cuda {
namespace {

using namespace interop;
using compute::Memory;
using Semaphore = Owner<cudaExternalSemaphore_t, cudaDestroyExternalSemaphore>;

struct Item {
    Share share;
    std::unique_ptr<Exported> exported;
    GlObject gl;
    Owner<cudaExternalMemory_t, cudaDestroyExternalMemory> imported{};
    Allocation buffer{};
    Owner<cudaMipmappedArray_t, cudaFreeMipmappedArray> levels{};
    Surface surface{};
};

Item import_memory(Device& device, const Share& share, Memory& memory) {
    std::unique_ptr<Exported> exported = device.exporter().allocate(share);
    GlObject in_gl = import_into_gl(share, *exported);
    Item item{share, std::move(exported), std::move(in_gl)};

    Descriptor descriptor = item.exported->descriptor();
    cudaExternalMemoryHandleDesc from{};
    from.type = cudaExternalMemoryHandleTypeOpaqueFd;
    from.handle.fd = descriptor.get();
    from.size = item.exported->bytes();
    item.imported = decltype(item.imported)(
        checked<cudaExternalMemory_t>("cudaImportExternalMemory", cudaImportExternalMemory, &from));
    descriptor.give_away();

    if (!share.format) {
        cudaExternalMemoryBufferDesc range{};
        range.size = share.bytes();
        item.buffer = Allocation(checked<void*>("cudaExternalMemoryGetMappedBuffer",
                                                cudaExternalMemoryGetMappedBuffer,
                                                item.imported.get(), &range));
        memory = {Memory::Kind::pointer, item.buffer.get()};
        return item;
    }
    cudaExternalMemoryMipmappedArrayDesc shape{};
    shape.formatDesc = channels_of(*share.format);
    shape.extent = {static_cast<std::size_t>(share.size.width),
                    static_cast<std::size_t>(share.size.height), 0};
    // These must match the Vulkan image's usage, or the two lay it out differently.
    shape.flags = cudaArraySurfaceLoadStore | cudaArrayColorAttachment;
    shape.numLevels = 1;
    item.levels = decltype(item.levels)(checked<cudaMipmappedArray_t>(
        "cudaExternalMemoryGetMappedMipmappedArray", cudaExternalMemoryGetMappedMipmappedArray,
        item.imported.get(), &shape));
    item.surface = make_surface(checked<cudaArray_t>(
        "cudaGetMipmappedArrayLevel", cudaGetMipmappedArrayLevel, item.levels.get(), 0));
    memory = memory_of(item.surface);
    return item;
}

Semaphore import_semaphore(const Exported& exported) {
    Descriptor descriptor = exported.descriptor();
    cudaExternalSemaphoreHandleDesc from{};
    from.type = cudaExternalSemaphoreHandleTypeOpaqueFd;
    from.handle.fd = descriptor.get();
    Semaphore semaphore(checked<cudaExternalSemaphore_t>("cudaImportExternalSemaphore",
                                                         cudaImportExternalSemaphore, &from));
    descriptor.give_away();
    return semaphore;
}

class ExternalRoute : public SlottedRoute<Item> {
public:
    explicit ExternalRoute(const RouteSetup& setup)
        : SlottedRoute(setup, std::bind_front(import_memory, std::ref(Device::of(setup.device)))),
          device_(Device::of(setup.device)) {
        for (const Slot& slot : slots) {
            Signals& signals = signals_.emplace_back(Signals{GlSemaphores(device_.exporter())});
            signals.drawn = import_semaphore(*signals.gl.drawn);
            signals.computed = import_semaphore(*signals.gl.computed);
            for (const Item& item : slot.items) signals.gl.guard(item.share, item.gl);
        }
    }

    std::span<const Memory> acquire(int slot) override {
        signals_[slot].gl.signal_drawn();
        cudaExternalSemaphore_t drawn = signals_[slot].drawn.get();
        const cudaExternalSemaphoreWaitParams binary{};
        check(cudaWaitExternalSemaphoresAsync(&drawn, &binary, 1, device_.stream()),
              "cudaWaitExternalSemaphoresAsync");
        return slots[slot].memories;
    }

    void release(int slot) override {
        cudaExternalSemaphore_t computed = signals_[slot].computed.get();
        const cudaExternalSemaphoreSignalParams binary{};
        check(cudaSignalExternalSemaphoresAsync(&computed, &binary, 1, device_.stream()),
              "cudaSignalExternalSemaphoresAsync");
    }

    void await(int slot) override { signals_[slot].gl.wait_computed(); }

private:
    struct Signals {
        GlSemaphores gl;
        Semaphore drawn{};
        Semaphore computed{};
    };

    Device& device_;
    std::vector<Signals> signals_;
};

}  // namespace

RouteSpec external_route() {
    return {.name = "external",
            .syncs = {Sync::semaphore},
            .images = true,
            .zero_copy = true,
            .needs_gls_gpu = true,
            .require = [](compute::Device& device, Sync) { require_external_gl(device.info()); },
            .create = create_route<ExternalRoute>};
}

}  // namespace baton::backends::cuda
