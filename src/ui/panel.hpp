// The Dear ImGui panel. Each of its tabs has a file.
#pragma once

#include <deque>

#include "bench/bench.hpp"
#include "ui/viewer.hpp"

namespace baton::ui {

class Panel {
public:
    enum class Shot { none, picture, with_panel, linear };

    Panel(Studio& studio, Viewer& viewer) : studio_(studio), viewer_(viewer) {}

    void draw();
    /// Times the next mode, if the modes are being measured. It uses GL, so it runs before a frame.
    void measure_next();
    [[nodiscard]] bool is_measuring() const { return !unmeasured_.empty(); }
    [[nodiscard]] static float width();
    /// The median of the last few frames, in milliseconds; never zero.
    [[nodiscard]] double recent_frame_time() const;

    bool visible = true;
    bool help = false;
    bool inspecting = false;
    bool quit = false;
    Shot shot = Shot::none;
    std::deque<FrameCost> history;
    float render_scale = 1;
    bool automatic_scale = false;
    Path last_screenshot;

private:
    [[nodiscard]] float covered(float needed) const;
    void menus();
    void frame_graph();
    void messages();
    void help_page();
    void effects_tab();
    void chain_editor(Chain& chain, bool deformers);
    void mode_tab();
    void mode_row(const char* name, const char* help, std::string Mode::* part);
    void measurements();
    void inspect_tab();
    void kernels_tab();

    Studio& studio_;
    Viewer& viewer_;
    std::string path_;
    std::string source_;
    std::vector<std::string> addable_;
    std::unique_ptr<Pipeline> bench_;
    std::deque<Mode> unmeasured_;
    std::vector<bench::Row> measured_;
};

}  // namespace baton::ui
