// Copies a caller's texture, of any colour format, into one that the pipeline lends.
#pragma once

#include <map>

#include "gl/objects.hpp"

namespace baton::pipeline {

/// Leaves GL's state as it was.
class Blitter {
public:
    /// Throws unless `texture` is a 2D texture with storage, and not of integers.
    static Size size_of(GLuint texture);
    void copy(GLuint from, GLuint to, Format format, Size size);

private:
    std::map<std::pair<Format, bool>, gl::Program> programs_;
    gl::Sampler sampler_;
};

}  // namespace baton::pipeline
