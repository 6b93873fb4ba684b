// What the chains became, and what each kernel costs.
#include <algorithm>

#include "core/text.hpp"
#include "demo/ui/panel.hpp"
#include "demo/ui/widgets.hpp"

namespace baton::ui {
namespace {

constexpr float bandwidth_column = 5.5F;  ///< Its width in ems.

/// Kernels in a row that come from the same effects.
struct Group {
    std::string effects;
    std::vector<const KernelTime*> kernels{};
    double milliseconds = 0;
    double bytes = 0;
};

std::string effects_in(const std::string& stages) {
    std::vector<std::string> names;
    for (const std::string_view stage : split(stages, '>')) {
        const std::string name(trim(stage.substr(0, stage.find('.'))));
        if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
    return join(names, " + ");
}

std::vector<Group> groups_of(const std::vector<KernelTime>& kernels) {
    std::vector<Group> groups;
    for (const KernelTime& kernel : kernels) {
        const std::string effects = effects_in(kernel.stages);
        if (groups.empty() || groups.back().effects != effects) groups.push_back({effects});
        groups.back().kernels.push_back(&kernel);
        groups.back().milliseconds += kernel.milliseconds();
        groups.back().bytes += static_cast<double>(kernel.bytes);
    }
    return groups;
}

}  // namespace

void kernels_tab(App& app) {
    app.tabs.wants_times = true;
    double& rate =
        app.tabs.copy_rates[app.studio.live.status.mode.backend + app.studio.live.status.device];
    if (rate == 0 &&
        !app.studio.messages.attempt([&] { rate = app.studio.live.pipeline.measure_copy_rate(); }))
        rate = INFINITY;
    const auto row = [&](const std::string& name, double milliseconds, double bytes, double share) {
        const float em = ImGui::GetFontSize();
        const std::string bandwidth =
            fmt::format("{:.0f}%", 100 * bytes / std::max(milliseconds, 1e-6) / rate);
        const ImVec2 at = ImGui::GetCursorScreenPos();
        const float right = at.x + ImGui::GetContentRegionAvail().x - em / 4;
        ImGui::GetWindowDrawList()->AddText(
            {right - ImGui::CalcTextSize(bandwidth.c_str()).x, at.y + em / 10}, quiet,
            bandwidth.c_str());
        bar(name, format_time(milliseconds) + " ms", share, share > 0 ? quiet : 0,
            bandwidth_column * em);
    };
    const std::vector<Group> groups = groups_of(app.profiler.kernels);
    Group all;
    for (const Group& group : groups) {
        all.milliseconds += group.milliseconds;
        all.bytes += group.bytes;
    }
    wrapped(
        fmt::format(
            "Times are medians, and a bar is a share of the total. Bandwidth is the bytes moved "
            "each second, "
            "against this device's {:.0f} GB/s for a plain copy. Click an effect for its kernels.",
            rate / 1e6),
        quiet);
    const float top = ImGui::GetCursorPosY();
    bar("Effect", "Time", 0, 0, bandwidth_column * ImGui::GetFontSize());
    ImGui::SetCursorPos({ImGui::GetContentRegionMax().x - ImGui::CalcTextSize("Bandwidth").x -
                             ImGui::GetFontSize() / 4,
                         top + ImGui::GetFontSize() / 10});
    ImGui::TextUnformatted("Bandwidth");
    ImGui::Separator();
    for (const Group& group : groups) {
        const std::size_t count = group.kernels.size();
        row(count > 1 ? fmt::format("{} ({})", group.effects, count) : group.effects,
            group.milliseconds, group.bytes, group.milliseconds / all.milliseconds);
        if (ImGui::IsItemClicked())
            app.tabs.opened_group = app.tabs.opened_group == group.effects ? "" : group.effects;
        if (app.tabs.opened_group != group.effects) continue;
        ImGui::Indent();
        for (const KernelTime* kernel : group.kernels) {
            row(kernel->stages, kernel->milliseconds(), static_cast<double>(kernel->bytes),
                kernel->milliseconds() / all.milliseconds);
            if (!ImGui::IsItemHovered()) continue;
            for (const ProgramInfo& program : app.studio.live.pipeline.programs()) {
                const auto found = std::ranges::find(program.kernels, kernel->stages,
                                                     &ProgramInfo::Kernel::stages);
                if (found == program.kernels.end()) continue;
                if (found->block.empty()) {
                    tooltip(fmt::format("{}: native code, with {:.1f} MB of layers", found->name,
                                        static_cast<double>(kernel->bytes) / 1e6));
                    continue;
                }
                tooltip(fmt::format(
                    "{}: {:.1f} MB, {}x{} pixels and {} work-items to a work-group, {} bytes of "
                    "shared memory",
                    found->name, static_cast<double>(kernel->bytes) / 1e6, found->block.width,
                    found->block.height, found->work_items, found->shared_bytes));
            }
        }
        ImGui::Unindent();
    }
    ImGui::Separator();
    row(fmt::format("all {} kernels", app.profiler.kernels.size()), all.milliseconds, all.bytes, 0);

    constexpr std::array<const char*, 3> titles{"effects", "geometry", "texture"};
    label("source");
    if (ImGui::BeginCombo("##source", "Show what was generated")) {
        const std::vector<ProgramInfo> programs = app.studio.live.pipeline.programs();
        for (std::size_t index = 0; index < programs.size(); ++index) {
            const std::string name = fmt::format(
                "{}##{}", titles.at(static_cast<std::size_t>(programs[index].kind)), index);
            if (ImGui::Selectable(name.c_str()))
                app.tabs.source = app.studio.live.pipeline.source(index);
        }
        ImGui::EndCombo();
    }
    for (const std::string& warning : app.studio.live.status.warnings)
        code_text(warning, text_colour, true);
}

}  // namespace baton::ui
