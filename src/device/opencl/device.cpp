#include "device/opencl/device.hpp"

#include "core/error.hpp"
#include "device/opencl/native_program.hpp"
#include "device/opencl/program.hpp"

namespace baton::backends::opencl {
namespace {

using compute::Memory;

cl_mem mem_of(Memory memory) {
    return static_cast<cl_mem>(memory.handle);
}

struct Buffer : compute::Buffer {
    explicit Buffer(cl_mem owned, Memory::Kind its_kind = Memory::Kind::buffer)
        : mem(owned), kind(its_kind) {}
    [[nodiscard]] Memory memory() const override { return {kind, mem.get()}; }
    Mem mem;
    Memory::Kind kind;
};

/// OpenCL cannot ask for page-locking, but drivers lock what a mapped CL_MEM_USE_HOST_PTR buffer
/// wraps, and then recognise the address in a transfer.
class Lock : public Pinned {
public:
    Lock(cl_context context, cl_command_queue queue, void* host, std::size_t bytes)
        : queue_(queue),
          mem_(
              checked("clCreateBuffer", clCreateBuffer, context, CL_MEM_USE_HOST_PTR, bytes, host)),
          mapped_(checked("clEnqueueMapBuffer", clEnqueueMapBuffer, queue, mem_.get(), CL_TRUE,
                          CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, nullptr, nullptr)) {}
    // NOLINTNEXTLINE(bugprone-exception-escape): the library that made the buffer is loaded.
    ~Lock() override {
        clEnqueueUnmapMemObject(queue_, mem_.get(), mapped_, 0, nullptr, nullptr);
        clFinish(queue_);
    }

private:
    cl_command_queue queue_;
    Mem mem_;
    void* mapped_;
};

bool is_complete(const EventHandle& event) {
    cl_int status = CL_QUEUED;
    clGetEventInfo(event.get(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
    return status == CL_COMPLETE;
}

class Event : public compute::Event {
public:
    explicit Event(cl_command_queue queue) : queue_(queue) {}

    void record() override {
        cl_event marker = nullptr;
        check(clEnqueueMarkerWithWaitList(queue_, 0, nullptr, &marker),
              "clEnqueueMarkerWithWaitList");
        marker_ = EventHandle(marker);
        check(clFlush(queue_), "clFlush");
    }
    void wait() override {
        cl_event marker = marker_.get();
        if (marker != nullptr) check(clWaitForEvents(1, &marker), "clWaitForEvents");
    }
    [[nodiscard]] bool ready() const override { return !marker_ || is_complete(marker_); }

private:
    cl_command_queue queue_;
    EventHandle marker_;
};

class Timer : public compute::Timer {
public:
    explicit Timer(cl_command_queue queue) : queue_(queue) {}
    void start() override { before_ = marker(); }
    void stop() override { last_ = marker(); }
    void take(cl_event launch) {
        before_ = {};
        last_ = EventHandle(launch);
    }
    [[nodiscard]] bool ready() const override { return last_ && is_complete(last_); }
    [[nodiscard]] double milliseconds() const override {
        return static_cast<double>(time_of(last_, CL_PROFILING_COMMAND_END) - began()) * 1e-6;
    }
    [[nodiscard]] double since(const compute::Timer& earlier) const override {
        return static_cast<double>(began() - dynamic_cast<const Timer&>(earlier).began()) * 1e-6;
    }

private:
    [[nodiscard]] EventHandle marker() const {
        cl_event event = nullptr;
        check(clEnqueueMarkerWithWaitList(queue_, 0, nullptr, &event),
              "a timer's clEnqueueMarkerWithWaitList");
        return EventHandle(event);
    }
    static std::int64_t time_of(const EventHandle& event, cl_profiling_info which) {
        cl_ulong nanoseconds = 0;
        clGetEventProfilingInfo(event.get(), which, sizeof nanoseconds, &nanoseconds, nullptr);
        return static_cast<std::int64_t>(nanoseconds);
    }
    [[nodiscard]] std::int64_t began() const {
        return before_ ? time_of(before_, CL_PROFILING_COMMAND_END)
                       : time_of(last_, CL_PROFILING_COMMAND_START);
    }

    cl_command_queue queue_;
    EventHandle before_;
    EventHandle last_;
};

}  // namespace

Device::Device(cl_device_id id, const gl::ContextInfo* gl)
    : id_(id), info_(describe(id, gl)), options_("-w -cl-denorms-are-zero") {
    if (!info_.unusable.empty()) unavailable("{}", info_.unusable);
    // CUDA divides exactly, so OpenCL is asked to as well.
    if ((device_value<cl_device_fp_config>(id, CL_DEVICE_SINGLE_FP_CONFIG) &
         CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0) {
        options_ += " -cl-fp32-correctly-rounded-divide-sqrt";
    }
    if (is_nvidia(id_)) {
        // cl/ptx.cl serves this driver too.
        options_ += fmt::format(" -DBT_PTX={}{}",
                                device_value<cl_uint>(id, CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV),
                                device_value<cl_uint>(id, CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV));
    }
    if (gl != nullptr && device_for(id, *gl) == id) {
        context_ = Context(clCreateContext(sharing_properties(id, *gl).data(), 1, &id_, nullptr,
                                           nullptr, nullptr));
    }
    if (!context_) {
        context_ = Context(
            checked("clCreateContext", clCreateContext, nullptr, 1, &id_, nullptr, nullptr));
        why_not_shared_ = gl == nullptr
                              ? Error(Error::Kind::unavailable, "there is no OpenGL context")
                              : why_not_shared(id, info_, *gl);
    }
    queue_ = Queue(checked("clCreateCommandQueue", clCreateCommandQueue, context(), id_,
                           CL_QUEUE_PROFILING_ENABLE));
}

void* Device::extension_address(const char* name) const {
    void* address = find_function(id_, name);
    if (address == nullptr) unavailable("the OpenCL driver has no {}", name);
    return address;
}

interop::Exporter& Device::exporter() {
    if (!exporter_) exporter_ = interop::make_exporter(info_.uuid);
    return *exporter_;
}

/// Oclgrind, for one, corrupts itself if two threads build at once. NVIDIA's driver is known to be
/// safe.
std::unique_lock<std::mutex> Device::turn_to_build() {
    return info_.compiles_side_by_side ? std::unique_lock<std::mutex>()
                                       : std::unique_lock(building_);
}

std::unique_ptr<compute::Program> Device::build(const compute::ProgramSource& source) {
    const std::unique_lock lock = turn_to_build();
    const char* text = source.text.c_str();
    ProgramHandle program(checked("clCreateProgramWithSource", clCreateProgramWithSource, context(),
                                  1, &text, nullptr));
    if (!source.natives.empty())
        return std::make_unique<NativeProgram>(*this, std::move(program), source);
    return std::make_unique<Program>(*this, std::move(program), source);
}

std::unique_ptr<compute::Program> Device::load(const std::string& binary,
                                               const compute::ProgramSource& source) {
    const std::unique_lock lock = turn_to_build();
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    const std::size_t size = binary.size();
    return std::make_unique<Program>(
        *this,
        ProgramHandle(checked("clCreateProgramWithBinary", clCreateProgramWithBinary, context(), 1,
                              &id_, &size, &bytes, nullptr)),
        source);
}

std::unique_ptr<compute::Buffer> Device::allocate(std::size_t bytes) {
    if (bytes > info_.max_allocation) {
        driver_failure(
            "{} cannot allocate {} MiB at once; its limit is {} MiB, so try a smaller size",
            info_.name, bytes >> 20U, info_.max_allocation >> 20U);
    }
    // Otherwise PoCL allocates at the first launch, and aborts if that fails.
    const cl_mem_flags at_once = info_.cpu && !info_.emulated ? CL_MEM_ALLOC_HOST_PTR : 0;
    return std::make_unique<Buffer>(checked("clCreateBuffer", clCreateBuffer, context(),
                                            CL_MEM_READ_WRITE | at_once, bytes, nullptr));
}

std::unique_ptr<compute::Buffer> Device::allocate_texture(Format format, Size size, Texture) {
    if (std::max(size.width, size.height) > info_.max_image_side)
        driver_failure("{} has no images of {}x{}", info_.name, size.width, size.height);
    const cl_image_format texel = image_format(format);
    cl_image_desc shape{};
    shape.image_type = CL_MEM_OBJECT_IMAGE2D;
    shape.image_width = size.width;
    shape.image_height = size.height;
    return std::make_unique<Buffer>(checked("clCreateImage", clCreateImage, context(),
                                            CL_MEM_READ_WRITE, &texel, &shape, nullptr),
                                    Memory::Kind::image);
}

std::unique_ptr<compute::Buffer> Device::wrap(void* host, std::size_t bytes) {
    // Kernels load whole pixels, of up to 16 bytes.
    if (!info_.cpu || reinterpret_cast<std::uintptr_t>(host) % 16 != 0) return nullptr;
    return std::make_unique<Buffer>(
        checked("clCreateBuffer", clCreateBuffer, context(), CL_MEM_USE_HOST_PTR, bytes, host));
}

std::unique_ptr<Pinned> Device::pin(void* host, std::size_t bytes) {
    if (info_.cpu) return nullptr;
    try {
        return std::make_unique<Lock>(context(), queue(), host, bytes);
    } catch (const Error&) {
        // ROCm cannot lock the pages of GL's mapped buffers. Transfers work without.
        return nullptr;
    }
}

void Device::upload(Memory to, const void* from, std::size_t bytes) {
    check(clEnqueueWriteBuffer(queue(), mem_of(to), CL_FALSE, 0, bytes, from, 0, nullptr, nullptr),
          "clEnqueueWriteBuffer");
}

void Device::download(void* to, Memory from, std::size_t bytes) {
    check(clEnqueueReadBuffer(queue(), mem_of(from), CL_FALSE, 0, bytes, to, 0, nullptr, nullptr),
          "clEnqueueReadBuffer");
}

void Device::copy(Memory to, Memory from, std::size_t bytes) {
    check(clEnqueueCopyBuffer(queue(), mem_of(from), mem_of(to), 0, 0, bytes, 0, nullptr, nullptr),
          "clEnqueueCopyBuffer");
}

void Device::zero(Memory memory, std::size_t bytes) {
    const cl_uint word = 0;
    check(clEnqueueFillBuffer(queue(), mem_of(memory), &word, sizeof word, 0, bytes, 0, nullptr,
                              nullptr),
          "clEnqueueFillBuffer");
}

void Device::launch(const compute::Launch& launch) {
    cl_event event = nullptr;
    dynamic_cast<const Program&>(launch.program)
        .enqueue(queue(), launch, launch.timer != nullptr ? &event : nullptr);
    if (launch.timer != nullptr) dynamic_cast<Timer&>(*launch.timer).take(event);
}

void Device::launch_native(const compute::NativeLaunch& launch) {
    cl_event event = nullptr;
    dynamic_cast<const NativeProgram&>(*launch.program)
        .enqueue(queue(), launch, launch.timer != nullptr ? &event : nullptr);
    if (launch.timer != nullptr) dynamic_cast<Timer&>(*launch.timer).take(event);
}

std::unique_ptr<compute::Event> Device::make_event() {
    return std::make_unique<Event>(queue());
}
std::unique_ptr<compute::Timer> Device::make_timer() {
    return std::make_unique<Timer>(queue());
}
void Device::finish() {
    check(clFinish(queue()), "clFinish");
}

cl_mem_flags access_of(const interop::Share& share) {
    return !share.to_gl      ? CL_MEM_READ_ONLY
           : share.to_device ? CL_MEM_READ_WRITE
                             : CL_MEM_WRITE_ONLY;
}

cl_map_flags map_flags_of(const interop::Share& share) {
    if (!share.to_gl) return CL_MAP_WRITE_INVALIDATE_REGION;
    return share.to_device ? CL_MAP_READ | CL_MAP_WRITE : CL_MAP_READ;
}

}  // namespace baton::backends::opencl
