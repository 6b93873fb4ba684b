// The panel's look, and its small parts.
#pragma once

#include <fmt/format.h>
#include <imgui.h>

#include <string>

#include "baton/reflection.hpp"

namespace baton::ui {

// Each colour has one meaning.
constexpr ImU32 text_colour = IM_COL32(228, 230, 238, 255);
constexpr ImU32 quiet = IM_COL32(150, 155, 172, 255);  ///< Names, remarks, and the host's work.
constexpr ImU32 accent = IM_COL32(255, 170, 80, 255);  ///< What is chosen, or is to be read first.
constexpr ImU32 bad = IM_COL32(255, 110, 105, 255);    ///< An error, or time that is lost.
constexpr ImU32 copying = IM_COL32(245, 238, 200, 255);
constexpr ImU32 well = IM_COL32(10, 11, 16, 255);  ///< Behind a chart.
/// An API's, by the name of its back end or of its lane.
inline ImU32 colour_of(std::string_view api) {
    return api == "cuda" || api == "CUDA"       ? IM_COL32(120, 210, 130, 255)
           : api == "opencl" || api == "OpenCL" ? IM_COL32(200, 150, 255, 255)
                                                : IM_COL32(100, 180, 255, 255);
}
constexpr ImU32 faded(ImU32 colour, unsigned alpha) {
    return (colour & 0xffffffU) | alpha << 24U;
}

constexpr int fixed_window = ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize |
                             ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoSavedSettings;

/// Loads the fonts at this scale: for text, for code and for titles.
void set_theme(float scale, float density);

void wrapped(const std::string& text, ImU32 colour = text_colour);
void code_text(const std::string& text, ImU32 colour, bool wrap);
void large_text(const std::string& text, ImU32 colour);
void heading(const char* text);
/// The text, or as much of its start as fits in `width` with three dots.
std::string shortened(std::string text, float width);
/// `BeginCombo` for a text that may be too long for its box.
bool begin_menu_box(const char* id, const std::string& shown, ImGuiComboFlags flags = 0);
/// For the last item, also if it is disabled.
void tooltip(const std::string& text);
/// Starts a row: the name at the left, and the next item across the rest.
void label(const std::string& name, const std::string& help = "");
/// A button that shows whether it is the chosen one. It is greyed if there is a reason against it.
bool choice(const std::string& name, bool chosen, const std::string& reason = "", float width = 0);
/// A bar across the panel, filled to `fraction`, with text at both ends. `margin` stays free at its
/// right.
void bar(const std::string& name, const std::string& value, double fraction, ImU32 colour,
         float margin = 0);
/// 1, 2 or 5 times a power of ten: the least such step whose ticks are `apart` or more, on an axis
/// that shows `span` across `width`.
double tick_step(double span, float width, float apart);
/// True when Enter is pressed.
bool text_input(const char* id, const char* hint, std::string& text);

/// The editor that suits the parameter. True if it has changed `text`, which is the value as
/// written.
bool edit_value(const ParameterInfo& parameter, std::string& text);

}  // namespace baton::ui
