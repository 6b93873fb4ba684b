// The Dear ImGui panel. Each of its tabs has a file.
#pragma once

#include <deque>

#include "demo/ui/chain_editor.hpp"
#include "demo/ui/file_chooser.hpp"
#include "demo/ui/race.hpp"
#include "demo/ui/recorder.hpp"
#include "demo/ui/recovery.hpp"
#include "demo/ui/timeline.hpp"
#include "demo/ui/tour.hpp"
#include "demo/ui/viewer.hpp"

namespace baton::ui {

class Panel {
public:
    enum class Shot { none, picture, with_panel, linear };

    struct PastFrame {
        float milliseconds = 0;
        std::string title;
    };

    Panel(Studio& studio, Viewer& viewer, Watch& watch)
        : studio_(studio), viewer_(viewer), watch_(watch) {}

    void draw();
    void toggle_tour();
    void move_tour(int by);
    void toggle_recording();
    void ask_to_open();
    void ask_to_save();
    /// Opens the preset that `recovery` offers.
    void restore_edits();
    [[nodiscard]] Watch& watch() const { return watch_; }
    [[nodiscard]] static float width();
    /// The median of the last few frames, in milliseconds; never zero.
    [[nodiscard]] double recent_frame_time() const;

    bool visible = true;
    bool help = false;
    bool inspecting = false;
    bool quit = false;
    Shot shot = Shot::none;
    bool vsync = true;
    bool full_screen = false;
    bool wants_times = false;  ///< Something that was drawn shows what the watch records.
    std::deque<PastFrame> history;
    Timeline timeline;
    Tour tour;
    Race race;
    FileChooser chooser;
    Recorder recorder;
    Recovery recovery;
    float render_scale = 1;
    bool automatic_scale = false;
    Path last_screenshot;

private:
    [[nodiscard]] float covered(float needed) const;
    void menus();
    void frame_graph();
    void messages(float above);
    void compiling(float above);
    void tour_view();
    void help_page();
    void time_row();
    void effects_tab();
    void mode_tab();
    void mode_row(const char* name, const char* help, std::string Mode::* part);
    void route_view();
    void measurements();
    const Race::Entry* race_chart();
    void inspect_tab();
    void kernels_tab();

    Studio& studio_;
    Viewer& viewer_;
    Watch& watch_;
    std::string source_;
    ChainEditor chain_editor_;
    std::map<std::string, double> copy_rates_;  ///< By device.
    std::string opened_group_;
};

}  // namespace baton::ui
