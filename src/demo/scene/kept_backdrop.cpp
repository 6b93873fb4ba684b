#include "demo/scene/kept_backdrop.hpp"

#include <algorithm>

#include "demo/scene/figure.hpp"

namespace baton::scene {
namespace {

constexpr int strips_in_a_round = 24;
/// In pixels. With the first sample at the centre, they cover a pixel evenly.
constexpr std::array<glm::vec2, 4> shifts{
    {{-0.2F, -0.4F}, {0.2F, 0.4F}, {0.4F, -0.2F}, {-0.4F, 0.2F}}};
constexpr int all_strips = strips_in_a_round * shifts.size();

bool sees_the_same(const ViewBlock& a, const ViewBlock& b) {
    return a.to_clip == b.to_clip && a.to_last_clip == b.to_last_clip && a.jitter == b.jitter;
}

void copy_texture(GLuint from, GLuint to, Size size) {
    glCopyImageSubData(from, GL_TEXTURE_2D, 0, 0, 0, 0, to, GL_TEXTURE_2D, 0, 0, 0, 0, size.width,
                       size.height, 1);
}

}  // namespace

std::vector<KeptBackdrop::Attachment> KeptBackdrop::attachments_of(const Canvas& canvas) {
    std::vector<Attachment> all;
    for (const GLenum point : {GL_COLOR_ATTACHMENT0, GL_COLOR_ATTACHMENT1, GL_COLOR_ATTACHMENT2,
                               GL_COLOR_ATTACHMENT3, GL_DEPTH_ATTACHMENT}) {
        GLint name = 0;
        GLint format = 0;
        glGetNamedFramebufferAttachmentParameteriv(canvas.framebuffer, point,
                                                   GL_FRAMEBUFFER_ATTACHMENT_OBJECT_NAME, &name);
        if (name != 0) glGetTextureLevelParameteriv(name, 0, GL_TEXTURE_INTERNAL_FORMAT, &format);
        all.push_back({static_cast<GLuint>(name), format});
    }
    return all;
}

void KeptBackdrop::draw(const Canvas& canvas, const ViewBlock& view, const Trace& trace) {
    const std::vector<Attachment> attachments = attachments_of(canvas);
    if (!sees_the_same(view, view_) ||
        !std::ranges::equal(attachments, copies_, {}, &Attachment::format, &Copy::format)) {
        view_ = view;
        strips_ = 0;
        trace(view);
        return keep(attachments, canvas.size);
    }
    for (std::size_t i = 0; i < copies_.size(); ++i) {
        if (copies_[i].texture)
            copy_texture(copies_[i].texture.get(), attachments[i].texture, canvas.size);
    }
    if (strips_ == all_strips) return;
    smooth_next_strip(trace);
    copy_texture(canvas.colour, copies_[0].texture.get(), canvas.size);
}

/// Only the colour is averaged: a mean of depths or normals would belong to no surface.
void KeptBackdrop::smooth_next_strip(const Trace& trace) {
    const int round = strips_ / strips_in_a_round;
    const int strip = strips_++ % strips_in_a_round;
    const glm::ivec2 size(view_.jitter.z, view_.jitter.w);
    const int bottom = size.y * strip / strips_in_a_round;
    glScissor(0, bottom, size.x, size.y * (strip + 1) / strips_in_a_round - bottom);
    glBlendColor(0, 0, 0, 1 / static_cast<float>(round + 2));
    glBlendFunc(GL_CONSTANT_ALPHA, GL_ONE_MINUS_CONSTANT_ALPHA);
    ViewBlock shifted = view_;
    shifted.jitter += glm::vec4(shifts.at(round), 0, 0);
    glEnable(GL_SCISSOR_TEST);
    blend_only_colour(true);
    trace(shifted);
    blend_only_colour(false);
    glDisable(GL_SCISSOR_TEST);
}

void KeptBackdrop::keep(const std::vector<Attachment>& attachments, Size size) {
    copies_.resize(attachments.size());
    for (std::size_t i = 0; i < copies_.size(); ++i) {
        const auto [texture, format] = attachments[i];
        Copy& copy = copies_[i];
        if (copy.format != format || (copy.texture && gl::texture_size(copy.texture.get()) != size))
            copy = {{}, format};
        if (texture == 0) continue;
        if (!copy.texture) {
            copy.texture = gl::make_texture_name();
            glTextureStorage2D(copy.texture.get(), 1, format, size.width, size.height);
        }
        copy_texture(texture, copy.texture.get(), size);
    }
}

}  // namespace baton::scene
