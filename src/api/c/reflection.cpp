// Effects, parameters and modes as C structs.
#include "api/c/boundary.hpp"

using namespace baton;
using namespace baton::c;

namespace {

const baton_parameter* parameter_for_c(ReturnedData& returned, const ParameterInfo& info,
                                       std::vector<double> value) {
    const std::vector<double>& initial = *returned.keep(info.initial);
    const std::vector<double>& now = *returned.keep(std::move(value));
    return returned.keep(baton_parameter{
        .name = returned.text(info.name),
        .tooltip = returned.text(info.tooltip),
        .kind = static_cast<baton_parameter_kind>(info.kind),
        .type = returned.text(info.type),
        .components = info.components,
        .integer = info.integer ? 1 : 0,
        .has_min = info.min ? 1 : 0,
        .has_max = info.max ? 1 : 0,
        .min = info.min.value_or(0),
        .max = info.max.value_or(0),
        .ui = returned.text(info.ui),
        .choices = returned.list(info.choices,
                                 [&](const std::string& each) { return returned.text(each); }),
        .initial = initial.data(),
        .initial_count = initial.size(),
        .value = now.data(),
        .value_count = now.size()});
}

/// Describes an effect for C. Given a pipeline and an address, it has that step's current values.
const baton_effect* effect_for_c(ReturnedData& returned, const EffectInfo& info,
                                 const Pipeline* pipeline = nullptr,
                                 const std::string& address = "") {
    const auto parameter = [&](const ParameterInfo& each) {
        const bool has_value = pipeline != nullptr && each.kind != ParameterInfo::Kind::lut;
        return parameter_for_c(returned, each,
                               has_value ? pipeline->value(address, each.name) : each.initial);
    };
    return returned.keep(baton_effect{
        .name = returned.text(info.name),
        .step = pipeline != nullptr ? returned.text(address) : nullptr,
        .description = returned.text(info.description),
        .parameters = returned.list(info.parameters, parameter),
        .layers = returned.list(
            info.layers, [&](const EffectInfo::Layer& each) { return returned.text(each.name); }),
        .reads_camera = info.reads_camera ? 1 : 0});
}

const baton_mode* mode_for_c(ReturnedData& returned, const ModeInfo& info) {
    return returned.keep(baton_mode{returned.text(info.mode.backend),
                                    returned.text(info.mode.route), returned.text(info.mode.sync),
                                    returned.text(info.obstacle), info.zero_copy ? 1 : 0});
}

EffectInfo describe(baton_pipeline* handle, const std::string& name) {
    return handle != nullptr ? handle->pipeline.describe(name) : describe_effect(name);
}

}  // namespace

baton_status baton_steps(baton_pipeline* pipeline, const baton_effect* const** steps) {
    return guarded([&] {
        const Pipeline& own = pipeline_of(pipeline);
        ReturnedData& returned = pipeline->steps = {};
        *given(steps, "the place for the steps") =
            returned.list(own.steps(), [&](const StepInfo& step) {
                return effect_for_c(returned, step.effect, &own, step.address);
            });
    });
}

baton_status baton_effects(baton_pipeline* pipeline, const baton_effect* const** effects) {
    thread_local ReturnedData threads_own;
    return guarded([&] {
        ReturnedData& returned = (pipeline != nullptr ? pipeline->effects : threads_own) = {};
        const Settings settings = pipeline != nullptr ? pipeline->pipeline.settings() : Settings{};
        *given(effects, "the place for the effects") =
            returned.list(effect_names(settings), [&](const std::string& name) {
                try {
                    return effect_for_c(returned, describe(pipeline, name));
                } catch (const Error& error) {
                    // One broken file must not hide the rest.
                    return effect_for_c(returned, {name, error.what()});
                }
            });
    });
}

baton_status baton_describe(baton_pipeline* pipeline, const char* name,
                            const baton_effect** effect) {
    thread_local ReturnedData threads_own;
    return guarded([&] {
        const EffectInfo info = describe(pipeline, given(name, "the name"));
        ReturnedData& returned = (pipeline != nullptr ? pipeline->effect : threads_own) = {};
        *given(effect, "the place for the effect") = effect_for_c(returned, info);
    });
}

baton_status baton_describe_chain(const baton_settings* settings,
                                  const baton_effect* const** effects) {
    thread_local ReturnedData threads_own;
    return guarded([&] {
        const std::vector<EffectInfo> chain = describe_chain(settings_of(grown(settings)));
        ReturnedData& returned = threads_own = {};
        *given(effects, "the place for the effects") = returned.list(
            chain, [&](const EffectInfo& info) { return effect_for_c(returned, info); });
    });
}

baton_status baton_modes(baton_pipeline* pipeline, int probe, const baton_mode* const** modes) {
    return guarded([&] {
        const std::vector<ModeInfo> infos = pipeline_of(pipeline).modes("", probe != 0);
        ReturnedData& returned = pipeline->modes = {};
        *given(modes, "the place for the modes") =
            returned.list(infos, [&](const ModeInfo& info) { return mode_for_c(returned, info); });
    });
}

baton_status baton_get_state(baton_pipeline* pipeline, const baton_state** state) {
    return guarded([&] {
        const PipelineStatus status = pipeline_of(pipeline).status();
        ReturnedData& returned = pipeline->state = {};
        *given(state, "the place for the state") = returned.keep(
            baton_state{mode_for_c(returned, {.mode = status.mode, .zero_copy = status.zero_copy}),
                        returned.text(status.device), returned.text(status.driver),
                        status.building ? 1 : 0, pipeline->pipeline.wants_jitter() ? 1 : 0});
    });
}

baton_status baton_get_timings(baton_pipeline* pipeline, const baton_timings** timings) {
    return guarded([&] {
        const Timings& times = pipeline_of(pipeline).timings();
        ReturnedData& returned = pipeline->timings = {};
        const auto kernel = [&](const Timings::Kernel& each) {
            return returned.keep(baton_kernel_time{returned.text(each.stages), each.milliseconds});
        };
        *given(timings, "the place for the timings") = returned.keep(baton_timings{
            times.acquire, times.launch, times.release, returned.list(times.kernels, kernel)});
    });
}
