// The gl back end: its devices, and its one route, on which nothing is handed over.
#include "core/error.hpp"
#include "device/backends.hpp"
#include "device/glsl/device.hpp"

namespace baton::backends {
namespace glsl {
namespace {

using compute::Memory;

class NoRoute : public interop::Route {
public:
    explicit NoRoute(const interop::RouteSetup& setup)
        : device_(static_cast<Device&>(setup.device)), slots_(setup.slots) {
        for (Slot& slot : slots_) {
            for (const interop::Share& share : setup.shares) {
                device_.check_size(share.buffer_bytes);
                slot.memories.push_back(
                    memory_of(share.format ? Memory::Kind::image : Memory::Kind::buffer,
                              slot.objects.emplace_back(share).name()));
            }
        }
    }

    std::span<const Memory> acquire(int slot) override {
        device_.begin_frame();
        return slots_[slot].memories;
    }
    void release(int) override { device_.end_frame(); }
    void await(int) override {}

    [[nodiscard]] const interop::GlObject& object(int slot, std::size_t share) const override {
        return slots_[slot].objects[share];
    }
    [[nodiscard]] std::optional<Memory> borrow(GLuint texture) const override {
        return memory_of(Memory::Kind::image, texture);
    }

private:
    struct Slot {
        std::vector<interop::GlObject> objects;
        std::vector<Memory> memories;
    };
    Device& device_;
    std::vector<Slot> slots_;
};

class Backend : public interop::Backend {
public:
    [[nodiscard]] std::string_view name() const override { return "gl"; }
    [[nodiscard]] std::span<const interop::RouteSpec> routes() const override { return routes_; }

    /// The caller's context, or without one each device that a context can be made on.
    std::vector<compute::DeviceInfo> devices(const gl::ContextInfo* gl) override {
        std::vector<compute::DeviceInfo> infos;
        if (gl != nullptr) {
            infos.emplace_back(describe()).runs_gl = true;
            return infos;
        }
        sources_.clear();
        for (const gl::ContextSource& source : gl::context_sources()) {
            if (source.is_default && !infos.empty()) break;
            const auto thread = gl::ContextThread::open(source);
            if (!thread) continue;
            thread->run([&] { infos.push_back(describe()); });
            sources_.push_back(source);
            // It came first, so the caller uses GLX, and EGL is left alone.
            if (source.is_default) break;
        }
        if (infos.empty())
            unavailable(
                "neither EGL nor GLX gives an OpenGL 4.5 context; install your GPU's driver, or "
                "libegl-mesa0 "
                "and libgl1-mesa-dri");
        return infos;
    }

    std::unique_ptr<compute::Device> open(int index, const gl::ContextInfo* gl) override {
        if (gl != nullptr) return std::make_unique<Device>(nullptr);
        auto thread = gl::ContextThread::open(sources_.at(index));
        if (!thread) unavailable("the driver gives no more contexts");
        return std::make_unique<Device>(std::move(thread));
    }

    void check(const compute::ProgramSource& source) override {
        open(interop::by_preference(devices(nullptr))[0], nullptr)->build(source);
    }

    void try_sharing(compute::Device&, const interop::GlResource&) override {}

private:
    std::vector<gl::ContextSource> sources_;
    std::vector<interop::RouteSpec> routes_{
        {.name = "none",
         .syncs = {interop::Sync::barrier},
         .images = true,
         .zero_copy = true,
         .in_gl = true,
         .create = [](const interop::RouteSetup& setup) -> std::unique_ptr<interop::Route> {
             return std::make_unique<NoRoute>(setup);
         }}};
};

}  // namespace
}  // namespace glsl

std::shared_ptr<interop::Backend> make_gl() {
    return std::make_shared<glsl::Backend>();
}

}  // namespace baton::backends
