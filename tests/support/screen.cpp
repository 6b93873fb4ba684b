#include "support/screen.hpp"

#include <imgui_internal.h>

#include <algorithm>
#include <cmath>

#include "demo/ui/widgets.hpp"

namespace baton::test {
namespace {

bool overlap(ImVec4 a, ImVec4 b) {
    return std::min(a.z, b.z) - std::max(a.x, b.x) > 2 &&
           std::min(a.w, b.w) - std::max(a.y, b.y) > 2;
}

}  // namespace

Screen::Screen(std::function<void()> draw) : draw_(std::move(draw)) {
    ImGui::GetIO().IniFilename = nullptr;
    resize({1280, 720}, 1);
}

void Screen::resize(ImVec2 size, float scale) {
    ImGuiIO& io = ImGui::GetIO();
    io.DisplaySize = size;
    ui::set_theme(scale, 1);
    io.Fonts->Build();
    letters_.clear();
#if IMGUI_VERSION_NUM < 19200
    for (ImFont* font : io.Fonts->Fonts) {
        for (const ImFontGlyph& glyph : font->Glyphs) {
            if (glyph.Visible) letters_[{glyph.U0, glyph.V0}] = {&glyph, font->GetCharAdvance(' ')};
        }
    }
#endif
}

void Screen::frame() {
    // So slow that no two clicks are a double one.
    ImGui::GetIO().DeltaTime = 1;
    ImGui::NewFrame();
    draw_();
    ImGui::Render();
}

void Screen::settle() {
    for (int i = 0; i < 4; ++i) frame();
    labels_.clear();
    windows_.clear();
    const ImDrawData& data = *ImGui::GetDrawData();
    for (int i = 0; i < data.CmdListsCount; ++i) {
        const ImGuiWindow* window = ImGui::FindWindowByName(data.CmdLists[i]->_OwnerName);
        if (window == nullptr) continue;
        windows_.push_back({window->Name, window->Rect().ToVec4(), window->ScrollbarY});
        read(*data.CmdLists[i]);
    }
}

/// A letter is two triangles, whose first and third vertices are opposite corners.
void Screen::read(const ImDrawList& list) {
    const auto window = static_cast<int>(windows_.size()) - 1;
    for (const ImDrawCmd& command : list.CmdBuffer) {
        const auto vertex = [&](unsigned index) -> const ImDrawVert& {
            return list.VtxBuffer[static_cast<int>(
                command.VtxOffset + list.IdxBuffer[static_cast<int>(command.IdxOffset + index)])];
        };
        for (unsigned at = 0; at + 6 <= command.ElemCount; at += 3) {
            const ImDrawVert& low = vertex(at);
            const ImDrawVert& high = vertex(at + 2);
            const auto found = letters_.find({low.uv.x, low.uv.y});
            if (found == letters_.end()) continue;
            at += 3;
            const ImFontGlyph& glyph = *found->second.glyph;
            // Some widgets cut their own text, and shrink the letter's place in the atlas with it.
            const float kept = (high.uv.x - low.uv.x) / (glyph.U1 - glyph.U0);
            const float scale = (high.pos.x - low.pos.x) / kept / (glyph.X1 - glyph.X0);
            const float start = low.pos.x - scale * glyph.X0;
            const float top = low.pos.y - scale * glyph.Y0;
            const float space = scale * found->second.space;
            const bool goes_on = !labels_.empty() && labels_.back().window == window &&
                                 labels_.back().colour == low.col &&
                                 std::abs(labels_.back().baseline - top) < 0.5F &&
                                 start - labels_.back().next > -1 &&
                                 start - labels_.back().next < space + 0.5F;
            const ImVec4 box{low.pos.x, low.pos.y, low.pos.x + scale * (glyph.X1 - glyph.X0),
                             high.pos.y};
            if (!goes_on)
                labels_.push_back({"", box, command.ClipRect, low.col, window, top, start});
            Label& label = labels_.back();
            if (start - label.next > space / 2) label.text += ' ';
            label.text += glyph.Codepoint < 128 ? static_cast<char>(glyph.Codepoint) : '?';
            label.box = {label.box.x, std::min(label.box.y, box.y), box.z,
                         std::max(label.box.w, box.w)};
            label.next = start + scale * glyph.AdvanceX;
            if (kept < 0.99F) label.clip.z = high.pos.x;
        }
    }
}

const Screen::Label& Screen::find(const std::string& text) const {
    const auto found = std::ranges::find(labels_, text, &Label::text);
    if (found == labels_.end())
        throw std::runtime_error(fmt::format("'{}' is not among: {}", text, this->text()));
    return *found;
}

void Screen::click(const std::string& text) {
    settle();
    const ImVec4 box = find(text).box;
    ImGuiIO& io = ImGui::GetIO();
    io.MousePos = {(box.x + box.z) / 2, (box.y + box.w) / 2};
    frame();
    for (const bool down : {true, false}) {
        io.MouseDown[0] = down;
        frame();
    }
    // Away, so that no tooltip stays.
    io.MousePos = {-FLT_MAX, -FLT_MAX};
    settle();
}

std::string Screen::text() const {
    std::string all;
    for (const Label& label : labels_) {
        if (overlap(label.box, label.clip)) all += label.text + " ";
    }
    return all;
}

ImU32 Screen::colour_of(const std::string& text) const {
    return find(text).colour;
}

std::vector<std::string> Screen::faults() const {
    std::vector<std::string> found;
    const ImVec2 size = ImGui::GetIO().DisplaySize;
    for (const Window& window : windows_) {
        if (window.box.x < 0 || window.box.y < 0 || window.box.z > size.x || window.box.w > size.y)
            found.push_back(fmt::format("the window '{}' leaves the screen", window.name));
    }
    for (const Label& label : labels_) {
        const auto add = [&](const std::string& fault) {
            found.push_back(fmt::format("'{}' {}", label.text, fault));
        };
        const bool is_cut_across = label.box.x < label.clip.x - 2 || label.box.z > label.clip.z + 2;
        const bool is_cut_down = label.box.y < label.clip.y - 1 || label.box.w > label.clip.w + 1;
        if (is_cut_down && windows_[label.window].scrolls) continue;
        if (is_cut_across || is_cut_down) add("is cut off");
        for (const Label& other : labels_) {
            if (&other > &label && other.window == label.window && overlap(label.box, other.box) &&
                overlap(other.box, other.clip))
                add(fmt::format("lies under '{}'", other.text));
        }
        for (std::size_t above = label.window + 1; above < windows_.size(); ++above) {
            if (overlap(label.box, windows_[above].box))
                add(fmt::format("lies under the window '{}'", windows_[above].name));
        }
    }
    return found;
}

}  // namespace baton::test
