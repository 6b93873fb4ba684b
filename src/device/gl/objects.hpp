// Owners of GL objects, and the transfers between them. All need a current context, and all leave
// its bindings as they were.
#pragma once

#include <glad/gl.h>

#include <initializer_list>
#include <span>
#include <string>

#include "baton/image.hpp"
#include "core/handle.hpp"

namespace baton::gl {

namespace detail {
inline void delete_texture(GLuint name) {
    glDeleteTextures(1, &name);
}
inline void delete_buffer(GLuint name) {
    glDeleteBuffers(1, &name);
}
inline void delete_framebuffer(GLuint name) {
    glDeleteFramebuffers(1, &name);
}
inline void delete_renderbuffer(GLuint name) {
    glDeleteRenderbuffers(1, &name);
}
inline void delete_vertex_array(GLuint name) {
    glDeleteVertexArrays(1, &name);
}
inline void delete_sampler(GLuint name) {
    glDeleteSamplers(1, &name);
}
inline void delete_program(GLuint name) {
    glDeleteProgram(name);
}
inline void delete_shader(GLuint name) {
    glDeleteShader(name);
}
inline void delete_query(GLuint name) {
    glDeleteQueries(1, &name);
}
inline void delete_memory(GLuint name) {
    glDeleteMemoryObjectsEXT(1, &name);
}
inline void delete_semaphore(GLuint name) {
    glDeleteSemaphoresEXT(1, &name);
}
inline void delete_sync(GLsync sync) {
    glDeleteSync(sync);
}
}  // namespace detail

using Texture = Handle<GLuint, detail::delete_texture>;
using Buffer = Handle<GLuint, detail::delete_buffer>;
using Framebuffer = Handle<GLuint, detail::delete_framebuffer>;
using Renderbuffer = Handle<GLuint, detail::delete_renderbuffer>;
using VertexArray = Handle<GLuint, detail::delete_vertex_array>;
using Sampler = Handle<GLuint, detail::delete_sampler>;
using Program = Handle<GLuint, detail::delete_program>;
using Query = Handle<GLuint, detail::delete_query>;
using MemoryObject = Handle<GLuint, detail::delete_memory>;
using Semaphore = Handle<GLuint, detail::delete_semaphore>;
using Sync = Handle<GLsync, detail::delete_sync, true>;

/// `create<Buffer>(glCreateBuffers)`.
template <class Object, class Create>
Object create(Create call) {
    GLuint name = 0;
    call(1, &name);
    return Object(name);
}

/// `glGetIntegerv`, for one value.
inline GLint integer_of(GLenum name) {
    GLint value = 0;
    glGetIntegerv(name, &value);
    return value;
}

struct PixelType {
    GLenum internal;
    GLenum channels;
    GLenum type;
};
PixelType pixel_type(Format format);

/// Has no storage yet. It filters linearly and clamps, so with one level it is complete.
Texture make_texture_name(GLenum target = GL_TEXTURE_2D);
/// Under it a texture is complete whether or not it has mipmaps, and depth is not compared.
Sampler make_plain_sampler();
/// The functions below throw if GL has no memory for the storage.
Texture make_texture(Format format, Size size, int levels = 1);
Texture make_texture(const Image& image);
Buffer make_buffer(std::size_t bytes, const void* data = nullptr, GLbitfield flags = 0);
/// A GL buffer in host memory that stays mapped for its whole life.
struct MappedBuffer {
    explicit MappedBuffer(std::size_t bytes);

    Buffer buffer;
    void* host = nullptr;
};

Texture make_z_buffer(Size size);
/// Each of `colours` is the attachment and draw buffer of its index. Zero leaves one out.
Framebuffer make_framebuffer(std::span<const GLuint> colours, GLuint z_buffer = 0);

/// Tightly packed pixels of level 0: in `buffer` if that is not 0, else at `host`.
struct Pixels {
    Format format;
    Size size;
    GLuint buffer = 0;
};
void write_texture(GLuint texture, const Pixels& pixels, const void* host = nullptr);
/// Blocks if the pixels go to the host.
void read_texture(GLuint texture, const Pixels& pixels, void* host = nullptr);
Image read_image(GLuint texture, Format format, Size size);
/// Blocks. It goes through a copy on the GPU: NVIDIA answers a direct read of imported memory from
/// a cache that another API's writes do not invalidate.
void read_buffer(GLuint buffer, std::size_t offset, std::span<std::byte> to);
std::vector<float> read_floats(GLuint buffer, std::size_t first, std::size_t count);
Size texture_size(GLuint texture);

/// Set after all commands so far, which it flushes.
Sync make_fence();
/// Blocks.
void wait(const Sync& fence);

struct Shader {
    GLenum stage;
    std::string_view file;  ///< In shaders/. It may `#include "other"` from there.
};
/// `defines` stands before each shader's text.
Program make_program(std::initializer_list<Shader> shaders, std::string_view defines = "");

}  // namespace baton::gl
