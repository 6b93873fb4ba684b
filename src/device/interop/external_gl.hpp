// GL's half of the external route, which is the same for every compute API.
#pragma once

#include "device/interop/exporter.hpp"

namespace baton::interop {

/// Why GL cannot import memory from this device; empty if it can.
void require_external_gl(const compute::DeviceInfo& device);

/// A texture or buffer whose storage is the exported memory.
GlObject import_into_gl(const Share& share, const Exported& memory);

/// One slot's two binary semaphores. Each signal must meet exactly one wait.
class GlSemaphores {
public:
    explicit GlSemaphores(Exporter& exporter);

    /// Names an object whose contents the semaphores guard.
    void guard(const Share& share, const GlObject& object);
    void guard_nothing();
    /// Queues the signal of `drawn` after GL's commands so far, and sends them to the GPU.
    void signal_drawn() const;
    /// Makes GL's next commands wait for `computed`. The host goes on.
    void wait_computed() const;

    std::unique_ptr<Exported> drawn;
    std::unique_ptr<Exported> computed;

private:
    gl::Semaphore gl_drawn_;
    gl::Semaphore gl_computed_;
    std::vector<GLuint> buffers_;
    std::vector<GLuint> textures_;
    std::vector<GLenum> layouts_;
};

}  // namespace baton::interop
