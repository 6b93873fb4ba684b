// Parameters that are set by pointing at the picture.
#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "demo/ui/studio.hpp"
#include "device/gl/objects.hpp"

namespace baton::ui {

void focus_at(Studio& studio, double u, double v) {
    if (studio.frames.result().layer("depth") == 0 || !studio.loaded.preset.effects) return;
    const auto [left, bottom, width, height] =
        studio.live.pipeline.result_region(studio.frames.form().size);
    u = left + u * width;
    v = bottom + v * height;
    if (std::min(u, v) < 0 || std::max(u, v) >= 1) return;
    float depth = 0;
    glGetTextureSubImage(studio.frames.result().layer("depth"), 0,
                         static_cast<int>(u * studio.frames.form().size.width),
                         static_cast<int>(v * studio.frames.form().size.height), 0, 1, 1, 1, GL_RED,
                         GL_FLOAT, sizeof depth, &depth);
    if (!std::isfinite(depth) || depth <= 0) return;
    studio.messages.attempt([&] {
        for (Step& step : *studio.loaded.preset.effects) {
            if (!step.enabled) continue;
            for (const ParameterInfo& parameter :
                 studio.live.pipeline.describe(step.effect).parameters) {
                if (parameter.ui != "depth") continue;
                step.values[parameter.name] = fmt::format("{:.4g}", depth);
                studio.messages.tell(
                    fmt::format("{}: {} {:.4g}", step.effect, parameter.name, depth));
            }
        }
    });
}

bool drag_mouse(Studio& studio, const std::array<double, 4>& mouse) {
    bool taken = false;
    studio.messages.attempt([&] {
        for (Step& step : *studio.loaded.preset.effects) {
            if (std::ranges::count(studio.live.pipeline.settings().effects, step.effect,
                                   &Step::effect) == 0 ||
                !step.enabled)
                continue;
            for (const ParameterInfo& parameter :
                 studio.live.pipeline.describe(step.effect).parameters) {
                if (parameter.ui != "mouse") continue;
                step.values[parameter.name] = fmt::format("{}", fmt::join(mouse, ","));
                taken = true;
            }
        }
    });
    return taken;
}

}  // namespace baton::ui
