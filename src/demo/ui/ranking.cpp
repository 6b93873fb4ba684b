// The measured modes over the picture, ranked and large enough for a room.
#include <algorithm>
#include <cmath>

#include "demo/ui/panel.hpp"
#include "demo/ui/widgets.hpp"

namespace baton::ui {
namespace {

/// A row for each entry, with a bar to its median and a line over its spread; and a row of ticks.
void ranking_chart(std::span<const ModeTimings::Entry> entries, const std::vector<int>& ranks) {
    const float em = ImGui::GetFontSize();
    const float pitch = 1.35F * em;
    const ImVec2 at = ImGui::GetCursorScreenPos();
    const float width = ImGui::GetContentRegionAvail().x;
    std::vector<std::string> names;
    float longest = 0;
    double slowest = 1e-6;
    for (const ModeTimings::Entry& entry : entries) {
        names.push_back(title_of({entry.mode}, {.in_flight = entry.in_flight}));
        longest = std::max(longest, ImGui::CalcTextSize(names.back().c_str()).x);
        slowest = std::max(slowest, entry.frame.high);
    }
    const float left = at.x + longest + 6.5F * em;
    const auto x_of = [&](double time) {
        return left + (at.x + width - em - left) * static_cast<float>(time / slowest);
    };
    const float bottom = at.y + pitch * static_cast<float>(entries.size());
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const double tick = tick_step(slowest, x_of(slowest) - left, 3.5F * em);
    for (int i = 0; i * tick <= slowest; ++i) {
        const float x = x_of(i * tick);
        const std::string number = fmt::format("{:.3g}", i * tick);
        list.AddLine({x, at.y}, {x, bottom}, faded(quiet, 80));
        list.AddText({x - ImGui::CalcTextSize(number.c_str()).x / 2, bottom}, quiet,
                     number.c_str());
    }
    for (std::size_t i = 0; i < entries.size(); ++i) {
        const Timing& time = entries[i].frame;
        const float y = at.y + pitch * static_cast<float>(i);
        const std::string median = format_time(time.median);
        list.AddText(
            {at.x, y}, quiet,
            fmt::format("{}{}", ranks[i], std::ranges::count(ranks, ranks[i]) > 1 ? "=" : "")
                .c_str());
        list.AddText({at.x + 2.2F * em, y}, text_colour, names[i].c_str());
        list.AddText({left - em / 2 - ImGui::CalcTextSize(median.c_str()).x, y}, text_colour,
                     median.c_str());
        list.AddRectFilled({left, y}, {x_of(time.median), y + em},
                           faded(colour_of(entries[i].mode.backend), 160));
        list.AddLine({x_of(time.low), y + em / 2}, {x_of(time.high), y + em / 2}, text_colour,
                     em / 8);
    }
    ImGui::Dummy({width, bottom - at.y + em});
}

}  // namespace

void show_ranking(App& app, float above) {
    const ModeTimings& timings = app.timings;
    const float em = ImGui::GetFontSize();
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    const float left = covered(app, 30 * em) + 1.2F * em;
    const float width = screen.x - left - 0.6F * em;
    ImGui::SetNextWindowPos({left, 0.6F * em});
    ImGui::SetNextWindowSize({width, 0});
    ImGui::Begin("Milliseconds for a frame in each mode", &app.timings.is_shown,
                 ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoCollapse |
                     ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoSavedSettings);
    const float scale = std::clamp(width / (38 * em), 1.0F, 1.6F);
    const auto room = static_cast<std::size_t>(
        std::max((screen.y - above - 12 * em) / (1.35F * scale * em), 1.0F));
    const std::size_t shown = std::min(room, timings.finished.size());
    // The large font made smaller is sharper than the usual one made larger.
    ImGui::PushFont(ImGui::GetIO().Fonts->Fonts[scale > 1 ? 2 : 0]);
    ImGui::SetWindowFontScale(scale * em / ImGui::GetFontSize());
    if (shown > 0) ranking_chart(std::span(timings.finished).first(shown), timings.ranks());
    ImGui::SetWindowFontScale(1);
    ImGui::PopFont();
    std::string note =
        "A bar is the median, and its line the spread. Modes whose spreads overlap are tied (=).";
    if (shown < timings.finished.size())
        note +=
            fmt::format(" The Interop tab has {} slower ones.", timings.finished.size() - shown);
    if (!timings.failures.empty())
        note +=
            fmt::format(" {} could not run; the Interop tab says why.", timings.failures.size());
    wrapped(
        timings.left() > 0 ? fmt::format("Measuring; {} modes are left.", timings.left()) : note,
        quiet);
    ImGui::End();
}

}  // namespace baton::ui
