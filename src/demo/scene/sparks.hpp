// Draws the deformers' clouds.
#pragma once

#include "baton/pipeline.hpp"
#include "device/gl/objects.hpp"

namespace baton::scene {

class Sparks {
public:
    /// `follows` says that the last call drew the frame before this one.
    void draw(const Canvas& canvas, bool follows);

private:
    struct Kept {
        gl::Buffer positions;
        std::size_t points = 0;
    };

    gl::Program program_ =
        gl::make_program({{GL_VERTEX_SHADER, "sparks.vert"}, {GL_FRAGMENT_SHADER, "sparks.frag"}});
    gl::VertexArray vertices_ = gl::create<gl::VertexArray>(glCreateVertexArrays);
    std::vector<Kept> last_;
};

}  // namespace baton::scene
