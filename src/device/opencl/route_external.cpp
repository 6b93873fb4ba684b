// The external route: Vulkan allocates memory and semaphores, and both GL and OpenCL import them.
// Nothing is copied, the host never waits, and the OpenCL context needs no tie to GL.
#include "core/error.hpp"
#include "core/format.hpp"
#include "device/interop/backend.hpp"
#include "device/interop/external_gl.hpp"
#include "device/interop/slotted_route.hpp"
#include "device/opencl/device.hpp"
#include "device/opencl/routes.hpp"

namespace baton::backends::opencl {
namespace {

using namespace interop;
using compute::Memory;

struct Item {
    Share share;
    std::unique_ptr<Exported> exported;
    GlObject gl;
    Mem imported{};
};

Item import_memory(Device& device, const Share& share, Memory& memory) {
    std::unique_ptr<Exported> exported = device.exporter().allocate(share);
    GlObject in_gl = import_into_gl(share, *exported);
    Item item{share, std::move(exported), std::move(in_gl)};

    Descriptor descriptor = item.exported->descriptor();
    const std::array<cl_mem_properties, 3> from{CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR,
                                                static_cast<cl_mem_properties>(descriptor.get()),
                                                0};
    if (share.format) {
        const cl_image_format format = image_format(*share.format);
        cl_image_desc shape{};
        shape.image_type = CL_MEM_OBJECT_IMAGE2D;
        shape.image_width = share.size.width;
        shape.image_height = share.size.height;
        item.imported = Mem(checked("clCreateImageWithProperties", clCreateImageWithProperties,
                                    device.context(), from.data(), CL_MEM_READ_WRITE, &format,
                                    &shape, nullptr));
    } else {
        item.imported = Mem(checked("clCreateBufferWithProperties", clCreateBufferWithProperties,
                                    device.context(), from.data(), CL_MEM_READ_WRITE,
                                    item.exported->bytes(), nullptr));
    }
    descriptor.give_away();
    memory = {share.format ? Memory::Kind::image : Memory::Kind::buffer, item.imported.get()};
    return item;
}

/// A semaphore is released by an extension function, which its owner has to carry.
struct SemaphoreRef {
    cl_semaphore_khr semaphore = nullptr;
    clReleaseSemaphoreKHR_fn release = nullptr;
    bool operator==(const SemaphoreRef&) const = default;
};
void release_semaphore(SemaphoreRef ref) {
    ref.release(ref.semaphore);
}
using Semaphore = Handle<SemaphoreRef, release_semaphore>;

Semaphore import_semaphore(const Device& device, const Exported& exported) {
    Descriptor descriptor = exported.descriptor();
    const std::array<cl_semaphore_properties_khr, 5> from{
        CL_SEMAPHORE_TYPE_KHR, CL_SEMAPHORE_TYPE_BINARY_KHR, CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR,
        static_cast<cl_semaphore_properties_khr>(descriptor.get()), 0};
    const auto create = device.extension<clCreateSemaphoreWithPropertiesKHR_fn>(
        "clCreateSemaphoreWithPropertiesKHR");
    const auto release = device.extension<clReleaseSemaphoreKHR_fn>("clReleaseSemaphoreKHR");
    Semaphore semaphore(
        {checked("clCreateSemaphoreWithPropertiesKHR", create, device.context(), from.data()),
         release});
    descriptor.give_away();
    return semaphore;
}

struct Signals : Pinned {
    explicit Signals(Device& device)
        : gl(device.exporter()),
          drawn(import_semaphore(device, *gl.drawn)),
          computed(import_semaphore(device, *gl.computed)) {}

