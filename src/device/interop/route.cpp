#include "device/interop/route.hpp"

namespace baton::interop {

constexpr std::string_view staging = "GL's buffer in host memory";

GlObject::GlObject(const Share& share) : share_(share) {
    if (share.format) {
        texture_ = gl::make_texture(*share.format, share.size);
    } else {
        buffer_ = gl::make_buffer(share.buffer_bytes);
    }
}

void GlObject::pack(GLuint to) const {
    const auto span = instrument::copying(instrument::Lane::gl, staging, share_.bytes());
    if (share_.format) return gl::read_texture(name(), {*share_.format, share_.size, to});
    glCopyNamedBufferSubData(name(), to, 0, 0, static_cast<GLsizeiptr>(share_.bytes()));
}

void GlObject::unpack(GLuint from) const {
    const auto span = instrument::copying(instrument::Lane::gl, staging, share_.bytes());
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

}  // namespace baton::interop
