// Effects, parameters and modes as C structs.
#include "api/c/boundary.hpp"

using namespace baton;
using namespace baton::c;

namespace {

const baton_parameter* parameter_for_c(Gifts& gifts, const ParameterInfo& info,
                                       std::vector<double> value) {
    const std::vector<double>& initial = *gifts.keep(info.initial);
    const std::vector<double>& now = *gifts.keep(std::move(value));
    return gifts.keep(baton_parameter{
        .name = gifts.text(info.name),
        .tooltip = gifts.text(info.tooltip),
        .kind = static_cast<baton_parameter_kind>(info.kind),
        .type = gifts.text(info.type),
        .components = info.components,
        .integer = info.integer ? 1 : 0,
        .has_min = info.min ? 1 : 0,
        .has_max = info.max ? 1 : 0,
        .min = info.min.value_or(0),
        .max = info.max.value_or(0),
        .ui = gifts.text(info.ui),
        .choices =
            gifts.list(info.choices, [&](const std::string& each) { return gifts.text(each); }),
        .initial = initial.data(),
        .initial_count = initial.size(),
        .value = now.data(),
        .value_count = now.size()});
}

/// With `pipeline`, it is that one's step of the address.
const baton_effect* effect_for_c(Gifts& gifts, const EffectInfo& info,
                                 const Pipeline* pipeline = nullptr,
                                 const std::string& address = "") {
    const auto parameter = [&](const ParameterInfo& each) {
        const bool has_value = pipeline != nullptr && each.kind != ParameterInfo::Kind::lut;
        return parameter_for_c(gifts, each,
                               has_value ? pipeline->value(address, each.name) : each.initial);
    };
    return gifts.keep(baton_effect{
        .name = gifts.text(info.name),
        .step = pipeline != nullptr ? gifts.text(address) : nullptr,
        .description = gifts.text(info.description),
        .parameters = gifts.list(info.parameters, parameter),
        .layers = gifts.list(info.layers,
                             [&](const EffectInfo::Layer& each) { return gifts.text(each.name); }),
        .reads_camera = info.reads_camera ? 1 : 0});
}

const baton_mode* mode_for_c(Gifts& gifts, const ModeInfo& info) {
    return gifts.keep(baton_mode{gifts.text(info.mode.backend), gifts.text(info.mode.route),
                                 gifts.text(info.mode.sync), gifts.text(info.obstacle),
                                 info.zero_copy ? 1 : 0});
}

EffectInfo describe(baton_pipeline* handle, const std::string& name) {
    return handle != nullptr ? handle->pipeline.describe(name) : describe_effect(name);
}

}  // namespace

baton_status baton_steps(baton_pipeline* pipeline, const baton_effect* const** steps) {
    return guarded([&] {
        const Pipeline& own = pipeline_of(pipeline);
        Gifts& gifts = pipeline->steps = {};
        *given(steps, "the place for the steps") =
            gifts.list(own.steps(), [&](const StepInfo& step) {
                return effect_for_c(gifts, step.effect, &own, step.address);
            });
    });
}

baton_status baton_effects(baton_pipeline* pipeline, const baton_effect* const** effects) {
    thread_local Gifts threads_own;
    return guarded([&] {
        Gifts& gifts = (pipeline != nullptr ? pipeline->effects : threads_own) = {};
        const Settings settings = pipeline != nullptr ? pipeline->pipeline.settings() : Settings{};
        *given(effects, "the place for the effects") =
            gifts.list(effect_names(settings), [&](const std::string& name) {
                try {
                    return effect_for_c(gifts, describe(pipeline, name));
                } catch (const Error& error) {
                    // One broken file must not hide the rest.
                    return effect_for_c(gifts, {name, error.what()});
                }
            });
    });
}

baton_status baton_describe(baton_pipeline* pipeline, const char* name,
                            const baton_effect** effect) {
    thread_local Gifts threads_own;
    return guarded([&] {
        const EffectInfo info = describe(pipeline, given(name, "the name"));
        Gifts& gifts = (pipeline != nullptr ? pipeline->effect : threads_own) = {};
        *given(effect, "the place for the effect") = effect_for_c(gifts, info);
    });
}

baton_status baton_describe_chain(const baton_settings* settings,
                                  const baton_effect* const** effects) {
    thread_local Gifts threads_own;
    return guarded([&] {
        Settings own = settings_of(grown(settings, "the settings"));
        std::erase_if(own.effects, [](const Step& step) { return !step.enabled; });
        Gifts& gifts = threads_own = {};
        *given(effects, "the place for the effects") =
            gifts.list(own.effects, [&](const Step& step) {
                return effect_for_c(gifts, describe_effect(step.effect, own));
            });
    });
}

baton_status baton_modes(baton_pipeline* pipeline, int probe, const baton_mode* const** modes) {
    return guarded([&] {
        const std::vector<ModeInfo> infos = pipeline_of(pipeline).modes("", probe != 0);
        Gifts& gifts = pipeline->modes = {};
        *given(modes, "the place for the modes") =
            gifts.list(infos, [&](const ModeInfo& info) { return mode_for_c(gifts, info); });
    });
}

baton_status baton_get_state(baton_pipeline* pipeline, const baton_state** state) {
    return guarded([&] {
        const Status status = pipeline_of(pipeline).status();
        Gifts& gifts = pipeline->state = {};
        *given(state, "the place for the state") = gifts.keep(
            baton_state{mode_for_c(gifts, {.mode = status.mode, .zero_copy = status.zero_copy}),
                        gifts.text(status.device), gifts.text(status.driver),
                        status.building ? 1 : 0, pipeline->pipeline.wants_jitter() ? 1 : 0});
    });
}
