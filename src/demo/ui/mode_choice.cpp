// Moves between modes one part at a time.
#include <algorithm>

#include "core/error.hpp"
#include "demo/ui/studio.hpp"

namespace baton::ui {

std::vector<std::string> names_of(const LivePipeline& live, std::string Mode::* part) {
    std::vector<std::string> names;
    for (const ModeInfo& each : live.pipeline.modes()) {
        const bool belongs =
            part == &Mode::backend || each.mode.backend == live.status.mode.backend;
        if (belongs && std::ranges::count(names, each.mode.*part) == 0)
            names.push_back(each.mode.*part);
    }
    return names;
}

Mode mode_with(const LivePipeline& live, std::string Mode::* part, const std::string& value,
               std::string& reason) {
    const Mode& now = live.status.mode;
    // A new back end may need another route, and a new route another sync, but never the reverse.
    std::vector<ModeInfo> candidates =
        live.pipeline.modes(part == &Mode::backend ? "" : live.base.device);
    std::erase_if(candidates, [&](const ModeInfo& each) {
        const Mode& mode = each.mode;
        return mode.*part != value || (part != &Mode::backend && mode.backend != now.backend) ||
               (part == &Mode::sync && mode.route != now.route);
    });
    std::ranges::stable_sort(candidates, {}, [&](const ModeInfo& each) {
        return (each.mode.route != now.route ? 2 : 0) + (each.mode.sync != now.sync ? 1 : 0);
    });
    reason = fmt::format("'{}' means nothing on the {} route", value, now.route);
    for (const ModeInfo& each : candidates) {
        reason = each.obstacle;
        if (reason.empty()) return each.mode;
    }
    return now;
}

void cycle(Studio& studio, std::string Mode::* part) {
    if (studio.live.is_starting())
        return studio.messages.tell("the mode can be switched once the kernels are compiled");
    const std::vector<std::string> names = names_of(studio.live, part);
    const auto current = static_cast<std::size_t>(
        std::ranges::find(names, studio.live.status.mode.*part) - names.begin());
    std::string reason =
        fmt::format("the {} back end has one mode", studio.live.status.mode.backend);
    for (std::size_t step = 1; step < names.size(); ++step) {
        const Mode mode =
            mode_with(studio.live, part, names[(current + step) % names.size()], reason);
        if (!reason.empty()) continue;
        return studio.live.choose(mode);
    }
    studio.messages.tell("there is nothing to switch to: " + reason);
}

}  // namespace baton::ui
