// A compute device with one in-order queue. It knows nothing of effects or of sharing.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "baton/image.hpp"
#include "core/assert.hpp"
#include "core/handle.hpp"
#include "core/units.hpp"
#include "device/compute/native.hpp"

namespace baton::compute {

using Uuid = std::array<unsigned char, 16>;

struct DeviceInfo {
    std::string name{};
    std::string driver{};
    Uuid uuid{};  ///< Zeros if the driver does not say.
    bool cpu = false;
    bool emulated = false;       ///< A GPU's driver running on the CPU, whatever it calls itself.
    bool runs_gl = false;        ///< The current GL context is on this device.
    bool apart_from_gl = false;  ///< It is known not to be. If neither is set, nobody can tell.
    std::string unusable{};      ///< Why baton cannot run on it; empty if nothing is known.
    bool doubles = false;
    bool read_write_images = false;
    bool compiles_side_by_side = false;  ///< Threads that build at once each keep a core busy.
    int max_items = 256;
    int lanes = 1;  ///< The floats in one of a CPU's vectors.
    int max_image_side = 0;
    std::size_t shared_bytes = 0;
    std::size_t max_allocation = 0;
    std::string svm = "none";      ///< The best kind of shared virtual memory.
    std::string usm = "none";      ///< The best kind of unified shared memory.
    std::optional<GlLimits> gl{};  ///< If its kernels are GLSL.
};

/// What a kernel's argument refers to. It owns nothing.
struct Memory {
    enum class Kind {
        buffer,   ///< A cl_mem, or a GL buffer's name.
        pointer,  ///< A CUDA device pointer, or an SVM pointer.
        image,    ///< A cl_mem, a CUDA surface object, or a GL texture's name.
    };
    Kind kind = Kind::buffer;
    void* handle = nullptr;
};

class Buffer : public Pinned {
public:
    [[nodiscard]] virtual Memory memory() const = 0;
};

/// What a program must know of one of its kernels: a struct by value, then `memories` pointers.
struct KernelShape {
    std::string name;
    std::size_t values_bytes = 0;
    std::size_t memories = 0;
    int items = 1;
    bool idles = false;           ///< It returns at once if its struct is all zeros.
    std::vector<GlUnit> units{};  ///< For GLSL, one for each memory.
};

struct ProgramSource {
    std::string text;
    std::vector<KernelShape> kernels;
    bool images = false;
    bool read_write_images = false;
    /// Set for a user's text: a fragment shader, which is the one kernel, or a kernel file. It
    /// makes their error of a log.
    std::function<std::string(std::string_view log, bool is_vertex)> explain{};
    /// Set for GLSL kernels. It gives the same ones under `GlLimits::pixels_as_texels`.
    std::function<ProgramSource()> for_large_buffers{};
    /// A kernel file has these in place of `kernels`. To `explain`, the lines after its last stand
    /// for them, one each.
    std::vector<NativeKernel> natives{};
};

class Program : public Pinned {
public:
    /// What `Device::load` takes.
    [[nodiscard]] virtual std::string binary() const = 0;
};

/// Thrown when a compiler rejects source. Effects are checked before that, so it is never theirs.
class CompileError : public Error {
public:
    explicit CompileError(std::string_view log)
        : Error(
              Kind::driver,
              "the driver refused a generated kernel, which is a bug in baton or in the driver:\n" +
                  std::string(log.substr(0, 4000))) {}
};

/// A point in the queue. It can be set again and again.
class Event : public Pinned {
public:
    /// Sets it after all that is queued, and makes sure that the queue starts.
    virtual void record() = 0;
    /// Blocks. Returns at once if it was never set.
    virtual void wait() = 0;
    /// True if `wait` would not block.
    [[nodiscard]] virtual bool ready() const = 0;
};

/// The device's time for the last launch that it was given to, or for what was queued between
/// `start` and `stop`.
class Timer : public Pinned {
public:
    virtual void start() = 0;
    virtual void stop() = 0;
    /// From the start of another of this device's to its own. Both must be ready.
    [[nodiscard]] virtual double since(const Timer& earlier) const = 0;
    [[nodiscard]] virtual bool ready() const = 0;
    [[nodiscard]] virtual double milliseconds() const = 0;
};

struct Launch {
    const Program& program;
    int kernel = 0;
    std::span<const std::byte> values;
    std::span<const Memory> memories;
    Size groups;
    Timer* timer = nullptr;
};

struct NativeLaunch {
    struct Argument {
        Memory memory{};
        std::vector<double> numbers{};
    };
    const Program* program = nullptr;
    int kernel = 0;
    std::vector<Argument> arguments{};
    LaunchShape shape{};
    Timer* timer = nullptr;
};

/// Calls queue work and return, unless they say that they block. Host memory that is given to one
/// must stay until the queue has passed it. `build` and `load` may be called from any thread.
class Device : public Pinned {
public:
    [[nodiscard]] virtual const DeviceInfo& info() const = 0;
    /// The name of the device's back end.
    [[nodiscard]] virtual std::string_view language() const = 0;
    /// The compiler's version and options, which with `info()` decide what a build gives.
    [[nodiscard]] virtual std::string compiler() const = 0;

