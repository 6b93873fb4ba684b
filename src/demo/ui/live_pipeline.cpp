#include "demo/ui/live_pipeline.hpp"

#include <malloc.h>

#include <algorithm>

#include "core/error.hpp"
#include "demo/ui/rewiring.hpp"
#include "device/gl/context.hpp"

namespace baton::ui {
namespace {

Settings live_settings(Settings settings) {
    settings.background_build = true;
    settings.out_format.alpha = Alpha::straight;
    return settings;
}

/// Without a GPU the first kernels take seconds, and one small shader does not.
bool starts_plain(const scene::LoadedPreset& loaded) {
    return loaded.scene->mesh && gl::attach().software;
}

Settings first_settings(const scene::LoadedPreset& loaded, const Settings& base) {
    Settings settings = loaded.settings(base);
    if (!starts_plain(loaded)) return settings;
    settings.mode = {"gl"};
    settings.device.clear();
    settings.effects = scene::default_chain("starting");
    settings.deformers = {};
    settings.generator = {};
    settings.layers = {};
    return settings;
}

}  // namespace

bool same_steps(const Chain& a, const Chain& b) {
    return std::ranges::equal(a, b, [](const Step& x, const Step& y) {
        return x.effect == y.effect && x.enabled == y.enabled;
    });
}

LivePipeline::LivePipeline(scene::LoadedPreset& loaded, Messages& messages,
                           const Settings& settings)
    : base(live_settings(settings)),
      pipeline(first_settings(loaded, base)),
      loaded_(loaded),
      messages_(messages),
      sent_(loaded.settings(base)),
      starting_(starts_plain(loaded)) {}

void LivePipeline::start_compiling() {
    // The panel needs two frames to appear.
    if (!starting_ || frames_shown_ > 2) return;
    if (++frames_shown_ > 2) pipeline.configure(sent_);
}

void LivePipeline::choose(const Mode& mode) {
    if (mode.backend != status.mode.backend) base.device.clear();
    base.mode = mode;
}

void LivePipeline::keep_running_mode() {
    base.mode = sent_.mode = pipeline.settings().mode;
    base.device = sent_.device = pipeline.settings().device;
    base.in_flight = sent_.in_flight = pipeline.settings().in_flight;
}

Settings LivePipeline::settings_for(const scene::LoadedPreset& loaded) const {
    Settings settings = loaded.settings(base);
    if (!upscaled_to || !loaded.scene->mesh) return settings;
    static const Step upscaler = scene::default_chain("upscaling").at(0);
    Chain& chain = settings.effects;
    auto step = std::ranges::find_if(
        chain, [](const Step& each) { return each.enabled && each.effect == upscaler.effect; });
    if (step == chain.end()) step = chain.insert(chain.begin(), upscaler);
    step->values["width"] = std::to_string(upscaled_to->width);
    step->values["height"] = std::to_string(upscaled_to->height);
    settings.max_size = *upscaled_to;
    return settings;
}

void LivePipeline::apply() {
    Settings wanted = settings_for(loaded_);
    if (!same_steps(wanted.effects, sent_.effects)) wanted.shown = base.shown = {};
    if (wanted == sent_) return;
    const bool switching = wanted.mode != sent_.mode || wanted.device != sent_.device ||
                           wanted.in_flight != sent_.in_flight;
    sent_ = wanted;
    ++changes;
    if (messages_.attempt([&] { pipeline.configure(wanted); })) return messages_.error.clear();
    if (!switching) return;
    messages_.error += "\nBecause of this error, the mode was not switched.";
    keep_running_mode();
}

void LivePipeline::replace(scene::LoadedPreset next) {
    base.shown = {};
    Settings settings = settings_for(next);
    // Another scene is built at once, so that a chain which fails there is known now.
    settings.background_build = next.scene == loaded_.scene;
    pipeline.configure(settings);
    loaded_ = std::move(next);
    messages_.error.clear();
    ++changes;
}

void LivePipeline::drop_stale_values_of_chains() {
    for (std::optional<Chain>* chain : {&loaded_.preset.effects, &loaded_.preset.deformers}) {
        for (std::size_t i = 0; *chain && i < (*chain)->size(); ++i) {
            Step& step = (**chain)[i];
            try {
                drop_stale_values(step, pipeline.describe(step.effect));
            } catch (const Error&) {
                // Configuring reports it, if the step is enabled.
                continue;
            }
        }
    }
}

void LivePipeline::poll() {
    if (since_poll_.elapsed() > 200) {
        since_poll_.lap();
        messages_.attempt([&] {
            if (!pipeline.forget_changed_files()) return;
            drop_stale_values_of_chains();
            // Not `reload`: a step that was refused for its error may have been fixed.
            pipeline.configure(sent_ = settings_for(loaded_));
            messages_.error.clear();
            messages_.tell("reloaded");
            ++changes;
        });
    }
    if (const std::optional<std::string> failure = pipeline.take_error()) {
        messages_.fail(*failure);
        keep_running_mode();
    }
    const PipelineStatus before = std::exchange(status, pipeline.status());
    if (!before.building) build_age.lap();
    const bool is_first = before.device.empty() || starting_;
    starting_ &= status.building || frames_shown_ <= 2;
    if (!starting_ && (is_first || before.mode != status.mode || before.device != status.device))
        messages_.tell(fmt::format("{} on {}", status.mode.name(), status.device));
    if (!starting_ && is_first && !status.fallback.empty())
        messages_.log("not zero-copy: " + status.fallback);
    if (before.warnings != status.warnings) std::ranges::for_each(status.warnings, messages_.log);
    // A compiler frees tens of megabytes in small pieces, which glibc would keep.
    if (before.building && !status.building) malloc_trim(0);
}

}  // namespace baton::ui
