// What a Dear ImGui frame shows, read back from the triangles that it would draw. No window is
// needed.
#pragma once

#include <imgui.h>

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace baton::test {

class Screen {
public:
    /// From 1.92 on, Dear ImGui moves letters about in its atlas as it needs them.
    static constexpr bool can_read = IMGUI_VERSION_NUM < 19200;

    /// `draw` makes the calls of one frame.
    explicit Screen(std::function<void()> draw);

    void resize(ImVec2 size, float scale);
    /// Draws as many frames as windows need to find their sizes.
    void settle();
    /// Clicks the first label that has this text. The test fails if there is none.
    void click(const std::string& text);

    /// The labels that can be read, with a space between each two. A label is one line of text.
    [[nodiscard]] std::string text() const;
    /// A line for each label that is cut off, lies on another, or lies under another window. What
    /// a window has scrolled out of view is no fault.
    [[nodiscard]] std::vector<std::string> faults() const;
    /// The colour of the first label that has this text.
    [[nodiscard]] ImU32 colour_of(const std::string& text) const;

private:
    struct Label {
        std::string text;
        ImVec4 box;  ///< Left, top, right and bottom, as the others here.
        ImVec4 clip;
        ImU32 colour;
        int window;      ///< Counted from the back.
        float baseline;  ///< The y of the line's top.
        float next;      ///< The x at which its next letter would start.
    };
    struct Window {
        std::string name;
        ImVec4 box;
        bool scrolls;
    };
    struct Letter {
        const ImFontGlyph* glyph;
        float space;  ///< The width of a space in its font.
    };
    void frame();
    void read(const ImDrawList& list);
    [[nodiscard]] const Label& find(const std::string& text) const;

    std::unique_ptr<ImGuiContext, void (*)(ImGuiContext*)> context_{ImGui::CreateContext(),
                                                                    ImGui::DestroyContext};
    std::function<void()> draw_;
    std::map<std::pair<float, float>, Letter> letters_;  ///< By their corner in the atlas.
    std::vector<Label> labels_;
    std::vector<Window> windows_;
};

}  // namespace baton::test
