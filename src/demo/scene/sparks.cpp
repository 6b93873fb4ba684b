#include "demo/scene/sparks.hpp"

#include "demo/scene/figure.hpp"

namespace baton::scene {

void Sparks::draw(const Canvas& canvas, bool follows) {
    constexpr GLuint last_P = 3;
    constexpr GLuint depth = 1;
    constexpr GLuint motion = 3;
    glUseProgram(program_.get());
    glEnable(GL_PROGRAM_POINT_SIZE);
    glEnable(GL_BLEND);
    glBlendFunc(GL_ONE, GL_ONE);
    glBlendEquationi(depth, GL_MIN);
    glBlendFuncSeparatei(motion, GL_SRC_ALPHA, GL_ONE_MINUS_SRC_ALPHA, GL_ZERO, GL_ONE);
    glDepthMask(GL_FALSE);
    last_.resize(canvas.geometry.size());
    for (std::size_t i = 0; i < last_.size(); ++i) {
        const Geometry& cloud = canvas.geometry[i];
        Kept& kept = last_[i];
        if (kept.points != cloud.points || canvas.input("motion") == 0) kept = {};
        if (!cloud.cloud) continue;
        bind_attribute(vertices_, last_P, 3,
                       follows && kept.positions ? kept.positions.get() : cloud.buffer, 0);
        attach(vertices_, cloud);
        glDrawArrays(GL_POINTS, 0, static_cast<GLsizei>(cloud.points));
        if (canvas.input("motion") == 0) continue;
        if (!kept.positions) kept = {gl::make_buffer(12 * cloud.points), cloud.points};
        glCopyNamedBufferSubData(cloud.buffer, kept.positions.get(), 0, 0,
                                 static_cast<GLsizeiptr>(12 * cloud.points));
    }
    glDepthMask(GL_TRUE);
    glBlendEquation(GL_FUNC_ADD);
    glDisable(GL_BLEND);
    // Lent objects may be deleted before the next frame, and a binding would keep their memory.
    glVertexArrayVertexBuffers(vertices_.get(), 0, 4, nullptr, nullptr, nullptr);
}

}  // namespace baton::scene
