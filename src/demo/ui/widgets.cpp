#include "demo/ui/widgets.hpp"

#include <algorithm>
#include <array>
#include <cmath>

// The build gives the fonts' paths.
asm(".pushsection .rodata\n"
    "baton_text_font: .incbin \"" BATON_TEXT_FONT
    "\"\nbaton_text_font_end:\n"
    "baton_code_font: .incbin \"" BATON_CODE_FONT "\"\nbaton_code_font_end:\n.popsection");
extern "C" [[gnu::visibility("hidden")]] char baton_text_font[], baton_text_font_end[],
    baton_code_font[], baton_code_font_end[];

namespace baton::ui {
namespace {

void add_font(char* start, const char* end, float pixels) {
    ImFontConfig borrowed;
    borrowed.FontDataOwnedByAtlas = false;
    ImGui::GetIO().Fonts->AddFontFromMemoryTTF(start, static_cast<int>(end - start),
                                               std::round(pixels), &borrowed);
}

}  // namespace

void set_theme(float scale, float density) {
#if IMGUI_VERSION_NUM >= 19200
    // It draws glyphs at the framebuffer's density by itself.
    density = 1;
#else
    ImGui::GetIO().FontGlobalScale = 1 / density;
#endif
    ImGui::GetIO().Fonts->Clear();
    add_font(baton_text_font, baton_text_font_end, 15 * scale * density);
    add_font(baton_code_font, baton_code_font_end, 13 * scale * density);
    add_font(baton_text_font, baton_text_font_end, 24 * scale * density);

    ImGuiStyle& style = ImGui::GetStyle() = ImGuiStyle();
    style.WindowRounding = style.PopupRounding = 8;
    style.FrameRounding = style.GrabRounding = style.TabRounding = 4;
    style.WindowBorderSize = 0;
    style.WindowPadding = {12, 10};
    style.FramePadding = {7, 4};
    style.ItemSpacing = {5, 5};
    style.ScrollbarSize = style.GrabMinSize = 9;
    style.DisabledAlpha = 0.35F;
    style.ScaleAllSizes(scale);
    const auto paint = [&](ImU32 colour, std::initializer_list<ImGuiCol> parts) {
        for (const ImGuiCol part : parts)
            style.Colors[part] = ImGui::ColorConvertU32ToFloat4(colour);
    };
    paint(text_colour, {ImGuiCol_Text});
    paint(quiet, {ImGuiCol_TextDisabled});
    paint(IM_COL32(19, 20, 28, 240), {ImGuiCol_WindowBg});
    paint(IM_COL32(27, 29, 40, 255), {ImGuiCol_PopupBg, ImGuiCol_TitleBg, ImGuiCol_TitleBgActive});
    paint(0, {ImGuiCol_Tab, ImGuiCol_ScrollbarBg, ImGuiCol_MenuBarBg});
    paint(IM_COL32(40, 43, 57, 255),
          {ImGuiCol_FrameBg, ImGuiCol_Button, ImGuiCol_Header, ImGuiCol_Separator});
    paint(IM_COL32(56, 60, 79, 255),
          {ImGuiCol_FrameBgHovered, ImGuiCol_ButtonHovered, ImGuiCol_HeaderHovered,
           ImGuiCol_TabHovered, ImGuiCol_TabActive, ImGuiCol_ScrollbarGrab, ImGuiCol_ResizeGrip});
    paint(IM_COL32(72, 77, 101, 255),
          {ImGuiCol_FrameBgActive, ImGuiCol_ButtonActive, ImGuiCol_HeaderActive});
    paint(faded(accent, 150), {ImGuiCol_SliderGrab});
    paint(accent, {ImGuiCol_CheckMark, ImGuiCol_SliderGrabActive});
}

void wrapped(const std::string& text, ImU32 colour) {
    ImGui::PushStyleColor(ImGuiCol_Text, colour);
    ImGui::TextWrapped("%s", text.c_str());
    ImGui::PopStyleColor();
}

void code_text(const std::string& text, ImU32 colour, bool wrap) {
    ImGui::PushFont(ImGui::GetIO().Fonts->Fonts[1]);
    ImGui::PushStyleColor(ImGuiCol_Text, colour);
    ImGui::PushTextWrapPos(wrap ? 0 : -1);
    ImGui::TextUnformatted(text.c_str());
    ImGui::PopTextWrapPos();
    ImGui::PopStyleColor();
    ImGui::PopFont();
}

void large_text(const std::string& text, ImU32 colour) {
    ImGui::PushFont(ImGui::GetIO().Fonts->Fonts[2]);
    wrapped(text, colour);
    ImGui::PopFont();
}

void heading(const char* text) {
    ImGui::Spacing();
    wrapped(text, accent);
}

std::string shortened(std::string text, float width) {
    if (ImGui::CalcTextSize(text.c_str()).x <= width) return text;
    const char* end = nullptr;
    ImGui::GetFont()->CalcTextSizeA(ImGui::GetFontSize(), width - ImGui::CalcTextSize("...").x, 0,
                                    text.c_str(), nullptr, &end);
    text.resize(end - text.c_str());
    return text + "...";
}

bool begin_menu_box(const char* id, const std::string& shown, ImGuiComboFlags flags) {
    const float room =
        ImGui::CalcItemWidth() - ImGui::GetFrameHeight() - 2 * ImGui::GetStyle().FramePadding.x;
    return ImGui::BeginCombo(id, shortened(shown, room).c_str(), flags);
}

void tooltip(const std::string& text) {
    if (text.empty() || !ImGui::IsItemHovered(ImGuiHoveredFlags_AllowWhenDisabled) ||
        ImGui::IsItemActive())
        return;
    ImGui::BeginTooltip();
    ImGui::PushTextWrapPos(24 * ImGui::GetFontSize());
    ImGui::TextUnformatted(text.c_str());
    ImGui::PopTextWrapPos();
    ImGui::EndTooltip();
}

void label(const std::string& name, const std::string& help) {
    ImGui::AlignTextToFramePadding();
    wrapped(name, quiet);
    tooltip(help);
    ImGui::SameLine(
        std::max(6.2F * ImGui::GetFontSize(), ImGui::GetItemRectSize().x + ImGui::GetFontSize()));
    ImGui::SetNextItemWidth(-1);
}

bool choice(const std::string& name, bool chosen, const std::string& reason, float width) {
    ImGui::BeginDisabled(!reason.empty());
    if (chosen) {
        for (const ImGuiCol part : {ImGuiCol_Button, ImGuiCol_ButtonHovered, ImGuiCol_ButtonActive})
            ImGui::PushStyleColor(part, accent);
        ImGui::PushStyleColor(ImGuiCol_Text, IM_COL32(25, 18, 10, 255));
    }
    const bool pressed = ImGui::Button(name.c_str(), {width, 0});
    ImGui::PopStyleColor(chosen ? 4 : 0);
    ImGui::EndDisabled();
    tooltip(reason);
    return pressed;
}

void bar(const std::string& name, const std::string& value, double fraction, ImU32 colour,
         float margin) {
    const ImVec2 at = ImGui::GetCursorScreenPos();
    const float em = ImGui::GetFontSize();
    const float width = ImGui::GetContentRegionAvail().x - margin;
    const float room = width - ImGui::CalcTextSize(value.c_str()).x - em;
    const ImVec2 text = ImGui::CalcTextSize(name.c_str(), nullptr, false, room);
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const float filled = std::max(width * static_cast<float>(fraction), 2.0F);
    if (colour != 0)
        list.AddRectFilled(at, {at.x + filled, at.y + text.y + em / 5}, faded(colour, 85), em / 5);
    list.AddText(nullptr, 0, {at.x + em / 4, at.y + em / 10}, text_colour, name.c_str(), nullptr,
                 room);
    list.AddText({at.x + room + em * 3 / 4, at.y + em / 10}, text_colour, value.c_str());
    ImGui::Dummy({width, text.y});
}

double tick_step(double span, float width, float apart) {
    const double least = span * apart / std::max(width, 1.0F);
    const double power = std::pow(10, std::floor(std::log10(least)));
    return power * (least > 5 * power ? 10 : least > 2 * power ? 5 : 2);
}

bool text_input(const char* id, const char* hint, std::string& text) {
    std::array<char, 4096> buffer{};
    text.copy(buffer.data(), buffer.size() - 1);
    const bool entered = ImGui::InputTextWithHint(id, hint, buffer.data(), buffer.size(),
                                                  ImGuiInputTextFlags_EnterReturnsTrue);
    text = buffer.data();
    return entered;
}

}  // namespace baton::ui
