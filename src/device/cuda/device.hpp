// A stream on one CUDA device's primary context.
#pragma once

#include "device/cuda/api.hpp"
#include "device/gl/context.hpp"
#include "device/interop/exporter.hpp"

namespace baton::backends::cuda {

compute::DeviceInfo describe(int index, const gl::ContextInfo* gl);

class Device : public compute::Device {
public:
    Device(int index, const gl::ContextInfo* gl);
    ~Device() override { settle(); }

    /// Routes are only ever given their own back end's devices. Makes it the thread's current one.
    static Device& of(compute::Device& device);

    [[nodiscard]] const compute::DeviceInfo& info() const override { return info_; }
    [[nodiscard]] std::string_view language() const override { return "cuda"; }
    [[nodiscard]] std::string compiler() const override;
    std::unique_ptr<compute::Program> build(const compute::ProgramSource& source) override;
    std::unique_ptr<compute::Program> load(const std::string& binary,
                                           const compute::ProgramSource& source) override;
    std::unique_ptr<compute::Buffer> allocate(std::size_t bytes) override;
    std::unique_ptr<compute::Buffer> allocate_texture(Format format, Size size, Texture) override;
    std::unique_ptr<compute::Buffer> wrap(void*, std::size_t) override { return nullptr; }
    std::unique_ptr<Pinned> pin(void* host, std::size_t bytes) override;
    compute::Memory borrow_cuda(const void* pointer, std::string_view what) override;
    void follow_stream(void* callers) override {
        order(static_cast<cudaStream_t>(callers), stream());
    }
    void lead_stream(void* callers) override {
        order(stream(), static_cast<cudaStream_t>(callers));
    }
    void upload(compute::Memory to, const void* from, std::size_t bytes) override;
    void download(void* to, compute::Memory from, std::size_t bytes) override;
    void copy(compute::Memory to, compute::Memory from, std::size_t bytes) override;
    void zero(compute::Memory memory, std::size_t bytes) override;
    void launch(const compute::Launch& launch) override;
    void launch_native(const compute::NativeLaunch& launch) override;
    void call_native(const std::string& name, const std::function<void()>& code) override;
    std::unique_ptr<compute::Event> make_event() override;
    std::unique_ptr<compute::Timer> make_timer() override;
    void finish() override;
    [[nodiscard]] void* native_context() const override { return nullptr; }
    [[nodiscard]] void* native_queue() const override { return stream(); }

    void make_current() const;
    /// Also makes this the thread's current device, which a stream's calls need.
    [[nodiscard]] cudaStream_t stream() const;
    /// Made on first use.
    interop::Exporter& exporter();

private:
    void bind_context() const;
    void order(cudaStream_t first, cudaStream_t second);

    int index_;
    int architecture_ = 0;
    compute::DeviceInfo info_;
    std::unique_ptr<interop::Exporter> exporter_;
    Stream stream_;
    EventHandle meeting_;
};

inline compute::Memory memory_of(const Surface& surface) {
    return {compute::Memory::Kind::image, reinterpret_cast<void*>(surface.get())};
}

}  // namespace baton::backends::cuda
