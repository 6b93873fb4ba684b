#include "runtime/graph/helpers.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "runtime/graph/alpha.hpp"
#include "runtime/graph/steps.hpp"

namespace baton::runtime {
namespace {

using effect::Binding;

bool reads_layer(const Steps& steps, std::string_view name) {
    return std::ranges::any_of(steps, [&](const effect::Instance& step) {
        return std::ranges::any_of(step.effect->bindings, [&](const Binding& binding) {
            return binding.kind == Binding::Kind::layer && !binding.writable &&
                   binding.source == name;
        });
    });
}

/// Normals need only depth. Motion needs a camera that is really there.
void derive_layers(Steps& steps, const Settings& settings, effect::Library& library) {
    const std::map<std::string, InputLayer> inputs = inputs_of(settings);
    const auto is_given = [&](const std::string& layer) {
        return inputs.contains(layer) || settings.layers.contains(layer);
    };
    for (const auto& [layer, possible] : {std::pair<std::string, bool>{"normal", is_given("depth")},
                                          {"motion", settings.has_camera}}) {
        if (!possible || is_given(layer) || !reads_layer(steps, layer)) continue;
        steps.insert(steps.begin(), effect::instantiate(library.helper("derived_" + layer)))
            ->provides = layer;
    }
}

void show_layer(Steps& steps, const Settings& settings, effect::Library& library) {
    const ShownLayer& shown = settings.shown;
    const StepPlace place = find_step(settings, shown.step);
    const auto step = std::ranges::find(steps, place.position, &effect::Instance::position);
    if (place.chain != StepPlace::effects || step == steps.end())
        bad_usage("'{}' is no effect that is enabled, so it has no layer to show", shown.step);
    const int index = step->effect->find(shown.layer);
    if (index < 0 || step->effect->bindings[index].kind != Binding::Kind::layer)
        bad_usage("'{}' has no layer '{}'", shown.step, shown.layer);

    effect::Instance viewer = effect::instantiate(library.helper("shown_layer"));
    viewer.inputs["shown"] = fmt::format("#{}:{}", step - steps.begin(), shown.layer);
    const int style = viewer.effect->find("style");
    const std::string& source = step->effect->bindings[index].source;
    viewer.values[style] = parse_value(viewer.effect->bindings[style],
                                       effect::is_surface_layer(source) ? source : "plain");
    viewer.values[viewer.effect->find("gain")] = {shown.gain};
    steps.push_back(std::move(viewer));
}

}  // namespace

std::map<std::string, InputLayer> inputs_of(const Settings& settings) {
    std::map<std::string, InputLayer> inputs = settings.inputs;
    if ((settings.has_depth && settings.use_gl) || settings.has_camera)
        inputs.try_emplace("depth", InputLayer{Format::r32f});
    return inputs;
}

Steps effect_steps(const Settings& settings, effect::Library& library) {
    Steps steps =
        library.resolve(settings.effects, effect::Library::Kind::effects, settings.iterations);
    derive_layers(steps, settings, library);
    steps = with_alpha_conversions(std::move(steps), settings, library);
    if (!settings.shown.step.empty()) show_layer(steps, settings, library);
    return steps;
}

}  // namespace baton::runtime
