// An OpenCL context and queue on one device, shared with GL where the driver can.
#pragma once

#include <mutex>

#include "device/interop/exporter.hpp"
#include "device/opencl/discovery.hpp"

namespace baton::backends::opencl {

class Device : public compute::Device {
public:
    Device(cl_device_id id, const gl::ContextInfo* gl);
    ~Device() override { settle(); }

    /// Routes are only ever given their own back end's devices.
    static Device& of(compute::Device& device) { return dynamic_cast<Device&>(device); }

    [[nodiscard]] const compute::DeviceInfo& info() const override { return info_; }
    [[nodiscard]] std::string_view language() const override { return "opencl"; }
    [[nodiscard]] std::string compiler() const override { return options_; }
    std::unique_ptr<compute::Program> build(const compute::ProgramSource& source) override;
    std::unique_ptr<compute::Program> load(const std::string& binary,
                                           const compute::ProgramSource& source) override;
    std::unique_ptr<compute::Buffer> allocate(std::size_t bytes) override;
    std::unique_ptr<compute::Buffer> allocate_texture(Format format, Size size, Texture) override;
    std::unique_ptr<compute::Buffer> wrap(void* host, std::size_t bytes) override;
    std::unique_ptr<Pinned> pin(void* host, std::size_t bytes) override;
    void upload(compute::Memory to, const void* from, std::size_t bytes) override;
    void download(void* to, compute::Memory from, std::size_t bytes) override;
    void copy(compute::Memory to, compute::Memory from, std::size_t bytes) override;
    void zero(compute::Memory memory, std::size_t bytes) override;
    void launch(const compute::Launch& launch) override;
    void launch_native(const compute::NativeLaunch& launch) override;
    void call_native(const std::string&, const std::function<void()>& code) override { code(); }
    std::unique_ptr<compute::Event> make_event() override;
    std::unique_ptr<compute::Timer> make_timer() override;
    void finish() override;
    [[nodiscard]] void* native_context() const override { return context(); }
    [[nodiscard]] void* native_queue() const override { return queue(); }

    [[nodiscard]] cl_device_id id() const { return id_; }
    [[nodiscard]] cl_context context() const { return context_.get(); }
    [[nodiscard]] cl_command_queue queue() const { return queue_.get(); }
    [[nodiscard]] bool has(std::string_view name) const { return has_extension(id_, name); }
    /// Throws if the platform lacks the function.
    template <class Function>
    Function extension(const char* name) const {
        return reinterpret_cast<Function>(extension_address(name));
    }
    /// Why the context is not shared with GL, and the fix; empty if it is.
    void require_sharing() const {
        if (why_not_shared_) throw Error(*why_not_shared_);
    }
    /// Made on first use.
    interop::Exporter& exporter();
    /// What the external route keeps for its next instance.
    std::vector<std::unique_ptr<Pinned>>& spare_semaphores() { return spare_semaphores_; }

private:
    std::unique_lock<std::mutex> turn_to_build();

    void* extension_address(const char* name) const;

    cl_device_id id_;
    compute::DeviceInfo info_;
    std::string options_;
    std::optional<Error> why_not_shared_;
    std::unique_ptr<interop::Exporter> exporter_;
    std::mutex building_;
    Context context_;
    Queue queue_;
    std::vector<std::unique_ptr<Pinned>> spare_semaphores_;
};

/// How kernels use a share.
cl_mem_flags access_of(const interop::Share& share);
/// How the host uses it, which tells the driver that an input need not be copied back.
cl_map_flags map_flags_of(const interop::Share& share);

}  // namespace baton::backends::opencl
