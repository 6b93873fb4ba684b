// GLSL programs. They are compiled in another context on another thread, and come to the device's
// own as binaries, so that neither the caller's thread nor its share group is involved.
#pragma once

#include <mutex>

#include "device/compute/device.hpp"
#include "device/gl/context_thread.hpp"
#include "device/gl/objects.hpp"
#include "device/glsl/native_program.hpp"

namespace baton::backends::glsl {

/// A kernel in the device's context.
struct Linked {
    gl::Program program;
    GLint values = -1;                             ///< The uniform's location.
    std::unique_ptr<ShaderInterface> interface{};  ///< Only a user's compute shader has one.
};

/// Takes GL's programs from any thread, for the context's own to delete.
class Retired {
public:
    void add(std::vector<Linked> kernels);
    void clear();

private:
    std::mutex mutex_;
    std::vector<std::vector<Linked>> kernels_;
};

class Program : public compute::Program {
public:
    /// Each of `binaries` is a format and its bytes. Without them, the first launch compiles.
    Program(compute::ProgramSource source, std::string defines, std::vector<std::string> binaries,
            Retired& retired);
    ~Program() override { retired_.add(std::move(linked_)); }

    [[nodiscard]] std::string binary() const override;
    [[nodiscard]] const compute::KernelShape& shape(int kernel) const {
        return source_.kernels[kernel];
    }
    /// Needs the device's context.
    [[nodiscard]] const Linked& linked(int kernel) const;
    /// The same kernels for buffers that no storage block holds. They compile at their first
    /// launch.
    [[nodiscard]] const Program& for_large_buffers() const;

private:
    compute::ProgramSource source_;
    std::string defines_;
    std::vector<std::string> binaries_;
    Retired& retired_;
    mutable std::vector<Linked> linked_;
    mutable std::unique_ptr<Program> for_large_buffers_;
};

/// Makes one device's programs. Any thread may call it, and it blocks.
class Builder {
public:
    /// For the driver of the current context.
    Builder();

    std::unique_ptr<Program> build(const compute::ProgramSource& source);
    /// Throws if the driver rejects the binary.
    std::unique_ptr<Program> load(const std::string& binary, const compute::ProgramSource& source);
    [[nodiscard]] const std::string& defines() const { return defines_; }

    Retired retired;

private:
    /// Null if there is no other context on the same driver and GPU.
    gl::ContextThread* workshop();

    std::string driver_;
    std::string defines_;
    std::vector<gl::ContextSource> sources_ = gl::context_sources();
    std::once_flag opened_;
    std::unique_ptr<gl::ContextThread> workshop_;
};

}  // namespace baton::backends::glsl
