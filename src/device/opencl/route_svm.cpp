// The svm route: kernels take plain pointers. With system SVM that is GL's mapped pointer itself.
// Otherwise it is an SVM allocation, which the host fills from the pixel buffer and empties into
// it; a coarse-grained one must be mapped while the host does so.
#include <future>

#include "core/error.hpp"
#include "device/interop/slotted_route.hpp"
#include "device/opencl/device.hpp"
#include "device/opencl/routes.hpp"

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

using Svm = Handle<Allocation, free_svm>;

struct Item {
    Share share;
    GlObject gl;
    gl::MappedBuffer staging;
    Svm svm{};  ///< None under system SVM.
};

/// Gives a coarse-grained allocation to the host.
void map(const Device& device, const Share& share, void* svm, cl_bool blocking) {
    check(clEnqueueSVMMap(device.queue(), blocking, map_flags_of(share), svm, share.bytes(), 0,
                          nullptr, nullptr),
          "clEnqueueSVMMap");
}

Svm allocate(const Device& device, const Share& share) {
    if (device.info().svm == "system") return {};
    const bool fine = device.info().svm == "fine-grained";
    void* pointer =
        clSVMAlloc(device.context(), CL_MEM_READ_WRITE | (fine ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0),
                   share.bytes(), 0);
    if (pointer == nullptr) driver_failure("clSVMAlloc could not allocate {} bytes", share.bytes());
    Svm svm({device.context(), pointer});
    if (!fine) map(device, share, pointer, CL_TRUE);
    return svm;
}

Item make_item(const Device& device, const Share& share, Memory& memory) {
    // Locking the pages takes as long as GL takes to make its buffer, so both go at once.
    std::future<Svm> svm = std::async(std::launch::async, [&] { return allocate(device, share); });
    Item item{share, GlObject(share), gl::MappedBuffer(share.bytes()), svm.get()};
    memory = {Memory::Kind::pointer, item.svm ? item.svm.get().pointer : item.staging.host};
    return item;
}

class SvmRoute : public SlottedRoute<Item> {
public:
    explicit SvmRoute(const RouteSetup& setup)
        : SlottedRoute(setup, std::bind_front(make_item, std::cref(Device::of(setup.device)))),
          device_(Device::of(setup.device)),
          coarse_(device_.info().svm == "coarse-grained") {}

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
        for (const Item& item : slots[slot].items) {
            if (coarse_) map(device_, item.share, item.svm.get().pointer, CL_FALSE);
        }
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
    Device& device_;
    bool coarse_;
};

void require_driver(compute::Device& device, Sync) {
    if (device.info().svm == "none")
        unavailable("the device has no shared virtual memory; use the map route");
}

}  // namespace

RouteSpec svm_route() {
    return {.name = "svm",
            .syncs = {Sync::fence, Sync::finish},
            .require = require_driver,
            .create = create_route<SvmRoute>};
}

}  // namespace baton::backends::opencl
