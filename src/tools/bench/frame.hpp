// GL's side of a timed frame: it fills a texture with a numbered pattern, and checks the result.
#pragma once

#include "core/error.hpp"
#include "device/gl/objects.hpp"
#include "tools/bench/measure.hpp"

namespace baton::bench {

/// It uses compute shaders, because data-centre GPUs rasterise slowly.
class Frame {
public:
    explicit Frame(Size size) : size_(size) {}

    void fill(GLuint texture, int number) const { run(fill_, 0, texture, GL_RGBA16F, number); }
    void tonemap(GLuint from, GLuint to) const { run(tonemap_, from, to, GL_RGBA8, -1); }

    void check(GLuint result, int number) const {
        glUseProgram(check_.get());
        glUniform1i(0, number);
        glBindTextureUnit(0, result);
        glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, log_.get());
        glDispatchCompute(1, 1, 1);
        glBindTextureUnit(0, 0);
    }

    void expect_all_right() const {
        GLuint wrong = 0;
        glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
        glGetNamedBufferSubData(log_.get(), 0, sizeof wrong, &wrong);
        if (wrong != 0)
            throw WrongResult(fmt::format("{} sampled pixels were stale or wrong", wrong));
    }

private:
    static gl::Program make(std::string_view role) {
        return gl::make_program({{GL_COMPUTE_SHADER, "bench_frame.comp"}},
                                fmt::format("#define {}", role));
    }

    void run(const gl::Program& program, GLuint from, GLuint to, GLenum format, int number) const {
        glUseProgram(program.get());
        if (number >= 0) glUniform1i(0, number);
        glBindTextureUnit(0, from);
        glBindImageTexture(0, to, 0, GL_FALSE, 0, GL_WRITE_ONLY, format);
        glDispatchCompute((size_.width + 31) / 32, (size_.height + 7) / 8, 1);
        glMemoryBarrier(GL_ALL_BARRIER_BITS);
        glBindImageTexture(0, 0, 0, GL_FALSE, 0, GL_WRITE_ONLY, format);
    }

    static constexpr GLuint zero = 0;
    Size size_;
    gl::Program fill_ = make("FILL");
    gl::Program tonemap_ = make("TONEMAP");
    gl::Program check_ = make("CHECK");
    gl::Buffer log_ = gl::make_buffer(sizeof zero, &zero);
};

}  // namespace baton::bench
