#include "device/gl/objects.hpp"

#include <array>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/format.hpp"
#include "core/text.hpp"

namespace baton::gl {
namespace {

/// Sets one direction's pixel storage to tight packing while it lives.
class PackingScope {
public:
    PackingScope(bool pack, GLuint buffer)
        : target_(pack ? GL_PIXEL_PACK_BUFFER : GL_PIXEL_UNPACK_BUFFER),
          names_(pack ? Names{GL_PACK_ALIGNMENT, GL_PACK_ROW_LENGTH, GL_PACK_SKIP_ROWS,
                              GL_PACK_SKIP_PIXELS, GL_PACK_SWAP_BYTES}
                      : Names{GL_UNPACK_ALIGNMENT, GL_UNPACK_ROW_LENGTH, GL_UNPACK_SKIP_ROWS,
                              GL_UNPACK_SKIP_PIXELS, GL_UNPACK_SWAP_BYTES}) {
        glGetIntegerv(pack ? GL_PIXEL_PACK_BUFFER_BINDING : GL_PIXEL_UNPACK_BUFFER_BINDING,
                      &buffer_);
        glBindBuffer(target_, buffer);
        for (std::size_t i = 0; i < names_.size(); ++i) {
            glGetIntegerv(names_[i], &saved_[i]);
            glPixelStorei(names_[i], i == 0 ? 1 : 0);
        }
    }
    PackingScope(const PackingScope&) = delete;
    PackingScope& operator=(const PackingScope&) = delete;
    ~PackingScope() {
        for (std::size_t i = 0; i < names_.size(); ++i) glPixelStorei(names_[i], saved_[i]);
        glBindBuffer(target_, buffer_);
    }

private:
    using Names = std::array<GLenum, 5>;
    GLenum target_;
    Names names_;
    std::array<GLint, 5> saved_{};
    GLint buffer_ = 0;
};

std::string shader_text(std::string_view file) {
    std::string text;
    for (const std::string_view line : split(embedded("shaders/" + std::string(file)), '\n')) {
        text +=
            line.starts_with("#include") ? shader_text(split(line, '"').at(1)) : std::string(line);
        text += '\n';
    }
    return text;
}

}  // namespace

PixelType pixel_type(Format format) {
    switch (format) {
        case Format::rgba8:
            return {GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE};
        case Format::rgba16f:
            return {GL_RGBA16F, GL_RGBA, GL_HALF_FLOAT};
        case Format::rgba32f:
            return {GL_RGBA32F, GL_RGBA, GL_FLOAT};
        case Format::r32f:
            return {GL_R32F, GL_RED, GL_FLOAT};
        case Format::r8:
            return {GL_R8, GL_RED, GL_UNSIGNED_BYTE};
        case Format::r16f:
            return {GL_R16F, GL_RED, GL_HALF_FLOAT};
        case Format::rg16f:
            return {GL_RG16F, GL_RG, GL_HALF_FLOAT};
        case Format::rg32f:
            return {GL_RG32F, GL_RG, GL_FLOAT};
        case Format::r32i:
            return {GL_R32I, GL_RED_INTEGER, GL_INT};
        case Format::rg32i:
            return {GL_RG32I, GL_RG_INTEGER, GL_INT};
        case Format::rgba32i:
            return {GL_RGBA32I, GL_RGBA_INTEGER, GL_INT};
        default:
            bad_usage("{} is for host memory, and cannot be shared with GL", name_of(format));
    }
}

Texture make_texture_name(GLenum target) {
    Texture texture =
        create<Texture>([&](int count, GLuint* name) { glCreateTextures(target, count, name); });
    if (target == GL_TEXTURE_2D_MULTISAMPLE || target == GL_TEXTURE_BUFFER) return texture;
    glTextureParameteri(texture.get(), GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTextureParameteri(texture.get(), GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    glTextureParameteri(texture.get(), GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    return texture;
}

// Success is read back from the object, because glGetError would take the caller's own errors.
Texture make_texture(Format format, Size size, int levels) {
    Texture texture = make_texture_name();
    glTextureStorage2D(texture.get(), levels, pixel_type(format).internal, size.width, size.height);
    if (texture_size(texture.get()) != size) {
        driver_failure("OpenGL could not allocate a {}x{} {} texture", size.width, size.height,
                       name_of(format));
    }
    if (levels > 1)
        glTextureParameteri(texture.get(), GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    return texture;
}

Texture make_texture(const Image& image) {
    Texture texture = make_texture(image.format, image.size);
    write_texture(texture.get(), {image.format, image.size}, image.pixels.data());
    return texture;
}

Buffer make_buffer(std::size_t bytes, const void* data, GLbitfield flags) {
    auto buffer = create<Buffer>(glCreateBuffers);
    glNamedBufferStorage(buffer.get(), static_cast<GLsizeiptr>(bytes), data, flags);
    GLint64 size = 0;
    glGetNamedBufferParameteri64v(buffer.get(), GL_BUFFER_SIZE, &size);
    if (static_cast<std::size_t>(size) != bytes) {
        driver_failure("OpenGL could not allocate a buffer of {} bytes", bytes);
    }
    return buffer;
}

Sampler make_plain_sampler() {
    auto sampler = create<Sampler>(glCreateSamplers);
    for (const GLenum filter : {GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER})
        glSamplerParameteri(sampler.get(), filter, GL_NEAREST);
    return sampler;
}

Texture make_z_buffer(Size size) {
    Texture texture = make_texture_name();
    glTextureStorage2D(texture.get(), 1, GL_DEPTH24_STENCIL8, size.width, size.height);
    return texture;
}

Framebuffer make_framebuffer(std::span<const GLuint> colours, GLuint z_buffer) {
    auto framebuffer = create<Framebuffer>(glCreateFramebuffers);
    std::vector<GLenum> buffers;
    for (const GLuint colour : colours) {
        const GLenum attachment = GL_COLOR_ATTACHMENT0 + buffers.size();
        glNamedFramebufferTexture(framebuffer.get(), attachment, colour, 0);
        buffers.push_back(colour != 0 ? attachment : GL_NONE);
    }
    glNamedFramebufferDrawBuffers(framebuffer.get(), static_cast<GLsizei>(buffers.size()),
                                  buffers.data());
    glNamedFramebufferTexture(framebuffer.get(), GL_DEPTH_STENCIL_ATTACHMENT, z_buffer, 0);
    const GLenum status = glCheckNamedFramebufferStatus(framebuffer.get(), GL_DRAW_FRAMEBUFFER);
    if (status != GL_FRAMEBUFFER_COMPLETE) {
        driver_failure("glCheckNamedFramebufferStatus: incomplete (0x{:x})", status);
    }
    return framebuffer;
}

void write_texture(GLuint texture, const Pixels& pixels, const void* host) {
    const PackingScope scope(false, pixels.buffer);
    const PixelType type = pixel_type(pixels.format);
    glTextureSubImage2D(texture, 0, 0, 0, pixels.size.width, pixels.size.height, type.channels,
                        type.type, host);
}

void read_texture(GLuint texture, const Pixels& pixels, void* host) {
    const PixelType type = pixel_type(pixels.format);
    const std::size_t row = pixels.size.width * bytes_per_pixel(pixels.format);
    const PackingScope scope(true, pixels.buffer);
    // GL counts the destination's bytes in an int, so the largest frames go in bands.
    const int band = static_cast<int>(std::min<std::size_t>(0x7fffffff / row, pixels.size.height));
    for (int y = 0; y < pixels.size.height; y += band) {
        const int rows = std::min(band, pixels.size.height - y);
        const std::uintptr_t address = reinterpret_cast<std::uintptr_t>(host) + y * row;
        glGetTextureSubImage(texture, 0, 0, y, 0, pixels.size.width, rows, 1, type.channels,
                             type.type, static_cast<GLsizei>(rows * row),
                             reinterpret_cast<void*>(address));
    }
}

Image read_image(GLuint texture, Format format, Size size) {
    Image image = Image::zeroed(size, format);
    read_texture(texture, {format, size}, image.pixels.data());
    return image;
}

void read_buffer(GLuint buffer, std::size_t offset, std::span<std::byte> to) {
    const auto bytes = static_cast<GLsizeiptr>(to.size());
    const Buffer copy = make_buffer(to.size());
    glCopyNamedBufferSubData(buffer, copy.get(), static_cast<GLintptr>(offset), 0, bytes);
    glGetNamedBufferSubData(copy.get(), 0, bytes, to.data());
}

std::vector<float> read_floats(GLuint buffer, std::size_t first, std::size_t count) {
    std::vector<float> floats(count);
    read_buffer(buffer, first * sizeof(float), std::as_writable_bytes(std::span(floats)));
    return floats;
}

Size texture_size(GLuint texture) {
    Size size;
    glGetTextureLevelParameteriv(texture, 0, GL_TEXTURE_WIDTH, &size.width);
    glGetTextureLevelParameteriv(texture, 0, GL_TEXTURE_HEIGHT, &size.height);
    return size;
}

Sync make_fence() {
    Sync fence(glFenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0));
    glFlush();
    return fence;
}

void wait(const Sync& fence) {
    constexpr GLuint64 second = 1'000'000'000;
    GLenum status = GL_TIMEOUT_EXPIRED;
    while (status == GL_TIMEOUT_EXPIRED)
        status = glClientWaitSync(fence.get(), GL_SYNC_FLUSH_COMMANDS_BIT, second);
    if (status == GL_WAIT_FAILED) driver_failure("glClientWaitSync failed");
}

Program make_program(std::initializer_list<Shader> shaders, std::string_view defines) {
    Program program(glCreateProgram());
    std::array<char, 4096> log{};
    GLint done = 0;
    for (const Shader& source : shaders) {
        const Handle<GLuint, detail::delete_shader> shader(glCreateShader(source.stage));
        const std::string text =
            fmt::format("#version 450 core\n{}\n{}", defines, shader_text(source.file));
        const char* start = text.c_str();
        glShaderSource(shader.get(), 1, &start, nullptr);
        glCompileShader(shader.get());
        glGetShaderiv(shader.get(), GL_COMPILE_STATUS, &done);
        glGetShaderInfoLog(shader.get(), log.size(), nullptr, log.data());
        if (done != GL_TRUE) driver_failure("glCompileShader: {}: {}", source.file, log.data());
        glAttachShader(program.get(), shader.get());
    }
    glLinkProgram(program.get());
    glGetProgramiv(program.get(), GL_LINK_STATUS, &done);
    glGetProgramInfoLog(program.get(), log.size(), nullptr, log.data());
    if (done != GL_TRUE) driver_failure("glLinkProgram: {}: {}", shaders.begin()->file, log.data());
    return program;
}

MappedBuffer::MappedBuffer(std::size_t bytes) {
    // Readable too, because drivers make write-only mappings uncached.
    constexpr GLbitfield access =
        GL_MAP_READ_BIT | GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    constexpr std::size_t page = 4096;
    // Whole pages, so that page-locking one buffer never overlaps another.
    const std::size_t padded = (bytes + 2 * page - 1) / page * page;
    buffer = make_buffer(padded, nullptr, access | GL_CLIENT_STORAGE_BIT);
    host = glMapNamedBufferRange(buffer.get(), 0, static_cast<GLsizeiptr>(padded), access);
    if (host == nullptr) driver_failure("glMapNamedBufferRange could not map {} bytes", bytes);
}

}  // namespace baton::gl
