// Puts the result on the screen, and measures it without ever waiting for the GPU.
#pragma once

#include "demo/ui/studio.hpp"
#include "device/gl/objects.hpp"

namespace baton::ui {

/// The block `Readings` in shaders/inspect.comp.
struct Readings {
    std::array<float, 4> result_pixel{};
    std::array<float, 4> drawn_pixel{};
    std::array<std::array<std::uint32_t, 64>, 3> bins{};
    float largest_difference = 0;
};

class Viewer {
public:
    enum class View { result, wipe, difference };

    /// Runs the result's frame through `other_mode` too, if the difference is being shown.
    void compare(Studio& studio);
    /// Draws into the bound framebuffer. `left` pixels of the window are kept free when fitting.
    void present(const Result& result, const Settings& settings, Size window, int left);
    /// The corner and size, in the window, of the last picture if it were not zoomed or panned.
    [[nodiscard]] std::pair<std::array<int, 2>, Size> fitted() const;
    /// Starts a measurement, and takes in the last one if it is ready.
    void measure(const Result& result);

    /// Positions are in the window's pixels, from the bottom left.
    void point_at(float x, float y, Size picture);
    void zoom_at(float x, float y, float factor);

    View view = View::result;
    float wipe = 0.6F;  ///< Across the window.
    float gain = 32;
    Mode other_mode;
    float zoom = 1;
    std::array<float, 2> pan{};
    std::optional<std::array<int, 2>> cursor;
    Readings readings;

private:
    std::array<float, 4> place_{0, 0, 1, 1};
    std::map<std::string, gl::Program> programs_;
    gl::Program inspect_;
    gl::VertexArray nothing_ = gl::create<gl::VertexArray>(glCreateVertexArrays);
    gl::Buffer measured_ = gl::make_buffer(sizeof(Readings));
    gl::Sync measuring_;
    OffscreenRenderer other_;
    Result other_result_;
};

}  // namespace baton::ui
