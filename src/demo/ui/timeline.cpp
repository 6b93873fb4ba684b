#include "demo/ui/timeline.hpp"

#include <algorithm>
#include "demo/ui/widgets.hpp"

namespace baton::ui {
namespace {

using trace::Kind;
using trace::Lane;
using trace::Span;

constexpr ImU32 ink = IM_COL32(18, 18, 24, 255);

float names_width() {
    return 4.2F * ImGui::GetFontSize();
}

/// From the start of the frame that is shown first, to the end of the last that overlaps it. If a
/// single frame is mostly drawing, the view starts just before its hand-over.
struct View {
    std::int64_t first = 0;
    double start = INFINITY;
    double end = 0;
};
View view_of(const Recording& recording) {
    if (recording.capture.whole_frames().empty()) return {0, 0, 1};
    const auto depth = static_cast<std::size_t>(std::max(recording.figures.in_flight, 1.0));
    View view{recording.capture.shown_frame(recording.figures.in_flight)};
    double issued = INFINITY;
    double drawn = 0;
    for (const Span& span : recording.capture.spans) {
        if (span.frame == view.first && span.lane == Lane::host)
            issued = std::min(issued, span.start);
        if (!span.is_work()) continue;
        if (span.frame == view.first) view.start = std::min(view.start, span.start);
        if (span.frame == view.first && span.kind == Kind::draw && span.lane == Lane::gl)
            drawn = std::max(drawn, span.end);
        if (span.frame >= view.first && span.frame < view.first + static_cast<int>(depth))
            view.end = std::max(view.end, span.end);
    }
    // The host may be several frames ahead.
    if (view.start - issued < (view.end - view.start) / 2)
        view.start = std::min(view.start, issued);
    if (depth == 1 && drawn < view.end)
        view.start = std::max(view.start, drawn - (view.end - drawn) / 4);
    return view;
}

std::string caption_of(const Span& span) {
    if (span.kind == Kind::copy) return "copy";
    if (span.kind == Kind::gap) return "idle " + format_time(span.length());
    return span.kind == Kind::kernel && span.name.find("> ") != std::string::npos
               ? fmt::format("{} passes, fused", std::ranges::count(span.name, '>') + 1)
               : span.name;
}

/// A span as it lies on the screen.
struct Bar {
    const Span* span;
    ImVec2 low;
    ImVec2 high;
    std::int64_t turn;  ///< Its frame, counted from the oldest one that can be in view.
};

/// Every other frame is darker.
void draw_bar(const Bar& bar, ImU32 lane_colour) {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    const Kind kind = bar.span->kind;
    if (kind == Kind::wait) {
        list.AddRectFilled(bar.low, bar.high, IM_COL32(26, 28, 38, 255));
        list.AddRectFilled({bar.low.x, bar.high.y - ImGui::GetFontSize() / 8}, bar.high,
                           faded(lane_colour, 170));
        return;
    }
    const ImU32 colour = kind == Kind::gap ? bad : kind == Kind::copy ? copying : lane_colour;
    list.AddRectFilled(bar.low, bar.high, well);
    list.AddRectFilled(bar.low, bar.high, faded(colour, bar.turn % 2 == 0 ? 255 : 165));
}

/// Only if it fits, and none of the bars that are drawn `later` would lie on it.
void draw_caption(const Bar& bar, std::span<const Bar> later, bool is_numbered) {
    const Span& span = *bar.span;
    const auto fits = [&](const std::string& text) {
        return ImGui::CalcTextSize(text.c_str()).x + ImGui::GetFontSize() / 4 <=
               bar.high.x - bar.low.x;
    };
    std::string caption = caption_of(span);
    if (is_numbered && span.is_work()) {
        const std::string number = std::to_string(bar.turn + 1);
        caption = fits(caption + " " + number) ? caption + " " + number : number;
    }
    if (span.kind == Kind::wait && !fits(caption)) caption = "waits";
    const ImVec2 size = ImGui::CalcTextSize(caption.c_str());
    const ImVec2 at{(bar.low.x + bar.high.x - size.x) / 2, (bar.low.y + bar.high.y - size.y) / 2};
    const auto covers = [&](const Bar& other) {
        return other.span->lane == span.lane && other.low.x < at.x + size.x && other.high.x > at.x;
    };
    if (fits(caption) && std::ranges::none_of(later, covers))
        ImGui::GetWindowDrawList()->AddText(at, span.kind == Kind::wait ? quiet : ink,
                                            caption.c_str());
}

std::string explanation_of(const Span& span, const trace::Capture& capture) {
    std::string text = fmt::format("{}{}\n{} ms, frame {}, {}",
                                   span.kind != Kind::copy ? ""
                                   : span.inbound          ? "copy to "
                                                           : "copy from ",
                                   span.name, format_time(span.length()), span.frame,
                                   capture.lane_name(span.lane));
    if (span.bytes > 0)
        text += fmt::format("\n{:.1f} MB, {:.0f} GB/s", static_cast<double>(span.bytes) / 1e6,
                            static_cast<double>(span.bytes) / 1e6 / std::max(span.length(), 1e-3));
    if (span.kind == Kind::gap)
        text += "\nThe work is queued and nothing holds it back, yet neither side runs.";
    return text;
}

}  // namespace

std::string format_time(double milliseconds) {
    return fmt::format("{:.{}f}", milliseconds,
                       milliseconds >= 10                         ? 1
                       : milliseconds >= 0.1 || milliseconds == 0 ? 2
                                                                  : 3);
}

void Timeline::header(const Recording& recording, bool is_pinned) {
    const trace::Figures& figures = recording.figures;
    ImGui::AlignTextToFramePadding();
    ImGui::TextColored(ImGui::ColorConvertU32ToFloat4(is_pinned ? quiet : text_colour), "%s%s",
                       is_pinned ? "pinned: " : "", recording.title.c_str());
    for (const auto& [name, value] : {std::pair{"medians: draw and present", figures.drawing},
                                      {"copies", figures.copying},
                                      {"kernels", figures.kernels},
                                      {"idle", figures.gaps}}) {
        const std::string whole = fmt::format("{}  {} ms", name, format_time(value));
        ImGui::SameLine(0, ImGui::GetFontSize());
        if (ImGui::CalcTextSize(whole.c_str()).x > ImGui::GetContentRegionAvail().x)
            ImGui::NewLine();
        ImGui::TextDisabled("%s", name);
        ImGui::SameLine();
        ImGui::Text("%s ms", format_time(value).c_str());
    }
}

void Timeline::follow_mouse(float left, float width) {
    const ImGuiIO& io = ImGui::GetIO();
    if (ImGui::IsItemActive()) offset_ -= io.MouseDelta.x / width * fit_ / zoom_;
    if (!ImGui::IsItemHovered()) return;
    const double at = (io.MousePos.x - left) / width;
    const double before =
        std::exchange(zoom_, std::clamp(zoom_ * std::pow(1.3, io.MouseWheel), 0.02, 500.0));
    offset_ += at * fit_ * (1 / before - 1 / zoom_);
    if (!ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) return;
    zoom_ = 1;
    offset_ = 0;
}

void Timeline::lanes(const Recording& recording) {
    const float em = ImGui::GetFontSize();
    const float pitch = 1.55F * em;
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const float left = corner.x + names_width();
    const float width = std::max(ImGui::GetContentRegionAvail().x - names_width(), 1.0F);
    ImGui::InvisibleButton(&recording == &pinned ? "pinned" : "live",
                           {width + names_width(), 3 * pitch});
    follow_mouse(left, width);

    ImDrawList& list = *ImGui::GetWindowDrawList();
    const trace::Capture& capture = recording.capture;
    const auto top_of = [&](Lane lane) { return corner.y + pitch * static_cast<float>(lane); };
    for (const Lane lane : {Lane::host, Lane::gl, Lane::device}) {
        list.AddText({corner.x, top_of(lane) + em / 5}, quiet, capture.lane_name(lane).c_str());
        list.AddRectFilled({left, top_of(lane)}, {left + width, top_of(lane) + pitch - em / 6},
                           well);
    }
    if (capture.queue.empty())
        list.AddText({left + em / 2, top_of(Lane::device) + em / 5}, quiet,
                     "not used: the kernels are GL's own");
    const View view = view_of(recording);
    const auto x_of = [&](double time) {
        return left + width * static_cast<float>(std::clamp(
                                  (time - view.start - offset_) * zoom_ / fit_ + 0.01, 0.0, 1.0));
    };
    const auto in_flight = static_cast<int>(recording.figures.in_flight);
    std::vector<Bar> bars;
    for (const Span& span : capture.spans) {
        const float inset = span.lane == Lane::host && span.depth > 0 ? em / 6 : 0;
        const ImVec2 low{x_of(span.start), top_of(span.lane) + inset};
        if (low.x >= left + width || x_of(span.end) <= left) continue;
        const ImVec2 high{std::max(x_of(span.end) - 1, low.x + 1),
                          top_of(span.lane) + pitch - em / 6};
        bars.push_back(
            {&span, low, high, span.frame - view.first + (in_flight > 1 ? in_flight : 0)});
    }
    const Span* hovered = nullptr;
    for (std::size_t i = 0; i < bars.size(); ++i) {
        const auto& [span, low, high, turn] = bars[i];
        draw_bar(bars[i],
                 span->lane == Lane::host ? quiet : colour_of(capture.lane_name(span->lane)));
        draw_caption(bars[i], std::span(bars).subspan(i + 1), in_flight > 1);
        if (ImGui::IsMouseHoveringRect(low, {high.x + 1, high.y})) hovered = span;
    }
    if (hovered != nullptr) tooltip(explanation_of(*hovered, capture));
}

void Timeline::ruler() const {
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const float width = ImGui::GetContentRegionAvail().x - names_width();
    const double shown = fit_ / zoom_;
    const double step = tick_step(shown, width, 6 * ImGui::GetFontSize());
    ImDrawList& list = *ImGui::GetWindowDrawList();
    for (auto tick = static_cast<std::int64_t>(std::ceil(offset_ / step));; ++tick) {
        const double time = static_cast<double>(tick) * step;
        const double fraction = (time - offset_) / shown + 0.01;
        const float x = corner.x + names_width() + width * static_cast<float>(fraction);
        const std::string text = fmt::format("{:.4g} ms", time);
        if (x + 4 + ImGui::CalcTextSize(text.c_str()).x > corner.x + names_width() + width) break;
        list.AddLine({x, corner.y - 4}, {x, corner.y + ImGui::GetFontSize() * 0.8F}, quiet);
        list.AddText({x + 4, corner.y - 2}, quiet, text.c_str());
    }
    ImGui::Dummy({1, ImGui::GetFontSize() * 0.8F});
}

float Timeline::draw(Profiler& profiler, float left, float top) {
    if (!visible) return 0;
    const ImVec2 screen = ImGui::GetIO().DisplaySize;
    const float em = ImGui::GetFontSize();
    const float margin = 0.6F * em;
    ImGui::SetNextWindowPos({left + margin, screen.y - margin}, ImGuiCond_Always, {0, 1});
    ImGui::SetNextWindowSize({screen.x - left - 2 * margin, 0});
    ImGui::Begin("timeline", nullptr,
                 fixed_window | ImGuiWindowFlags_NoScrollbar | ImGuiWindowFlags_NoScrollWithMouse |
                     ImGuiWindowFlags_NoFocusOnAppearing);
    // In a narrow window, the rows of figures wrap.
    const float height_of_both = (screen.x - left < 70 * em ? 24.0F : 18.0F) * em;
    const bool shows_pinned = !pinned.title.empty() && screen.y - top > height_of_both;
    double needed = 1e-3;
    for (const Recording* each : {&pinned, &profiler.typical}) {
        const View view = view_of(*each);
        if (each == &pinned ? shows_pinned : !each->title.empty())
            needed = std::max(needed, 1.03 * (view.end - view.start));
    }
    // In steps, so that the picture holds still.
    if (needed > fit_ || needed < 0.7 * fit_) fit_ = 1.1 * needed;
    if (shows_pinned) {
        header(pinned, true);
        lanes(pinned);
    }
    header(profiler.typical.title.empty() ? Recording{"recording..."} : profiler.typical, false);
    const float buttons = ImGui::GetContentRegionMax().x - 8.4F * em;
    if (ImGui::GetItemRectMax().x - ImGui::GetWindowPos().x < buttons) ImGui::SameLine(buttons);
    profiler.frozen ^= choice("Freeze", profiler.frozen, "", 4 * em);
    tooltip("Key: F. The wheel zooms, a drag pans, and a double click fits again.");
    ImGui::SameLine();
    if (choice("Pin", !pinned.title.empty(), "", 4 * em)) toggle_pin(profiler);
    tooltip("Keeps these frames above, on the same scale, while you try another mode. Key: P.");
    lanes(profiler.typical);
    ruler();
    const float height = ImGui::GetWindowHeight() + margin;
    ImGui::End();
    return height;
}

}  // namespace baton::ui
