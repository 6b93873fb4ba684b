// The svm route: kernels take plain pointers. With system SVM that is GL's mapped pointer itself.
// Otherwise it is an SVM allocation, which the host fills from the pixel buffer and empties into
// it; a coarse-grained one must be mapped while the host does so.
#include "backends/opencl/device.hpp"
#include "backends/opencl/routes.hpp"
#include "core/error.hpp"
#include "interop/slotted_route.hpp"

namespace baton::backends::opencl {
namespace {

using namespace interop;
using compute::Memory;

struct Allocation {
    cl_context context = nullptr;
    void* pointer = nullptr;
    bool operator==(const Allocation&) const = default;
};
void free_svm(Allocation allocation) {
    clSVMFree(allocation.context, allocation.pointer);
}

struct Item {
    Share share;
    GlObject gl;
    MappedBuffer staging;
    Handle<Allocation, free_svm> svm{};
};

Item allocate_svm(const Device& device, const Share& share, Memory& memory) {
    Item item{share, GlObject(share), MappedBuffer(share.bytes())};
    memory = {Memory::Kind::pointer, item.staging.host};
    if (device.info().svm == "system") return item;
    const cl_svm_mem_flags grain =
        device.info().svm == "fine-grained" ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0;
    memory.handle = clSVMAlloc(device.context(), CL_MEM_READ_WRITE | grain, share.bytes(), 0);
    if (memory.handle == nullptr)
        driver_failure("clSVMAlloc could not allocate {} bytes", share.bytes());
    item.svm = decltype(item.svm)({device.context(), memory.handle});
    return item;
}

class SvmRoute : public SlottedRoute<Item> {
public:
    explicit SvmRoute(const RouteSetup& setup)
        : SlottedRoute(setup, std::bind_front(allocate_svm, std::cref(Device::of(setup.device)))),
          device_(Device::of(setup.device)),
          coarse_(device_.info().svm == "coarse-grained") {
        for (const Slot& slot : slots) map(slot);
        device_.finish();
    }

    std::span<const Memory> acquire(int slot) override {
        for (const Item& item : slots[slot].items) {
            if (item.share.to_device) item.gl.pack(item.staging.buffer.get());
        }
        host_waits_for_gl(sync);
        for (const Item& item : slots[slot].items) {
            if (!item.svm) continue;
            void* svm = item.svm.get().pointer;
            if (item.share.to_device) copy_frame(svm, item.staging.host, item.share.bytes());
            if (coarse_)
                check(clEnqueueSVMUnmap(device_.queue(), svm, 0, nullptr, nullptr),
                      "clEnqueueSVMUnmap");
        }
        return slots[slot].memories;
    }

    void release(int slot) override {
        map(slots[slot]);
        slots[slot].wait.after_kernels();
    }

    void await(int slot) override {
        slots[slot].wait.before_gl();
        for (const Item& item : slots[slot].items) {
            if (!item.share.to_gl) continue;
            if (item.svm) copy_frame(item.staging.host, item.svm.get().pointer, item.share.bytes());
            item.gl.unpack(item.staging.buffer.get());
        }
    }

    [[nodiscard]] std::string detail() const override { return device_.info().svm + " SVM"; }

private:
    void map(const Slot& slot) const {
        if (!coarse_) return;
        for (const Item& item : slot.items) {
            check(clEnqueueSVMMap(device_.queue(), CL_FALSE, map_flags_of(item.share),
                                  item.svm.get().pointer, item.share.bytes(), 0, nullptr, nullptr),
                  "clEnqueueSVMMap");
        }
    }

    Device& device_;
    bool coarse_;
};

std::string obstacle(compute::Device& device, Sync) {
    return device.info().svm == "none"
               ? "the device has no shared virtual memory; use the map route"
               : "";
}

}  // namespace

RouteSpec svm_route() {
    return {.name = "svm",
            .syncs = {Sync::fence, Sync::finish},
            .obstacle = obstacle,
            .create = create_route<SvmRoute>};
}

}  // namespace baton::backends::opencl
