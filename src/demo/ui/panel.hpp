// Draws the Dear ImGui panel. Each tab has a file.
#pragma once

#include "demo/ui/app.hpp"

namespace baton::ui {

void draw_panel(App& app);
float panel_width();
/// How much of the window's left side to keep clear of: the panel, if that leaves `needed`.
float covered(const App& app, float needed);

void mode_bar(App& app);
void effects_tab(App& app);
void mode_tab(App& app);
void route_view(App& app);
void inspect_tab(App& app);
void kernels_tab(App& app);
/// Gives the y of its lower edge.
float tour_view(App& app);

// These lie over the picture. `above` is the height that the timeline takes.
void show_messages(App& app, float above);
void show_compiling(App& app, float above);
void show_ranking(App& app, float above);
void help_page(App& app);
void show_source(App& app);

}  // namespace baton::ui
