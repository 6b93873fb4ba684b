#include "tools/bench/by_hand.hpp"

#include <fmt/format.h>

#include <cmath>

#include "compiler/plan/plan.hpp"
#include "runtime/exec/blue_noise.hpp"

namespace baton::bench {
namespace {

constexpr float vignette = 0.4F;
constexpr Size noise_size{plan::blue_noise_side, plan::blue_noise_side};

gl::Program make(std::string_view role) {
    return gl::make_program({{GL_COMPUTE_SHADER, "bench_chain.comp"}},
                            fmt::format("#define {}", role));
}

void dispatch(GLuint target, GLenum format, Size size) {
    glBindImageTexture(0, target, 0, GL_FALSE, 0, GL_READ_WRITE, format);
    // The passes that make the result take four pixels for each invocation.
    const int rows = format == GL_RGBA8 ? 16 : 4;
    glDispatchCompute((size.width + 31) / 32, (size.height + rows - 1) / rows, 1);
    glMemoryBarrier(GL_TEXTURE_FETCH_BARRIER_BIT | GL_SHADER_IMAGE_ACCESS_BARRIER_BIT |
                    GL_TEXTURE_UPDATE_BARRIER_BIT);
}

/// As in cl/effects/bloom.cl.
float beyond(int level, Size size) {
    const auto fraction = [](double width) {
        return width > 6 ? 0 : std::pow(0.65, std::max(width, 0.0));
    };
    const double width = level - std::log2(size.height / 1080.0);
    const double below = std::floor(width);
    return static_cast<float>(std::lerp(fraction(below), fraction(below + 1), width - below));
}

void use_glow(GLuint texture, Size size, float fraction) {
    glBindTextureUnit(2, texture);
    glUniform4f(0, 1 / static_cast<float>(size.width), 1 / static_cast<float>(size.height),
                fraction, vignette);
}

}  // namespace

ByHand::ByHand(Size size)
    : size_(size),
      grade_(make("GRADE")),
      down_(make("DOWN")),
      up_(make("UP")),
      bloom_(make("BLOOM")),
      noise_(gl::make_texture(Format::r32f, noise_size)) {
    gl::write_texture(noise_.get(), {Format::r32f, noise_size}, runtime::blue_noise().data());
    while (levels_.empty() ||
           (beyond(static_cast<int>(levels_.size()), size_) > 0 && levels_.size() < 9)) {
        size = {(size.width + 1) / 2, (size.height + 1) / 2};
        levels_.push_back({size, gl::make_texture(Format::rgba16f, size)});
    }
}

void ByHand::grade(GLuint from, GLuint to) const {
    glUseProgram(grade_.get());
    glUniform4f(0, std::sqrt(2.0F), 1.1F, 1.2F, vignette);
    glBindTextureUnit(0, from);
    glBindTextureUnit(1, noise_.get());
    dispatch(to, GL_RGBA8, size_);
}

void ByHand::bloom(GLuint from, GLuint to) const {
    glUseProgram(down_.get());
    use_glow(from, size_, 0);
    for (const Level& level : levels_) {
        dispatch(level.texture.get(), GL_RGBA16F, level.size);
        use_glow(level.texture.get(), level.size, 0);
    }
    glUseProgram(up_.get());
    for (int i = static_cast<int>(levels_.size()) - 1; i > 0; --i) {
        use_glow(levels_[i].texture.get(), levels_[i].size,
                 beyond(i, size_) / beyond(i - 1, size_));
        dispatch(levels_[i - 1].texture.get(), GL_RGBA16F, levels_[i - 1].size);
    }
    glUseProgram(bloom_.get());
    use_glow(levels_[0].texture.get(), levels_[0].size, 0.05F * beyond(0, size_));
    glBindTextureUnit(0, from);
    glBindTextureUnit(1, noise_.get());
    dispatch(to, GL_RGBA8, size_);
}

}  // namespace baton::bench
