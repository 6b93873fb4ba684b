// The back end, the route and the sync, which are above the tabs and so always in view.
#include "demo/ui/panel.hpp"
#include "demo/ui/widgets.hpp"

namespace baton::ui {

static void mode_menu(App& app, const char* name, const char* explanation, std::string Mode::* part,
                      float width) {
    LivePipeline& live = app.studio.live;
    ImGui::BeginGroup();
    ImGui::PushID(name);
    ImGui::AlignTextToFramePadding();
    ImGui::TextColored(ImGui::ColorConvertU32ToFloat4(quiet), "%s", name);
    ImGui::SetNextItemWidth(width);
    ImGui::PushStyleColor(ImGuiCol_Text, colour_of(live.status.mode.backend));
    const bool is_open =
        ImGui::BeginCombo("##value", live.is_starting() ? "..." : (live.status.mode.*part).c_str(),
                          ImGuiComboFlags_NoArrowButton);
    ImGui::PopStyleColor();
    if (is_open) {
        for (const std::string& value : names_of(live, part)) {
            std::string reason;
            const Mode mode = mode_with(live, part, value, reason);
            if (ImGui::Selectable(value.c_str(), live.status.mode.*part == value,
                                  reason.empty() ? 0 : ImGuiSelectableFlags_Disabled))
                live.choose(mode);
            if (!reason.empty()) tooltip(reason);
        }
        ImGui::EndCombo();
    } else {
        tooltip(explanation);
    }
    ImGui::PopID();
    ImGui::EndGroup();
}

void mode_bar(App& app) {
    const float width =
        (ImGui::GetContentRegionAvail().x - 2 * ImGui::GetStyle().ItemSpacing.x) / 3;
    mode_menu(app, "Back end (B)", "The API that runs the effects.", &Mode::backend, width);
    ImGui::SameLine();
    const PipelineStatus& status = app.studio.live.status;
    const std::string route =
        "How frames get from OpenGL to that API and back. " +
        (status.zero_copy ? "This route makes no copy." : "This route copies. " + status.fallback);
    mode_menu(app, "Route (R)", route.c_str(), &Mode::route, width);
    ImGui::SameLine();
    mode_menu(app, "Sync (S)", "How each side waits for the other.", &Mode::sync, width);
}

}  // namespace baton::ui
