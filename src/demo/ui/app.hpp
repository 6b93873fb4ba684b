// All that the window's loop, its input and its panel share.
#pragma once

#include "demo/ui/chain_editor.hpp"
#include "demo/ui/file_chooser.hpp"
#include "demo/ui/frame_pace.hpp"
#include "demo/ui/invitation.hpp"
#include "demo/ui/mode_timings.hpp"
#include "demo/ui/recorder.hpp"
#include "demo/ui/recovery.hpp"
#include "demo/ui/timeline.hpp"
#include "demo/ui/tour.hpp"
#include "demo/ui/viewer.hpp"

namespace baton::ui {

enum class Shot { none, picture, with_panel, linear };

/// What keys and menus switch.
struct Switches {
    bool visible = true;  ///< The panel.
    bool help = false;
    bool vsync = true;
    bool full_screen = false;
    bool quit = false;
    bool escapes = false;    ///< Esc was pressed, to close a menu or what lies over the picture.
    Shot shot = Shot::none;  ///< The screenshot that is asked for.
};

/// What the tabs keep from frame to frame.
struct TabState {
    bool inspecting = false;
    bool wants_times = false;  ///< Something that was drawn shows what the profiler records.
    ChainEditor chain_editor;
    std::string source;  ///< The generated text that is shown.
    std::string opened_group;
    std::map<std::string, double> copy_rates;  ///< By device.
};

/// It only holds the parts. The functions in commands.cpp and panel.hpp work on them.
struct App {
    explicit App(const Start& start) : profiler(start.trace), studio(start) {}

    Profiler profiler;
    Studio studio;
    Viewer viewer;
    Switches switches;
    TabState tabs;
    FramePace pace;
    Timeline timeline;
    Tour tour;
    Invitation invitation;
    ModeTimings timings;
    FileChooser chooser;
    Recorder recorder;
    Recovery recovery;
    Path last_screenshot;
};

void toggle_tour(App& app);
void move_tour(App& app, int by);
void toggle_recording(App& app);
void ask_to_open(App& app);
void ask_to_save(App& app);
/// Opens the preset that `App::recovery` offers.
void restore_edits(App& app);

}  // namespace baton::ui