    /// Both block.
    virtual std::unique_ptr<Program> build(const ProgramSource& source) = 0;
    virtual std::unique_ptr<Program> load(const std::string& binary,
                                          const ProgramSource& source) = 0;

    virtual std::unique_ptr<Buffer> allocate(std::size_t bytes) = 0;
    /// Only a device with `DeviceInfo::gl` has mip levels.
    virtual std::unique_ptr<Buffer> allocate_texture(Format format, Size size, Texture kind) = 0;
    /// A buffer that is the host's memory itself, or null if this device would have to copy it.
    virtual std::unique_ptr<Buffer> wrap(void* host, std::size_t bytes) = 0;
    /// Page-locks host memory while the result lives, so that transfers need no staging. Null if
    /// the driver cannot do that to this memory.
    virtual std::unique_ptr<Pinned> pin(void* host, std::size_t bytes) = 0;

    /// A caller's CUDA pointer. Throws unless it is on this device.
    virtual Memory borrow_cuda(const void*, std::string_view what) {
        throw Error(Error::Kind::usage,
                    std::string(what) + " is in CUDA's memory, which only the cuda back end reads");
    }
    /// Later work on this queue waits for all that a caller's cudaStream_t has now.
    virtual void follow_stream(void*) { bug("this device has no streams"); }
    /// Later work on a caller's cudaStream_t waits for all that this queue has now.
    virtual void lead_stream(void*) { bug("this device has no streams"); }

    virtual void upload(Memory to, const void* from, std::size_t bytes) = 0;
    virtual void download(void* to, Memory from, std::size_t bytes) = 0;
    /// Both block, and move the pixels in a texture's corner. Only a device with `DeviceInfo::gl`
    /// has them.
    virtual void write_texture(Memory, const Image&) { bug("this device fills no textures"); }
    virtual void read_texture(Memory, Image&) { bug("this device reads no textures"); }
    virtual void copy(Memory to, Memory from, std::size_t bytes) = 0;
    virtual void zero(Memory memory, std::size_t bytes) = 0;
    virtual void launch(const Launch& launch) = 0;
    /// Throws, at the user's line, if the device cannot make such a launch.
    virtual void launch_native(const NativeLaunch& launch) = 0;
    /// Calls code that queues work of its own, with all that it needs current. Errors call it
    /// `name`.
    virtual void call_native(const std::string& name, const std::function<void()>& code) = 0;

    virtual std::unique_ptr<Event> make_event() = 0;
    virtual std::unique_ptr<Timer> make_timer() = 0;
    /// Blocks until the queue is empty.
    virtual void finish() = 0;

    /// The cl_context, or null; the cl_command_queue or cudaStream_t.
    [[nodiscard]] virtual void* native_context() const = 0;
    [[nodiscard]] virtual void* native_queue() const = 0;

    /// `finish` for destructors: a device that has failed has no work left to wait for.
    void settle() noexcept {
        try {
            finish();
        } catch (const Error&) {
            return;
        }
    }
};

}  // namespace baton::compute
