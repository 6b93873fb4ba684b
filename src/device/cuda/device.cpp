#include "device/cuda/device.hpp"

#include <cstring>

#include "device/cuda/native_program.hpp"
#include "device/cuda/program.hpp"

namespace baton::backends::cuda {
namespace {

using compute::Memory;

struct Buffer : compute::Buffer {
    explicit Buffer(std::size_t bytes)
        : allocation(checked<void*>("cudaMalloc", cudaMalloc, bytes)) {}
    [[nodiscard]] Memory memory() const override {
        return {Memory::Kind::pointer, allocation.get()};
    }
    Allocation allocation;
};

struct SurfaceBuffer : compute::Buffer {
    SurfaceBuffer(Format format, Size size) {
        const cudaChannelFormatDesc texel = channels_of(format);
        array = decltype(array)(checked<cudaArray_t>("cudaMallocArray", cudaMallocArray, &texel,
                                                     size.width, size.height,
                                                     cudaArraySurfaceLoadStore));
        surface = make_surface(array.get());
    }
    [[nodiscard]] Memory memory() const override { return memory_of(surface); }
    Owner<cudaArray_t, cudaFreeArray> array;
    Surface surface;
};

struct Lock : Pinned {
    explicit Lock(void* host) : registration(host) {}
    HostRegistration registration;
};

EventHandle new_event(unsigned flags) {
    return EventHandle(
        checked<cudaEvent_t>("cudaEventCreateWithFlags", cudaEventCreateWithFlags, flags));
}

class Event : public compute::Event {
public:
    explicit Event(cudaStream_t stream) : stream_(stream) {}
    void record() override { check(cudaEventRecord(event_.get(), stream_), "cudaEventRecord"); }
    void wait() override { check(cudaEventSynchronize(event_.get()), "cudaEventSynchronize"); }
    [[nodiscard]] bool ready() const override {
        return cudaEventQuery(event_.get()) != cudaErrorNotReady;
    }

private:
    cudaStream_t stream_;
    EventHandle event_ = new_event(cudaEventDisableTiming);
};

class Timer : public compute::Timer {
public:
    explicit Timer(cudaStream_t stream) : stream_(stream) {}
    void start() override { record(start_); }
    void stop() override {
        record(end_);
        used_ = true;
    }
    [[nodiscard]] bool ready() const override {
        return used_ && cudaEventQuery(end_.get()) == cudaSuccess;
    }
    [[nodiscard]] double milliseconds() const override { return between(start_, end_); }
    [[nodiscard]] double since(const compute::Timer& earlier) const override {
        return between(dynamic_cast<const Timer&>(earlier).start_, start_);
    }

private:
    void record(const EventHandle& event) const {
        check(cudaEventRecord(event.get(), stream_), "a timer's cudaEventRecord");
    }
    static double between(const EventHandle& first, const EventHandle& second) {
        return checked<float>("cudaEventElapsedTime", cudaEventElapsedTime, first.get(),
                              second.get());
    }

