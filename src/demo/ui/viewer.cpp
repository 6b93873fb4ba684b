#include "demo/ui/viewer.hpp"

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/format.hpp"

namespace baton::ui {
namespace {

/// A blocking copy, on the same back end if that has one; else the mode that is running.
Mode plainest_mode(const Studio& studio) {
    Mode found = studio.live.status.mode;
    for (const ModeInfo& each : studio.live.pipeline.modes()) {
        if (!each.obstacle.empty() || each.mode.route != "copy" || each.mode.sync != "finish")
            continue;
        found = each.mode;
        if (found.backend == studio.live.status.mode.backend) break;
    }
    return found;
}

/// How much of the texture a picture of that size fills.
std::array<float, 2> part_of(GLuint texture, Size size) {
    const Size whole = texture == 0 ? size : gl::texture_size(texture);
    return {static_cast<float>(size.width) / static_cast<float>(whole.width),
            static_cast<float>(size.height) / static_cast<float>(whole.height)};
}

}  // namespace

void Viewer::compare(Studio& studio) {
    // In place, the frame that both other views need is gone.
    if (studio.live.status.in_place) view = View::result;
    if (view != View::difference) {
        other_.pipeline.reset();
        other_result_ = {};
        return;
    }
    if (studio.frames.result().texture == 0) return;
    if (other_mode == Mode{}) other_mode = plainest_mode(studio);
    Settings settings = OffscreenRenderer::settings_like(studio.live.pipeline, other_mode);
    settings.background_build = settings.z_buffer = false;
    const bool compared = studio.messages.attempt([&] {
        const bool goes_on = other_.pipeline && other_.pipeline->settings().mode == settings.mode &&
                             same_steps(other_.pipeline->settings().effects, settings.effects);
        other_.prepare(studio.live.pipeline, settings);
        if (!goes_on) {
            // Effects with state must start together.
            other_.pipeline->restart();
            studio.playback.seek(studio.playback.time.seconds);
        }
        const Result result = studio.frames.result();
        other_result_ = other_.process(result.input, result.input_size, result.inputs,
                                       result.camera, result.time);
    });
    if (!compared) view = View::result;
}

void Viewer::present(const Result& result, const Settings& settings, Size window, int left) {
    glViewport(0, 0, window.width, window.height);
    if (result.texture == 0) return glClear(GL_COLOR_BUFFER_BIT);
    const auto room = static_cast<float>(std::max(window.width - left, 1));
    const auto height = static_cast<float>(window.height);
    const auto [across, down] =
        std::array{static_cast<float>(result.size.width), static_cast<float>(result.size.height)};
    // A scaled frame is a rounding away from the window's shape, and should still fill it.
    const bool fills = std::abs(across / down * height - room) < 3 * room / across;
    const float scale = zoom * std::min(room / across, height / down);
    place_[2] = fills ? zoom * room : scale * across;
    place_[3] = fills ? zoom * height : scale * down;
    place_[0] = static_cast<float>(left) + (room - place_[2]) / 2 + pan[0];
    place_[1] = (height - place_[3]) / 2 + pan[1];

    const bool differs = view == View::difference && other_result_.texture != 0;
    const bool nearest = scale > 2 && zoom > 1;
    // Without a GPU, every instruction of this shader costs a frame rate.
    const bool plain = is_encoded(result.format) && !nearest && scale >= 1;
    const bool transparent = settings.format.alpha != Alpha::none;
    const std::string defines =
        fmt::format("#define COMPARE {:d}\n#define PLAIN {:d}\n#define TRANSPARENT {:d}",
                    differs || view == View::wipe, plain && !transparent, transparent);
    gl::Program& program = programs_[defines];
    if (!program)
        program = gl::make_program(
            {{GL_VERTEX_SHADER, "quad.vert"}, {GL_FRAGMENT_SHADER, "present.frag"}}, defines);
    GLint drawn_format = 0;
    glGetTextureLevelParameteriv(result.input, 0, GL_TEXTURE_INTERNAL_FORMAT, &drawn_format);
    const bool other_encoded = differs ? is_encoded(result.format) : drawn_format == GL_RGBA8;
    const auto location = [&](const char* name) {
        return glGetUniformLocation(program.get(), name);
    };
    glUseProgram(program.get());
    glUniform4fv(0, 1, place_.data());
    glUniform3i(location("style"), is_encoded(result.format) ? 1 : 0, other_encoded ? 1 : 0,
                nearest ? 1 : 0);
    glUniform2f(location("compare"), wipe * static_cast<float>(window.width), differs ? gain : 0);
    const auto [x, y] = part_of(result.texture, result.size);
    const auto [z, w] = differs ? part_of(other_result_.texture, other_result_.size)
                                : part_of(result.input, result.input_size);
    glUniform4f(location("parts"), x, y, z, w);
    const bool straight = settings.out_format.alpha == Alpha::straight;
    const bool other_straight = differs ? straight : settings.format.alpha == Alpha::straight;
    glUniform2i(location("straight"), straight ? 1 : 0, other_straight ? 1 : 0);
    const std::array<GLuint, 2> textures{result.texture,
                                         differs ? other_result_.texture : result.input};
    glBindTextures(0, 2, textures.data());
    glBindVertexArray(nothing_.get());
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glBindTextures(0, 2, nullptr);
}

std::pair<std::array<int, 2>, Size> Viewer::fitted() const {
    std::array<int, 2> corner{};
    std::array<int, 2> sides{};
    for (const int axis : {0, 1}) {
        const float side = place_[2 + axis] / zoom;
        const float middle = place_[axis] - pan[axis] + place_[2 + axis] / 2;
        corner[axis] = static_cast<int>(std::lround(middle - side / 2));
        sides[axis] = static_cast<int>(std::lround(middle + side / 2)) - corner[axis];
    }
    return {corner, {sides[0], sides[1]}};
}

void Viewer::measure(const Result& result) {
    if (measuring_) {
        if (glClientWaitSync(measuring_.get(), 0, 0) == GL_TIMEOUT_EXPIRED) return;
        glGetNamedBufferSubData(measured_.get(), 0, sizeof readings, &readings);
    }
    if (result.texture == 0) return;
    if (!inspect_) inspect_ = gl::make_program({{GL_COMPUTE_SHADER, "inspect.comp"}});
    const bool differs = view == View::difference && other_result_.texture != 0;
    const int stride = std::max(result.size.width / 240, 1);
    const std::array<int, 2> at = cursor.value_or(std::array{0, 0});
    glClearNamedBufferData(measured_.get(), GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, nullptr);
    glUseProgram(inspect_.get());
    glUniform2i(0, at[0], at[1]);
    glUniform2i(2, result.input_size.width, result.input_size.height);
    glUniform2i(3, result.size.width, result.size.height);
    glUniform3i(1, is_encoded(result.format) ? 1 : 0, differs ? 1 : 0, stride);
    const std::array<GLuint, 3> textures{result.texture, result.input,
                                         differs ? other_result_.texture : result.texture};
    glBindTextures(0, 3, textures.data());
    glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, measured_.get());
    const int group = 16 * (differs ? 1 : stride);
    glDispatchCompute(result.size.width / group + 1, result.size.height / group + 1, 1);
    glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT);
    glBindTextures(0, 3, nullptr);
    measuring_ = gl::make_fence();
}

void Viewer::point_at(float x, float y, Size picture) {
    const float u = (x - place_[0]) / place_[2];
    const float v = (y - place_[1]) / place_[3];
    cursor.reset();
    if (u < 0 || u >= 1 || v < 0 || v >= 1) return;
    cursor = {static_cast<int>(u * static_cast<float>(picture.width)),
              static_cast<int>(v * static_cast<float>(picture.height))};
}

void Viewer::zoom_at(float x, float y, float factor) {
    factor = std::clamp(zoom * factor, 0.25F, 512.0F) / zoom;
    zoom *= factor;
    pan[0] += (place_[0] + place_[2] / 2 - x) * (factor - 1);
    pan[1] += (place_[1] + place_[3] / 2 - y) * (factor - 1);
}

}  // namespace baton::ui
