// The back end, route, sync and device, and their measurement.
#include <algorithm>

#include "core/limits.hpp"
#include "ui/panel.hpp"
#include "ui/widgets.hpp"

namespace baton::ui {

void Panel::mode_row(const char* name, const char* explanation, std::string Mode::* part) {
    label(name, explanation);
    const std::vector<std::string> values = studio_.names_of(part);
    const std::size_t columns = values.size() == 1 ? 1 : values.size() % 3 == 0 ? 3 : 2;
    const float left = ImGui::GetCursorPosX();
    const float gap = ImGui::GetStyle().ItemSpacing.x;
    const float each = (ImGui::GetContentRegionAvail().x + gap) / static_cast<float>(columns) - gap;
    for (std::size_t i = 0; i < values.size(); ++i) {
        if (i % columns != 0) ImGui::SameLine();
        if (i % columns == 0) ImGui::SetCursorPosX(left);
        std::string obstacle;
        const Mode mode = studio_.mode_with(part, values[i], obstacle);
        if (!choice(values[i], studio_.status.mode.*part == values[i], obstacle, each)) continue;
        if (mode.backend != studio_.status.mode.backend) studio_.base.device.clear();
        studio_.base.mode = mode;
    }
}

void Panel::measure_next() {
    if (unmeasured_.empty()) return bench_.reset();
    const bool measured = studio_.attempt([&] {
        if (!bench_)
            bench_ = std::make_unique<Pipeline>(bench::round_trip_settings(studio_.base.device));
        const Size size = studio_.result.size.empty() ? scene::default_size : studio_.result.size;
        const bench::Row row = bench::time_mode(*bench_, unmeasured_.front(), 1, size);
        if (row.mode)
            measured_.insert(
                std::ranges::upper_bound(measured_, row.median, {}, &bench::Row::median), row);
    });
    unmeasured_.pop_front();
    if (!measured) unmeasured_.clear();
}

void Panel::measurements() {
    ImGui::Spacing();
    if (choice(is_measuring() ? fmt::format("Measuring, {} to go", unmeasured_.size())
                              : "Measure the modes",
               false, "", -1) &&
        !is_measuring()) {
        measured_.clear();
        for (const ModeInfo& each : studio_.pipeline.modes(studio_.base.device)) {
            if (each.obstacle.empty()) unmeasured_.push_back(each.mode);
        }
    }
    tooltip("Times one cheap effect's round trip in each mode, at this frame's size.");
    if (measured_.empty()) return;
    const Mode best = measured_[0].mode.value_or(Mode{});
    if (!is_measuring() && choice("Use the fastest: " + best.name(), true, "", -1))
        studio_.base.mode = best;
    for (const bench::Row& row : measured_) {
        bar(row.runner, fmt::format("{:.2f} ms", row.median), row.median / measured_.back().median,
            &row == measured_.data() ? good : accent);
    }
}

void Panel::mode_tab() {
    Settings& base = studio_.base;
    const Status& status = studio_.status;
    mode_row("back end", "The API that runs the effects. Key: B.", &Mode::backend);
    mode_row("route", "How frames get from GL to it and back. Key: R.", &Mode::route);
    mode_row("sync", "How each side waits for the other. Key: S.", &Mode::sync);

    label("device");
    if (ImGui::BeginCombo("##device", status.device.c_str())) {
        int index = 0;
        for (const std::string& device : studio_.pipeline.devices(status.mode.backend)) {
            if (ImGui::Selectable(fmt::format("{}: {}", index, device).c_str(),
                                  device == status.device)) {
                base.device = std::to_string(index);
                base.mode = {status.mode.backend};
            }
            ++index;
        }
        ImGui::EndCombo();
    }
    tooltip(status.driver);
    label("OpenGL");
    wrapped(status.gl_renderer);
    if (!status.detail.empty()) wrapped("Using " + status.detail, quiet);
    if (!status.fallback.empty()) wrapped("Not zero-copy: " + status.fallback, quiet);

    label("in flight", "More frames in flight share the cost of a hand-over, and arrive later.");
    ImGui::SliderInt("##depth", &base.in_flight, 1, limits::frames_in_flight, "%d",
                     ImGuiSliderFlags_AlwaysClamp);
    const double frame = recent_frame_time();
    label("gives", "The latency is from the start of drawing until the frame is presented.");
    wrapped(fmt::format("{:.0f} fps, {:.1f} ms of latency", 1000 / frame, frame * base.in_flight));

    label("schedule",
          "How the chain is cut into kernels. It changes speed, and the picture only within "
          "rounding.");
    ImGui::Checkbox("fuse", &base.schedule.fuse);
    ImGui::SameLine();
    bool tiles = base.schedule.tiles.value_or(true);
    if (ImGui::Checkbox("tiles", &tiles)) base.schedule.tiles = tiles;
    tooltip("Stage neighbourhoods in shared memory, or read them directly.");
    if (studio_.show.scene->mesh) {
        label("size", "The frame's size against the window's.");
        ImGui::Checkbox("auto", &automatic_scale);
        ImGui::SameLine();
        ImGui::SetNextItemWidth(-1);
        if (ImGui::SliderFloat("##scale", &render_scale, 0.2F, 1, "%.2f",
                               ImGuiSliderFlags_AlwaysClamp))
            automatic_scale = false;
    }
    measurements();
}

}  // namespace baton::ui
