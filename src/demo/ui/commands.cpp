// What the menus and the keys both do.
#include "demo/ui/app.hpp"
#include "demo/ui/saving.hpp"

namespace baton::ui {

void ask_to_open(App& app) {
    app.studio.messages.attempt([&] {
        app.chooser.ask(FileChooser::Purpose::open, "Open a picture, clip, model, preset or effect",
                        [&app](const Path& file) { open_file(app.studio, file); });
    });
}

void ask_to_save(App& app) {
    app.studio.messages.attempt([&] {
        app.chooser.ask(FileChooser::Purpose::save, "Save a preset", [&app](const Path& file) {
            const Preset& defaults = app.studio.loaded.scene->defaults;
            app.studio.messages.tell("saved " +
                                     save_chosen_preset(as_edited(app.studio), defaults, file));
            app.studio.edits.mark_saved(app.studio.loaded.preset);
        });
    });
}

void restore_edits(App& app) {
    if (app.recovery.offered().empty() ||
        !use_preset(app.studio, app.recovery.offered(), NativeCode::allowed))
        return;
    app.studio.edits.mark_saved(std::nullopt);
    app.studio.messages.attempt([&] {
        app.recovery.keep(as_edited(app.studio));
        app.recovery.discard_offered();
        app.studio.messages.tell("restored the unsaved edits");
    });
}

void toggle_recording(App& app) {
    if (app.recorder.is_recording()) return app.recorder.stop();
    if (app.studio.messages.attempt([&] { app.recorder.start(); }))
        app.studio.messages.tell("recording; F9 ends it");
}

void move_tour(App& app, int by) {
    if (!app.tour.is_on() || app.tour.position + by < 0) return;
    const std::string left = app.tour.stops[app.tour.position].title;
    const bool is_recorded =
        app.tour.has_entered() && app.profiler.is_current() && !app.studio.live.status.building;
    app.profiler.frozen = false;
    app.tour.move(app.studio, by);
    app.timeline.pinned = {};
    if (!is_recorded || by != 1 || !app.tour.is_on() ||
        app.tour.stops[app.tour.position].starts_afresh)
        return;
    app.timeline.pinned = app.profiler.typical;
    app.timeline.pinned.stop = left;
}

void toggle_tour(App& app) {
    app.tour.is_on() ? app.tour.end(app.studio) : app.tour.start(app.studio);
    app.invitation.close();
    app.timeline.visible |= app.tour.is_on();
    app.timeline.pinned = {};
    app.profiler.frozen = false;
}

}  // namespace baton::ui