    cudaStream_t stream_;
    EventHandle start_ = new_event(cudaEventDefault);
    EventHandle end_ = new_event(cudaEventDefault);
    bool used_ = false;
};

int attribute(int index, cudaDeviceAttr name) {
    return checked<int>("cudaDeviceGetAttribute", cudaDeviceGetAttribute, name, index);
}

bool serves_gl(int index) {
    unsigned count = 0;
    int device = -1;
    const bool known = cudaGLGetDevices(&count, &device, 1, cudaGLDeviceListAll) == cudaSuccess;
    cudaGetLastError();
    return known && count > 0 && device == index;
}

}  // namespace

compute::DeviceInfo describe(int index, const gl::ContextInfo* gl) {
    const auto properties =
        checked<cudaDeviceProp>("cudaGetDeviceProperties", cudaGetDeviceProperties, index);
    const int version = checked<int>("cudaDriverGetVersion", cudaDriverGetVersion);
    compute::DeviceInfo info{
        .name = properties.name,
        .driver = fmt::format("CUDA {}.{}, sm_{}{}", version / 1000, version % 1000 / 10,
                              properties.major, properties.minor),
        .doubles = true,
        .read_write_images = true,
        .compiles_side_by_side = true,
        .max_items = properties.maxThreadsPerBlock,
        .max_image_side = properties.maxSurface2D[1],
        .shared_bytes = properties.sharedMemPerBlock,
        .max_allocation = properties.totalGlobalMem,
        .svm = properties.canMapHostMemory != 0 ? "mapped pinned host memory" : "none",
        .usm = properties.pageableMemoryAccess != 0 ? "managed, system"
               : properties.managedMemory != 0      ? "managed"
                                                    : "none"};
    std::memcpy(info.uuid.data(), properties.uuid.bytes, info.uuid.size());
    if (gl != nullptr && !gl->software)
        info.runs_gl = gl->uuid != compute::Uuid{} ? gl->uuid == info.uuid : serves_gl(index);
    info.apart_from_gl = gl != nullptr && !info.runs_gl;
    return info;
}

Device::Device(int index, const gl::ContextInfo* gl)
    : index_(index),
      architecture_(10 * attribute(index, cudaDevAttrComputeCapabilityMajor) +
                    attribute(index, cudaDevAttrComputeCapabilityMinor)),
      info_(describe(index, gl)) {
    make_current();
    stream_ = Stream(checked<cudaStream_t>("cudaStreamCreateWithFlags", cudaStreamCreateWithFlags,
                                           cudaStreamNonBlocking));
}

Device& Device::of(compute::Device& device) {
    auto& own = dynamic_cast<Device&>(device);
    own.make_current();
    return own;
}

void Device::make_current() const {
    check(cudaSetDevice(index_), "cudaSetDevice");
}

cudaStream_t Device::stream() const {
    make_current();
    return stream_.get();
}

interop::Exporter& Device::exporter() {
    if (!exporter_) exporter_ = interop::make_exporter(info_.uuid);
    return *exporter_;
}

std::string Device::compiler() const {
    return compiler_version();
}

std::unique_ptr<compute::Program> Device::build(const compute::ProgramSource& source) {
    if (source.natives.empty()) return load(compile(source.text, architecture_), source);
    const NativeBinary compiled = compile_native(source, architecture_);
    bind_context();
    return std::make_unique<NativeProgram>(compiled, source);
}

std::unique_ptr<compute::Program> Device::load(const std::string& binary,
                                               const compute::ProgramSource& source) {
    bind_context();
    return std::make_unique<Program>(binary, source);
}

/// Freeing nothing binds the context to this thread, which the driver's calls need.
void Device::bind_context() const {
    make_current();
    check(cudaFree(nullptr), "cudaFree");
}

std::unique_ptr<compute::Buffer> Device::allocate_texture(Format format, Size size, Texture) {
    make_current();
    return std::make_unique<SurfaceBuffer>(format, size);
}

std::unique_ptr<compute::Buffer> Device::allocate(std::size_t bytes) {
    make_current();
    return std::make_unique<Buffer>(bytes);
}

std::unique_ptr<Pinned> Device::pin(void* host, std::size_t bytes) {
    make_current();
    if (cudaHostRegister(host, bytes, cudaHostRegisterDefault) == cudaSuccess)
        return std::make_unique<Lock>(host);
    // Another GPU's driver may own the pages. Transfers still work, through CUDA's own staging.
    cudaGetLastError();
    return nullptr;
}

Memory Device::borrow_cuda(const void* pointer, std::string_view what) {
    make_current();
    const auto found = checked<cudaPointerAttributes>("cudaPointerGetAttributes",
                                                      cudaPointerGetAttributes, pointer);
    if (found.devicePointer == nullptr) bad_usage("{} is not in CUDA's memory", what);
    if (found.type == cudaMemoryTypeDevice && found.device != index_)
        bad_usage("{} is on CUDA device {}, and the pipeline on {}", what, found.device, index_);
    return {Memory::Kind::pointer, found.devicePointer};
}

void Device::order(cudaStream_t first, cudaStream_t second) {
    if (meeting_.get() == nullptr) meeting_ = new_event(cudaEventDisableTiming);
    check(cudaEventRecord(meeting_.get(), first), "cudaEventRecord");
    check(cudaStreamWaitEvent(second, meeting_.get(), 0), "cudaStreamWaitEvent");
}

void Device::upload(Memory to, const void* from, std::size_t bytes) {
    check(cudaMemcpyAsync(to.handle, from, bytes, cudaMemcpyHostToDevice, stream()),
          "cudaMemcpyAsync");
}

void Device::download(void* to, Memory from, std::size_t bytes) {
    check(cudaMemcpyAsync(to, from.handle, bytes, cudaMemcpyDeviceToHost, stream()),
          "cudaMemcpyAsync");
}

void Device::copy(Memory to, Memory from, std::size_t bytes) {
    check(cudaMemcpyAsync(to.handle, from.handle, bytes, cudaMemcpyDeviceToDevice, stream()),
          "cudaMemcpyAsync");
}

void Device::zero(Memory memory, std::size_t bytes) {
    check(cudaMemsetAsync(memory.handle, 0, bytes, stream()), "cudaMemsetAsync");
}

void Device::launch(const compute::Launch& launch) {
    cudaStream_t queue = stream();
    if (launch.timer != nullptr) launch.timer->start();
    dynamic_cast<const Program&>(launch.program).enqueue(queue, launch);
    if (launch.timer != nullptr) launch.timer->stop();
}

void Device::launch_native(const compute::NativeLaunch& launch) {
    cudaStream_t queue = stream();
    if (launch.timer != nullptr) launch.timer->start();
    dynamic_cast<const NativeProgram&>(*launch.program).enqueue(queue, launch);
    if (launch.timer != nullptr) launch.timer->stop();
}

void Device::call_native(const std::string& name, const std::function<void()>& code) {
    make_current();
    suspects().add("a kernel of " + name);
    code();
}

std::unique_ptr<compute::Event> Device::make_event() {
    return std::make_unique<Event>(stream());
}

std::unique_ptr<compute::Timer> Device::make_timer() {
    return std::make_unique<Timer>(stream());
}

void Device::finish() {
    check(cudaStreamSynchronize(stream()), "cudaStreamSynchronize");
    suspects().clear();
}

}  // namespace baton::backends::cuda
