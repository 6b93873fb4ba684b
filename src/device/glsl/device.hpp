// OpenGL's compute shaders as a device. Its queue is the context's own stream of commands.
#pragma once

#include "device/gl/bindings.hpp"
#include "device/glsl/drawer.hpp"
#include "device/glsl/program.hpp"

namespace baton::backends::glsl {

/// Describes the current context's device.
compute::DeviceInfo describe();

inline compute::Memory memory_of(compute::Memory::Kind kind, GLuint name) {
    return {kind, reinterpret_cast<void*>(std::uintptr_t{name})};
}

class Device : public compute::Device {
public:
    /// It works on `thread`, or without one in the caller's context, which must be current.
    explicit Device(std::unique_ptr<gl::ContextThread> thread);
    ~Device() override;

    [[nodiscard]] const compute::DeviceInfo& info() const override { return info_; }
    [[nodiscard]] std::string_view language() const override { return "gl"; }
    [[nodiscard]] std::string compiler() const override { return own_->builder.defines(); }

    std::unique_ptr<compute::Program> build(const compute::ProgramSource& source) override;
    std::unique_ptr<compute::Program> load(const std::string& binary,
                                           const compute::ProgramSource& source) override;

    std::unique_ptr<compute::Buffer> allocate(std::size_t bytes) override;
    std::unique_ptr<compute::Buffer> allocate_texture(Format format, Size size,
                                                      Texture kind) override;
    std::unique_ptr<compute::Buffer> wrap(void*, std::size_t) override { return nullptr; }
    std::unique_ptr<Pinned> pin(void*, std::size_t) override { return nullptr; }

    void upload(compute::Memory to, const void* from, std::size_t bytes) override;
    void download(void* to, compute::Memory from, std::size_t bytes) override;
    void write_texture(compute::Memory to, const Image& from) override;
    void read_texture(compute::Memory from, Image& to) override;
    void copy(compute::Memory to, compute::Memory from, std::size_t bytes) override;
    void zero(compute::Memory memory, std::size_t bytes) override;
    void launch(const compute::Launch& launch) override;
    void launch_native(const compute::NativeLaunch& launch) override;
    void call_native(const std::string& name, const std::function<void()>& code) override;

    std::unique_ptr<compute::Event> make_event() override;
    std::unique_ptr<compute::Timer> make_timer() override;
    void finish() override;

    [[nodiscard]] void* native_context() const override { return nullptr; }
    [[nodiscard]] void* native_queue() const override { return nullptr; }

    /// Throws if a storage block cannot hold a buffer this large.
    void check_size(std::size_t bytes) const;
    /// The launches between these two put the caller's bindings back once, at the end. After it,
    /// every kind of GL command sees what they wrote.
    void begin_frame();
    void end_frame();

private:
    template <class Object>
    class Held;
    class Event;
    class Timer;

    /// A copy that waits in GL's memory for the host.
    struct Download {
        std::uint64_t number;
        void* to;
        std::size_t bytes;
        gl::Buffer staging;
    };
    /// What must be made and destroyed in the context.
    struct Own {
        Builder builder;
        gl::Sampler sampler = gl::make_plain_sampler();
        std::optional<gl::Bindings> bindings{};
        std::map<std::pair<GlUnit::Kind, int>, gl::Texture> texel_views{};  ///< By unit.
        std::map<GLuint, std::size_t> large{};  ///< The bytes of each buffer that no block holds.
        std::deque<Download> downloads{};
        std::optional<Download> spare{};
        std::optional<Drawer> drawer{};
        gl::Program copier{};
        std::array<GLuint, 1024> words{};  ///< Room for a launch's values, in whole vectors.
        GLint most_groups = 0;
    };

    /// Each runs `work` in the context. `post` may return first.
    void run(const std::function<void()>& work) const;
    void post(std::function<void()> work) const;

    void barrier();
    Drawer& drawer() { return own_->drawer ? *own_->drawer : own_->drawer.emplace(); }
    void bind(gl::Bindings& bindings, const GlUnit& unit, GLuint name);
    [[nodiscard]] bool is_large(compute::Memory memory) const;
    void dispatch(const compute::Launch& launch);
    void deliver_downloads(std::uint64_t before);

    std::unique_ptr<gl::ContextThread> thread_;
    compute::DeviceInfo info_;
    std::unique_ptr<Own> own_;
    std::uint64_t downloads_begun_ = 0;
    bool written_ = false;  ///< A shader has run since the last barrier.
};

}  // namespace baton::backends::glsl
