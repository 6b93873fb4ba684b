#include "demo/ui/invitation.hpp"

#include <fstream>
#include <utility>

#include "demo/ui/widgets.hpp"

namespace baton::ui {

Invitation::Invitation()
    : marker_(state_folder().empty() ? Path() : state_folder() / "tour-offered"),
      is_open_(!stamp_of(marker_)) {}

bool Invitation::draw() {
    if (!is_open_) return false;
    wrapped("New here? The tour shows how a frame gets from OpenGL to another API and back.",
            accent);
    const float half = (ImGui::GetContentRegionAvail().x - ImGui::GetStyle().ItemSpacing.x) / 2;
    const bool accepts = choice("Take the tour", true, "", half);
    ImGui::SameLine();
    if (ImGui::Button("No, thanks", {half, 0})) close();
    ImGui::Spacing();
    return accepts;
}

void Invitation::close() {
    if (!std::exchange(is_open_, false) || marker_.empty()) return;
    std::error_code ignored;
    std::filesystem::create_directories(marker_.parent_path(), ignored);
    const std::ofstream empty(marker_);
}

}  // namespace baton::ui
