#include "device/glsl/program.hpp"

#include <algorithm>
#include <cstring>

#include "core/error.hpp"
#include "core/text.hpp"
#include "device/gl/bindings.hpp"

namespace baton::backends::glsl {
namespace {

using Programs = std::vector<gl::Program>;
using Shader = Handle<GLuint, gl::detail::delete_shader>;

std::string current_driver() {
    return gl::text_of(GL_RENDERER) + "\n" + gl::driver_version();
}

GLint value_of(const gl::Program& program, GLenum name) {
    GLint value = 0;
    glGetProgramiv(program.get(), name, &value);
    return value;
}

/// A pass of a user's shader: its vertex and fragment stages, or its compute stage.
gl::Program compile_drawing(const compute::ProgramSource& source, const std::string& defines) {
    const std::size_t after_version = source.text.find('\n') + 1;
    gl::Program program(glCreateProgram());
    glProgramParameteri(program.get(), GL_PROGRAM_BINARY_RETRIEVABLE_HINT, GL_TRUE);
    std::string log(16000, '\0');
    const bool is_drawn = source.kernels[0].units.back().kind == GlUnit::Kind::target;
    for (const GLenum stage : is_drawn ? std::vector<GLenum>{GL_FRAGMENT_SHADER, GL_VERTEX_SHADER}
                                       : std::vector<GLenum>{GL_COMPUTE_SHADER}) {
        const std::string head = source.text.substr(0, after_version) + defines +
                                 (stage == GL_VERTEX_SHADER ? "#define BT_VERTEX\n" : "");
        const std::array parts{head.c_str(), source.text.c_str() + after_version};
        const Shader shader(glCreateShader(stage));
        glShaderSource(shader.get(), parts.size(), parts.data(), nullptr);
        glCompileShader(shader.get());
        GLint compiled = GL_FALSE;
        glGetShaderiv(shader.get(), GL_COMPILE_STATUS, &compiled);
        glGetShaderInfoLog(shader.get(), static_cast<GLsizei>(log.size()), nullptr, log.data());
        if (compiled == GL_FALSE)
            bad_input("{}", source.explain(log.data(), stage == GL_VERTEX_SHADER));
        glAttachShader(program.get(), shader.get());
    }
    glLinkProgram(program.get());
    glGetProgramInfoLog(program.get(), static_cast<GLsizei>(log.size()), nullptr, log.data());
    if (value_of(program, GL_LINK_STATUS) == GL_FALSE)
        bad_input("{}", source.explain(log.data(), false));
    return program;
}

/// Every kernel is started before any is asked about, so that a driver can work on several at once.
Programs compile(const compute::ProgramSource& source, const std::string& defines) {
    if (!source.natives.empty()) return compile_native(source);
    const std::size_t after_version = source.text.find('\n') + 1;
    Programs programs;
    if (source.explain) {
        programs.push_back(compile_drawing(source, defines));
        return programs;
    }
    std::vector<Shader> shaders;
    for (std::size_t kernel = 0; kernel < source.kernels.size(); ++kernel) {
        const std::string head = fmt::format("{}{}#define BT_KERNEL {}\n",
                                             source.text.substr(0, after_version), defines, kernel);
        const std::array parts{head.c_str(), source.text.c_str() + after_version};
        const GLuint shader = shaders.emplace_back(glCreateShader(GL_COMPUTE_SHADER)).get();
        glShaderSource(shader, parts.size(), parts.data(), nullptr);
        glCompileShader(shader);
    }
    for (const Shader& shader : shaders) {
        const GLuint program = programs.emplace_back(glCreateProgram()).get();
        glProgramParameteri(program, GL_PROGRAM_BINARY_RETRIEVABLE_HINT, GL_TRUE);
        glAttachShader(program, shader.get());
        glLinkProgram(program);
    }
    for (std::size_t kernel = 0; kernel < programs.size(); ++kernel) {
        if (value_of(programs[kernel], GL_LINK_STATUS) == GL_TRUE) continue;
        std::array<std::array<char, 2000>, 2> logs{};
        glGetShaderInfoLog(shaders[kernel].get(), logs[0].size(), nullptr, logs[0].data());
        glGetProgramInfoLog(programs[kernel].get(), logs[1].size(), nullptr, logs[1].data());
        throw compute::CompileError(
            fmt::format("{}: {}{}", source.kernels[kernel].name, logs[0].data(), logs[1].data()));
    }
    return programs;
}

/// Empty if the driver gives none.
std::vector<std::string> binaries_of(const Programs& programs) {
    std::vector<std::string> binaries;
    for (const gl::Program& program : programs) {
        const GLint length = value_of(program, GL_PROGRAM_BINARY_LENGTH);
        if (length == 0) return {};
        GLenum format = 0;
        std::string& bytes = binaries.emplace_back(sizeof format + length, '\0');
        glGetProgramBinary(program.get(), length, nullptr, &format, &bytes[sizeof format]);
        std::memcpy(bytes.data(), &format, sizeof format);
    }
    return binaries;
}

/// Empty if the driver rejects any. An unknown format would leave a GL error for the caller to
/// find.
Programs from_binaries(const std::vector<std::string>& binaries) {
    std::vector<GLint> known(gl::integer_of(GL_NUM_PROGRAM_BINARY_FORMATS));
    if (!known.empty()) glGetIntegerv(GL_PROGRAM_BINARY_FORMATS, known.data());
    Programs programs;
    for (const std::string& bytes : binaries) {
        GLint format = 0;
        if (bytes.size() <= sizeof format) return {};
        std::memcpy(&format, bytes.data(), sizeof format);
        if (std::ranges::count(known, format) == 0) return {};
        const gl::Program& program = programs.emplace_back(glCreateProgram());
        glProgramBinary(program.get(), format, &bytes[sizeof format],
                        static_cast<GLsizei>(bytes.size() - sizeof format));
        if (value_of(program, GL_LINK_STATUS) != GL_TRUE) return {};
    }
    return programs;
}

/// llvmpipe makes machine code at the first dispatch, for the formats that are bound then, and
/// keeps it in Mesa's cache. An indirect dispatch of no work-groups gets that far, and runs
/// nothing.
void warm_up(const Programs& programs, const compute::ProgramSource& source) {
    if (source.explain || !gl::is_software(gl::text_of(GL_RENDERER))) return;
    const gl::Sampler sampler = gl::make_plain_sampler();
    const std::array<GLuint, 3> no_groups{};
    const gl::Buffer command = gl::make_buffer(sizeof no_groups, no_groups.data());
    glBindBuffer(GL_DISPATCH_INDIRECT_BUFFER, command.get());
    for (std::size_t kernel = 0; kernel < programs.size(); ++kernel) {
        std::vector<gl::Texture> textures;
        gl::Bindings bindings;
        bindings.program(programs[kernel].get());
        for (const GlUnit& unit : source.kernels[kernel].units) {
            if (unit.kind != GlUnit::Kind::texture && unit.kind != GlUnit::Kind::image) continue;
            const GLuint name = textures.emplace_back(gl::make_texture(unit.format, {3, 3})).get();
            unit.kind == GlUnit::Kind::image
                ? bindings.image(unit.index, name, unit.format)
                : bindings.texture(unit.index, GL_TEXTURE_2D, name, sampler.get());
        }
        glDispatchComputeIndirect(0);
    }
    glFinish();
}

}  // namespace

void Retired::add(std::vector<Linked> kernels) {
    const std::lock_guard lock(mutex_);
    kernels_.push_back(std::move(kernels));
}

void Retired::clear() {
    const std::lock_guard lock(mutex_);
    kernels_.clear();
}

Program::Program(compute::ProgramSource source, std::string defines,
                 std::vector<std::string> binaries, Retired& retired)
    : source_(std::move(source)),
      defines_(std::move(defines)),
      binaries_(std::move(binaries)),
      retired_(retired) {}

/// Each kernel's size on a line, then its bytes.
std::string Program::binary() const {
    std::string all;
    for (const std::string& bytes : binaries_) all += fmt::format("{}\n", bytes.size()) + bytes;
    return all;
}

const Linked& Program::linked(int kernel) const {
    if (linked_.empty()) {
        Programs programs = from_binaries(binaries_);
        if (programs.empty()) programs = compile(source_, defines_);
        std::vector<Linked> all;
        for (gl::Program& program : programs) {
            const GLuint name = program.get();
            all.push_back({std::move(program), glGetUniformLocation(name, "bt_values"),
                           source_.natives.empty()
                               ? nullptr
                               : std::make_unique<ShaderInterface>(
                                     name, source_.natives[all.size()], source_.text)});
        }
        linked_ = std::move(all);
    }
    return linked_[kernel];
}

const Program& Program::for_large_buffers() const {
    if (!source_.for_large_buffers) return *this;
    if (!for_large_buffers_)
        for_large_buffers_ = std::make_unique<Program>(source_.for_large_buffers(), defines_,
                                                       std::vector<std::string>(), retired_);
    return *for_large_buffers_;
}

Builder::Builder()
    : driver_(current_driver()),
      defines_(gl::text_of(GL_VENDOR).starts_with("NVIDIA") ? "#define BT_NVIDIA\n"
               : gl::is_software(gl::text_of(GL_RENDERER))  ? "#define BT_SOFTWARE\n"
                                                            : "") {}

gl::ContextThread* Builder::workshop() {
    std::call_once(opened_, [&] {
        for (const gl::ContextSource& source : sources_) {
            if (workshop_) break;
            std::unique_ptr<gl::ContextThread> thread = gl::ContextThread::open(source);
            bool same = false;
            if (thread) thread->run([&] { same = current_driver() == driver_; });
            if (same) workshop_ = std::move(thread);
        }
    });
    return workshop_.get();
}

std::unique_ptr<Program> Builder::build(const compute::ProgramSource& source) {
    std::vector<std::string> binaries;
    if (gl::ContextThread* thread = workshop()) {
        thread->run([&] { binaries = binaries_of(compile(source, defines_)); });
        // Through the binaries, since Mesa's cache tells the two apart.
        thread->run([&] { warm_up(from_binaries(binaries), source); });
    }
    return std::make_unique<Program>(source, defines_, std::move(binaries), retired);
}

std::unique_ptr<Program> Builder::load(const std::string& binary,
                                       const compute::ProgramSource& source) {
    std::vector<std::string> binaries;
    for (std::string_view rest = binary; !rest.empty();) {
        const std::string_view size = rest.substr(0, rest.find('\n'));
        rest.remove_prefix(std::min(size.size() + 1, rest.size()));
        rest.remove_prefix(
            binaries.emplace_back(rest.substr(0, to_integer(size).value_or(0))).size());
    }
    bool accepted = false;
    if (gl::ContextThread* thread = workshop();
        thread != nullptr && binaries.size() == source.kernels.size()) {
        thread->run([&] {
            const Programs programs = from_binaries(binaries);
            accepted = !programs.empty();
            warm_up(programs, source);
        });
    }
    if (!accepted) driver_failure("the driver rejects a stored program");
    return std::make_unique<Program>(source, defines_, std::move(binaries), retired);
}

}  // namespace baton::backends::glsl
