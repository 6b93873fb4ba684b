// Chains written by hand in GLSL, as peers. Each needs a current context.
#pragma once

#include "device/gl/objects.hpp"

namespace baton::bench {

/// From RGBA16F textures of one size to RGBA8 ones.
class ByHand {
public:
    explicit ByHand(Size size);

    /// `exposure:stops=0.5 grade:contrast=1.1:saturation=1.2 tonemap vignette dither`.
    void grade(GLuint from, GLuint to) const;
    /// `bloom tonemap vignette dither`, in 14 dispatches that filter with the texture units.
    void bloom(GLuint from, GLuint to) const;

private:
    struct Level {
        Size size;
        gl::Texture texture;
    };

    Size size_;
    gl::Program grade_;
    gl::Program down_;
    gl::Program up_;
    gl::Program bloom_;
    gl::Texture noise_;
    std::vector<Level> levels_;
};

}  // namespace baton::bench
