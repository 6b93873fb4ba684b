// The copy route, for any device: texture > mapped pixel buffer > device buffer, and back.
// Every transfer is queued, and the pixel buffers are page-locked where the API can do that.
#include "device/interop/backend.hpp"
#include "device/interop/slotted_route.hpp"

namespace baton::interop {
namespace {

struct Item {
    Share share;
    GlObject gl;
    gl::MappedBuffer staging;
    std::unique_ptr<Pinned> lock{};
    std::unique_ptr<compute::Buffer> buffer{};
};

class CopyRoute : public SlottedRoute<Item> {
public:
    explicit CopyRoute(const RouteSetup& setup)
        : SlottedRoute(setup,
                       [&](const Share& share, compute::Memory& memory) {
                           Item item{share, GlObject(share), gl::MappedBuffer(share.bytes())};
                           item.lock = setup.device.pin(item.staging.host, share.bytes());
                           item.buffer = setup.device.allocate(share.bytes());
                           memory = item.buffer->memory();
                           return item;
                       }),
          device_(setup.device) {}

    std::span<const compute::Memory> acquire(int slot) override {
        for (const Item& item : slots[slot].items) {
            if (item.share.to_device) item.gl.pack(item.staging.buffer.get());
        }
        host_waits_for_gl(sync);
        for (const Item& item : slots[slot].items) {
            if (!item.share.to_device) continue;
            const auto span = instrument::copying(instrument::Lane::device, "the device's memory",
                                                  item.share.bytes());
            device_.upload(item.buffer->memory(), item.staging.host, item.share.bytes());
        }
        return slots[slot].memories;
    }

    void release(int slot) override {
        for (const Item& item : slots[slot].items) {
            if (!item.share.to_gl) continue;
            const auto span = instrument::copying(instrument::Lane::device, "the device's memory",
                                                  item.share.bytes());
            device_.download(item.staging.host, item.buffer->memory(), item.share.bytes());
        }
        slots[slot].wait.after_kernels();
    }

    void await(int slot) override {
        slots[slot].wait.before_gl();
        for (const Item& item : slots[slot].items) {
            if (item.share.to_gl) item.gl.unpack(item.staging.buffer.get());
        }
    }

private:
    compute::Device& device_;
};

}  // namespace

RouteSpec copy_route() {
    return {
        .name = "copy", .syncs = {Sync::fence, Sync::finish}, .create = create_route<CopyRoute>};
}

}  // namespace baton::interop