    GlSemaphores gl;
    Semaphore drawn;
    Semaphore computed;
    std::vector<cl_mem> objects;
    bool at_rest = true;  ///< Every signal has met its wait.
};

/// NVIDIA keeps a file descriptor open for each semaphore that has been used, even after its
/// release. So semaphores pass from one route to the next.
std::unique_ptr<Signals> take_signals(Device& device) {
    std::vector<std::unique_ptr<Pinned>>& spares = device.spare_semaphores();
    if (spares.empty()) return std::make_unique<Signals>(device);
    std::unique_ptr<Signals> signals(static_cast<Signals*>(spares.back().release()));
    spares.pop_back();
    signals->gl.guard_nothing();
    signals->objects.clear();
    return signals;
}

class ExternalRoute : public SlottedRoute<Item> {
public:
    explicit ExternalRoute(const RouteSetup& setup)
        : SlottedRoute(setup, std::bind_front(import_memory, std::ref(Device::of(setup.device)))),
          device_(Device::of(setup.device)),
          wait_(device_.extension<clEnqueueWaitSemaphoresKHR_fn>("clEnqueueWaitSemaphoresKHR")),
          signal_(
              device_.extension<clEnqueueSignalSemaphoresKHR_fn>("clEnqueueSignalSemaphoresKHR")),
          take_(device_.extension<clEnqueueAcquireExternalMemObjectsKHR_fn>(
              "clEnqueueAcquireExternalMemObjectsKHR")),
          give_(device_.extension<clEnqueueReleaseExternalMemObjectsKHR_fn>(
              "clEnqueueReleaseExternalMemObjectsKHR")) {
        for (const Slot& slot : slots) {
            Signals& signals = *signals_.emplace_back(take_signals(device_));
            for (const Item& item : slot.items) {
                signals.gl.guard(item.share, item.gl);
                signals.objects.push_back(item.imported.get());
            }
        }
    }

    ~ExternalRoute() override {
        for (std::unique_ptr<Signals>& signals : signals_) {
            if (signals->at_rest) device_.spare_semaphores().push_back(std::move(signals));
        }
    }

    std::span<const Memory> acquire(int slot) override {
        Signals& signals = *signals_[slot];
        signals.at_rest = false;
        signals.gl.signal_drawn();
        cl_semaphore_khr drawn = signals.drawn.get().semaphore;
        check(wait_(device_.queue(), 1, &drawn, nullptr, 0, nullptr, nullptr),
              "clEnqueueWaitSemaphoresKHR");
        check(take_(device_.queue(), signals.objects.size(), signals.objects.data(), 0, nullptr,
                    nullptr),
              "clEnqueueAcquireExternalMemObjectsKHR");
        return slots[slot].memories;
    }

    void release(int slot) override {
        const Signals& signals = *signals_[slot];
        check(give_(device_.queue(), signals.objects.size(), signals.objects.data(), 0, nullptr,
                    nullptr),
              "clEnqueueReleaseExternalMemObjectsKHR");
        cl_semaphore_khr computed = signals.computed.get().semaphore;
        check(signal_(device_.queue(), 1, &computed, nullptr, 0, nullptr, nullptr),
              "clEnqueueSignalSemaphoresKHR");
        // GL may wait only on a signal that has been sent to the GPU.
        check(clFlush(device_.queue()), "clFlush");
    }

    void await(int slot) override {
        signals_[slot]->gl.wait_computed();
        signals_[slot]->at_rest = true;
    }

private:
    Device& device_;
    clEnqueueWaitSemaphoresKHR_fn wait_;
    clEnqueueSignalSemaphoresKHR_fn signal_;
    clEnqueueAcquireExternalMemObjectsKHR_fn take_;
    clEnqueueReleaseExternalMemObjectsKHR_fn give_;
    std::vector<std::unique_ptr<Signals>> signals_;
};

void require_driver(compute::Device& device, Sync) {
    if (device.info().cpu) throw other_gpu_error(device.info());
    for (const char* needed :
         {"cl_khr_external_memory_opaque_fd", "cl_khr_external_semaphore_opaque_fd"}) {
        if (Device::of(device).has(needed)) continue;
        unavailable("the OpenCL driver lacks {}; update it, or use another route", needed);
    }
    if (version_of(Device::of(device).id()) < 30)
        unavailable(
            "importing memory needs OpenCL 3.0; update the driver, or use the texture route");
    require_external_gl(device.info());
}

}  // namespace

RouteSpec external_route() {
    return {.name = "external",
            .syncs = {Sync::semaphore},
            .images = true,
            .zero_copy = true,
            .needs_gls_gpu = true,
            .require = require_driver,
            .create = create_route<ExternalRoute>};
}

}  // namespace baton::backends::opencl
