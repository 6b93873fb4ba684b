// What the chains became, and what each kernel costs.
#include <algorithm>

#include "pipeline/engine.hpp"
#include "ui/panel.hpp"
#include "ui/widgets.hpp"

namespace baton::ui {

void Panel::kernels_tab() {
    const pipeline::Engine& engine = studio_.pipeline.engine();
    const std::vector<Timings::Kernel>& times = studio_.pipeline.timings().kernels;
    double slowest = 1e-9;
    for (const Timings::Kernel& kernel : times) slowest = std::max(slowest, kernel.milliseconds);
    std::vector<const pipeline::Job*> jobs{&engine.effects()};
    for (const auto& feed : engine.feeds()) jobs.push_back(feed.get());

    // The times are in the order of launch, and may be a few frames older than the plans.
    std::size_t launched = 0;
    for (const pipeline::Job* job : jobs) {
        const plan::Plan& plan = job->plan();
        std::vector<double> each(plan.kernels.size());
        for (const plan::Launch& launch : plan.launches)
            each[launch.kernel] += launched < times.size() ? times[launched++].milliseconds : 0;
        ImGui::PushID(job);
        ImGui::AlignTextToFramePadding();
        wrapped(job == jobs[0]                              ? "Effects"
                : plan.uses(plan::Resource::Role::vertices) ? "Geometry"
                                                            : "Generated texture",
                accent);
        ImGui::SameLine(ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x -
                        4 * ImGui::GetFontSize());
        if (ImGui::Button("source", {-1, 0})) {
            const emit::Module module = pipeline::spell(plan, studio_.status.mode.backend);
            source_ = module.text.substr(module.prelude_bytes);
        }
        ImGui::PopID();
        for (std::size_t k = 0; k < plan.kernels.size(); ++k) {
            const plan::Kernel& kernel = plan.kernels[k];
            const double megabytes =
                static_cast<double>(bytes_moved(plan, kernel, job->moment(job->size()))) / 1e6;
            bar(kernel.label(), fmt::format("{:.1f} MB   {:.3f} ms", megabytes, each[k]),
                std::min(each[k] / slowest, 1.0), accent);
            tooltip(fmt::format("{}: blocks of {}x{}, {} work-items, {} bytes of shared memory",
                                kernel.name, kernel.block.width, kernel.block.height, kernel.items,
                                kernel.shared_bytes));
        }
    }
    for (const std::string& warning : studio_.status.warnings) code_text(warning, accent, true);
}

}  // namespace baton::ui
