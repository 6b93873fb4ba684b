#include "interop/route.hpp"

#include "core/error.hpp"

namespace baton::interop {

GlObject::GlObject(const Share& share) : share_(share) {
    if (share.format) {
        texture_ = gl::make_texture(*share.format, share.size);
    } else {
        buffer_ = gl::make_buffer(share.buffer_bytes);
    }
}

void GlObject::pack(GLuint to) const {
    if (share_.format) return gl::read_texture(name(), {*share_.format, share_.size, to});
    glCopyNamedBufferSubData(name(), to, 0, 0, static_cast<GLsizeiptr>(share_.bytes()));
}

void GlObject::unpack(GLuint from) const {
    if (share_.format) return gl::write_texture(name(), {*share_.format, share_.size, from});
    glCopyNamedBufferSubData(from, name(), 0, 0, static_cast<GLsizeiptr>(share_.bytes()));
}

GlObject GlObject::duplicate() const {
    GlObject twin(share_);
    if (share_.format) {
        glCopyImageSubData(name(), GL_TEXTURE_2D, 0, 0, 0, 0, twin.name(), GL_TEXTURE_2D, 0, 0, 0,
                           0, share_.size.width, share_.size.height, 1);
    } else {
        pack(twin.name());
    }
    return twin;
}

void host_waits_for_gl(Sync sync) {
    if (sync == Sync::finish) glFinish();
    if (sync == Sync::fence) gl::wait(gl::make_fence());
}

DeviceWait::DeviceWait(compute::Device& device, Sync sync)
    : device_(&device), sync_(sync), event_(sync == Sync::fence ? device.make_event() : nullptr) {}

void DeviceWait::after_kernels() {
    if (sync_ == Sync::finish) device_->finish();
    if (event_) event_->record();
}

void DeviceWait::before_gl() {
    if (event_) event_->wait();
}

MappedBuffer::MappedBuffer(std::size_t bytes) {
    // Readable too, because drivers make write-only mappings uncached.
    constexpr GLbitfield access =
        GL_MAP_READ_BIT | GL_MAP_WRITE_BIT | GL_MAP_PERSISTENT_BIT | GL_MAP_COHERENT_BIT;
    // Whole pages, so that page-locking one buffer never overlaps another.
    constexpr std::size_t page = 4096;
    const std::size_t padded = (bytes + 2 * page - 1) / page * page;
    buffer = gl::make_buffer(padded, nullptr, access | GL_CLIENT_STORAGE_BIT);
    host = glMapNamedBufferRange(buffer.get(), 0, static_cast<GLsizeiptr>(padded), access);
    if (host == nullptr) driver_failure("glMapNamedBufferRange could not map {} bytes", bytes);
}

}  // namespace baton::interop
