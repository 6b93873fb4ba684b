// The running mode as a picture and as a list of calls, both from what was recorded.
#include "demo/ui/panel.hpp"
#include "demo/ui/widgets.hpp"

namespace baton::ui {
namespace {

using trace::Kind;
using trace::Lane;

/// A memory on the way to the kernels, and the copies between it and the one before.
struct Hop {
    std::string memory;
    Lane copier;
    std::array<std::size_t, 2> bytes{};  ///< Back, and there.
};

std::vector<Hop> hops_of(const trace::Capture& capture, std::int64_t frame) {
    std::vector<Hop> hops;
    for (const bool inbound : {true, false}) {
        for (const trace::Span& span : capture.spans) {
            if (span.frame != frame || span.kind != Kind::copy || span.inbound != inbound) continue;
            const auto known = std::ranges::find(hops, span.name, &Hop::memory);
            Hop& hop = known != hops.end() ? *known : hops.emplace_back(Hop{span.name, span.lane});
            hop.bytes[inbound ? 1 : 0] += span.bytes;
        }
    }
    return hops;
}

void box(const std::string& text, ImU32 colour) {
    const ImVec2 at = ImGui::GetCursorScreenPos();
    const ImVec2 size{ImGui::GetContentRegionAvail().x, ImGui::GetFrameHeight()};
    const ImVec2 words = ImGui::CalcTextSize(text.c_str());
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.AddRectFilled(at, {at.x + size.x, at.y + size.y}, faded(colour, 56), size.y / 4);
    list.AddText({at.x + (size.x - words.x) / 2, at.y + (size.y - words.y) / 2}, colour,
                 text.c_str());
    ImGui::Dummy({size.x, size.y - ImGui::GetStyle().ItemSpacing.y});
}

void arrows(const Hop& hop, const std::string& copier) {
    const ImVec2 at = ImGui::GetCursorScreenPos();
    const float em = ImGui::GetFontSize();
    const float width = ImGui::GetContentRegionAvail().x;
    ImDrawList& list = *ImGui::GetWindowDrawList();
    for (const int there : {1, 0}) {
        const float x = at.x + (there == 1 ? em : width - em);
        const float tip = at.y + em * (there == 1 ? 1.25F : 0.1F);
        const float base = tip + em * (there == 1 ? -0.5F : 0.5F);
        list.AddLine({x, at.y + em * (there == 1 ? 0.1F : 1.25F)}, {x, base}, copying, em / 8);
        list.AddTriangleFilled({x - em / 3, base}, {x + em / 3, base}, {x + 0.5F, tip}, copying);
        const std::string bytes =
            fmt::format("{:.1f} MB", static_cast<double>(hop.bytes[there]) / 1e6);
        list.AddText(
            {there == 1 ? x + em * 0.7F : x - em * 0.7F - ImGui::CalcTextSize(bytes.c_str()).x,
             at.y + em / 6},
            copying, bytes.c_str());
    }
    const std::string who = copier + " copies";
    list.AddText({at.x + (width - ImGui::CalcTextSize(who.c_str()).x) / 2, at.y + em / 6}, quiet,
                 who.c_str());
    ImGui::Dummy({width, 1.35F * em - ImGui::GetStyle().ItemSpacing.y});
}

std::string waiting_of(const std::string& sync) {
    const std::map<std::string, std::string> texts{
        {"finish", "The host waits until each side has finished everything."},
        {"fence", "Each side starts once the other has passed a marked point."},
        {"implicit", "The driver holds each side back until the other has let go."},
        {"semaphore", "The GPU waits on semaphores. The host never does."},
        {"barrier", "There is one queue, so nobody waits."}};
    return texts.at(sync);
}

}  // namespace

void route_view(App& app) {
    const trace::Capture& capture = app.profiler.typical.capture;
    const std::vector<std::int64_t> frames = capture.whole_frames();
    heading("The route of one frame");
    if (frames.empty() || !app.profiler.is_current())
        return wrapped(app.profiler.frozen ? "The timeline is frozen." : "Recording...", quiet);
    const std::vector<Hop> hops = hops_of(capture, frames.back());
    const std::string user = capture.queue.empty() ? "GLSL" : capture.queue;
    if (hops.empty())
        box(fmt::format("One texture: GL draws, {} works on it", user), colour_of(user));
    if (!hops.empty()) box("GL draws into a texture", colour_of("gl"));
    for (const Hop& hop : hops) {
        arrows(hop, hop.copier == Lane::host ? "the host" : capture.lane_name(hop.copier));
        box(&hop == &hops.back() ? fmt::format("{} works on {}", user, hop.memory) : hop.memory,
            &hop == &hops.back() ? colour_of(user) : quiet);
    }
    ImGui::Spacing();
    const double bytes = app.profiler.typical.figures.bytes_copied;
    wrapped(fmt::format("{} {}",
                        hops.empty() ? "Nothing is copied."
                                     : fmt::format("{:.1f} MB are copied each frame.", bytes / 1e6),
                        waiting_of(app.studio.live.status.mode.sync)),
            quiet);
    if (!ImGui::CollapsingHeader("The calls of one frame")) return;
    std::string phase;
    for (const trace::Calls& calls : capture.calls) {
        if (calls.frame != frames.back()) continue;
        if (std::exchange(phase, calls.phase) != phase) wrapped(phase, quiet);
        code_text("  " + calls.function + (calls.count > 1 ? fmt::format(" x{}", calls.count) : ""),
                  text_colour, true);
    }
}

}  // namespace baton::ui
