#include "device/interop/external_gl.hpp"

#include "core/error.hpp"
#include "device/interop/backend.hpp"

namespace baton::interop {
namespace {

gl::Semaphore import_semaphore(const Exported& exported) {
    auto semaphore = gl::create<gl::Semaphore>(glGenSemaphoresEXT);
    glImportSemaphoreFdEXT(semaphore.get(), GL_HANDLE_TYPE_OPAQUE_FD_EXT,
                           exported.descriptor().give_away());
    return semaphore;
}

}  // namespace

void require_external_gl(const compute::DeviceInfo& device) {
    if (!device.runs_gl) throw other_gpu_error(device);
    if (GLAD_GL_EXT_memory_object_fd != 0 && GLAD_GL_EXT_semaphore_fd != 0) return;
    unavailable("OpenGL lacks GL_EXT_memory_object_fd or GL_EXT_semaphore_fd; update the driver");
}

GlObject import_into_gl(const Share& share, const Exported& memory) {
    // The texture or buffer keeps the memory alive, so its name is not needed afterwards.
    const auto imported = gl::create<gl::MemoryObject>(glCreateMemoryObjectsEXT);
    glImportMemoryFdEXT(imported.get(), memory.bytes(), GL_HANDLE_TYPE_OPAQUE_FD_EXT,
                        memory.descriptor().give_away());
    if (!share.format) {
        auto buffer = gl::create<gl::Buffer>(glCreateBuffers);
        glNamedBufferStorageMemEXT(buffer.get(), static_cast<GLsizeiptr>(share.bytes()),
                                   imported.get(), 0);
        return {share, {}, std::move(buffer)};
    }
    gl::Texture texture = gl::make_texture_name();
    glTextureStorageMem2DEXT(texture.get(), 1, gl::pixel_type(*share.format).internal,
                             share.size.width, share.size.height, imported.get(), 0);
    if (gl::texture_size(texture.get()) != share.size)
        driver_failure("glTextureStorageMem2DEXT failed");
    return {share, std::move(texture), {}};
}

GlSemaphores::GlSemaphores(Exporter& exporter)
    : drawn(exporter.make_semaphore()),
      computed(exporter.make_semaphore()),
      gl_drawn_(import_semaphore(*drawn)),
      gl_computed_(import_semaphore(*computed)) {}

void GlSemaphores::guard(const Share& share, const GlObject& object) {
    (share.format ? textures_ : buffers_).push_back(object.name());
    layouts_.resize(textures_.size(), GL_LAYOUT_GENERAL_EXT);
}

void GlSemaphores::guard_nothing() {
    buffers_.clear();
    textures_.clear();
}

void GlSemaphores::signal_drawn() const {
    glSignalSemaphoreEXT(gl_drawn_.get(), buffers_.size(), buffers_.data(), textures_.size(),
                         textures_.data(), layouts_.data());
    glFlush();
}

void GlSemaphores::wait_computed() const {
    glWaitSemaphoreEXT(gl_computed_.get(), buffers_.size(), buffers_.data(), textures_.size(),
                       textures_.data(), layouts_.data());
}

}  // namespace baton::interop
