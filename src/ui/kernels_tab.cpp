// What the chains became, and what each kernel costs.
#include <algorithm>

#include "ui/panel.hpp"
#include "ui/widgets.hpp"

namespace baton::ui {

void Panel::kernels_tab() {
    constexpr std::array<const char*, 3> titles{"Effects", "Geometry", "Generated texture"};
    double slowest = 1e-9;
    for (const Timings::Kernel& kernel : studio_.pipeline.timings().kernels)
        slowest = std::max(slowest, kernel.milliseconds);
    const std::vector<ProgramInfo> programs = studio_.pipeline.programs();
    for (std::size_t index = 0; index < programs.size(); ++index) {
        ImGui::PushID(static_cast<int>(index));
        ImGui::AlignTextToFramePadding();
        wrapped(titles.at(static_cast<std::size_t>(programs[index].kind)), accent);
        ImGui::SameLine(ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x -
                        4 * ImGui::GetFontSize());
        if (ImGui::Button("source", {-1, 0})) source_ = studio_.pipeline.source(index);
        ImGui::PopID();
        for (const ProgramInfo::Kernel& kernel : programs[index].kernels) {
            bar(kernel.stages,
                fmt::format("{:.1f} MB   {:.3f} ms", static_cast<double>(kernel.bytes_moved) / 1e6,
                            kernel.milliseconds),
                std::min(kernel.milliseconds / slowest, 1.0), accent);
            tooltip(fmt::format("{}: blocks of {}x{}, {} work-items, {} bytes of shared memory",
                                kernel.name, kernel.block.width, kernel.block.height,
                                kernel.work_items, kernel.shared_bytes));
        }
    }
    for (const std::string& warning : studio_.status.warnings) code_text(warning, accent, true);
}

}  // namespace baton::ui
