// The parts of the public Pipeline that only describe it.
#include "compiler/effect/reflection.hpp"

#include <algorithm>

#include "api/cpp/parts.hpp"
#include "compiler/effect/number_file.hpp"
#include "compiler/effect/step_keys.hpp"
#include "core/error.hpp"
#include "core/format.hpp"
#include "core/text.hpp"

namespace baton {
const Settings& Pipeline::settings() const {
    return parts_->builds.running().settings;
}

PipelineStatus Pipeline::status() const {
    return parts_->configurator.status();
}

const Timings& Pipeline::timings() const {
    return parts_->frames.timings();
}

Toolchain Pipeline::toolchain() const {
    return parts_->toolchain;
}

Size Pipeline::result_size(Size frame) const {
    check_size(frame.width, frame.height, "the frame");
    return parts_->executor.effects().result_size(frame);
}

std::array<double, 4> Pipeline::result_region(Size frame) const {
    check_size(frame.width, frame.height, "the frame");
    return region_of(parts_->executor.effects().plan(), parts_->executor.effects().moment(frame));
}

History Pipeline::history() const {
    const auto keeps_state = [](const auto& job) { return job->memory().keeps_state(); };
    if (std::ranges::any_of(parts_->executor.jobs(), keeps_state)) return History::all_frames;
    const plan::Plan& plan = parts_->executor.effects().plan();
    return plan.reads_camera ||
                   std::ranges::count(plan.inputs(), "motion", &plan::Resource::name) > 0
               ? History::last_frame
               : History::none;
}

StepInfo Pipeline::step(std::string_view address) const {
    const Settings& settings = parts_->builds.wanted();
    const runtime::StepPlace place = runtime::find_step(settings, address);
    std::size_t index = place.position;
    for (int chain = 0; chain < place.chain; ++chain)
        index += runtime::chains_of(settings).at(chain)->size();
    return steps().at(index);
}

bool Pipeline::is_animated() const {
    const auto keyed = [](const Step& step) { return step.enabled && !step.keys.empty(); };
    return parts_->executor.effects().plan().animated ||
           parts_->executor.effects().memory().keeps_state() ||
           std::ranges::any_of(parts_->builds.wanted().effects, keyed);
}

bool Pipeline::wants_jitter() const {
    return parts_->frames.wants_jitter();
}

EffectInfo Pipeline::describe(const std::string& effect) const {
    return effect::info_of(*parts_->tools.library.load(effect));
}

std::vector<StepInfo> Pipeline::steps() const {
    const Settings& settings = parts_->builds.wanted();
    std::vector<StepInfo> infos;
    for (const auto& [place, address] : runtime::addresses_of(settings)) {
        const Step& step = step_at(settings, place);
        infos.push_back({address, step.enabled, {.name = step.effect}});
        try {
            infos.back().effect = describe(step.effect);
        } catch (const Error& error) {
            // A step that is disabled, or whose file has been spoilt, keeps its place.
            infos.back().effect.description = error.what();
        }
    }
    return infos;
}

std::vector<double> Pipeline::value(std::string_view step, std::string_view key) const {
    const Settings& settings = parts_->builds.wanted();
    const Step& found = step_at(settings, runtime::find_step(settings, step));
    std::vector<std::string> names;
    const std::shared_ptr<const effect::Effect> effect = parts_->tools.library.load(found.effect);
    const EffectInfo info = effect::info_of(*effect);
    for (const ParameterInfo& parameter : info.parameters) {
        if (names.emplace_back(parameter.name) != key) continue;
        const effect::Binding& binding = effect->bindings[effect->find(key)];
        const auto text = found.values.find(parameter.name);
        if (text == found.values.end() ||
            (effect::takes_link(binding) && effect::is_image_name(text->second)))
            return parameter.initial;
        const bool is_file =
            parameter.kind == ParameterInfo::Kind::buffer && effect::names_file(text->second);
        return is_file ? effect::read_number_file(binding, text->second)
                       : parse_value(parameter, text->second);
    }
    if (effect::without_step_prefix(key) == "mix" && !info.deformer) {
        const auto text = found.values.find(step_key(found, info, "mix"));
        return text == found.values.end() ? std::vector{1.0}
                                          : parse_value(ParameterInfo{}, text->second);
    }
    bad_input("{} has no parameter '{}'{}", step, key, suggestion(key, names));
}

std::vector<ModeInfo> Pipeline::modes(const std::string& device, bool probe) const {
    parts_->configurator.check_context();
    runtime::Modes& modes = parts_->tools.modes;
    std::vector<ModeInfo> infos;
    for (const Mode& mode : modes.all()) {
        const interop::RouteSpec& route = modes.route_of(mode);
        if (modes.gl()) {
            infos.push_back(
                {mode, modes.why_unavailable(mode, device, probe), route.zero_copy, !route.in_gl});
        } else if (std::ranges::none_of(infos, [&](const ModeInfo& each) {
                       return each.mode.backend == mode.backend;
                   })) {
            ModeInfo& info =
                infos.emplace_back(ModeInfo{.mode = {mode.backend}, .hands_over = false});
            try {
                modes.select(info.mode, device);
            } catch (const Error& error) {
                info.obstacle = error.what();
            }
        }
    }
    for (ModeInfo& info : infos) {
        const std::string reason =
            runtime::reason_against(parts_->executor.effects().steps(), info.mode.backend);
        if (!reason.empty()) info.obstacle = reason;
    }
    return infos;
}

std::vector<std::string> Pipeline::devices(const std::string& backend) const {
    if (runtime::is_open_choice(backend)) bad_usage("'{}' is no one back end", backend);
    parts_->tools.modes.check({backend});
    std::vector<std::string> names;
    for (const compute::DeviceInfo& device : parts_->tools.modes.devices(backend))
        names.push_back(device.name);
    return names;
}

std::vector<ProgramInfo::Kernel> kernels_of(const plan::Plan& plan, const plan::Moment& moment) {
    std::vector<ProgramInfo::Kernel> kernels;
    kernels.reserve(plan.kernels.size());
    for (const plan::Kernel& kernel : plan.kernels) {
        kernels.push_back({kernel.name, kernel.label(),
                           kernel.kind == plan::Kernel::Kind::native ? Size{} : kernel.block,
                           kernel.items, kernel.shared_bytes,
                           moment.frame.empty() ? 0 : bytes_moved(plan, kernel, moment), 0,
                           kernel.stages, 0, kernel.lanes, kernel.not_widened});
    }
    for (const plan::Launch& launch : plan.launches) {
        const plan::Kernel& kernel = plan.kernels[launch.kernel];
        if (!is_shut(kernel.gates, moment))
            kernels[launch.kernel].launches +=
                moment.frame.empty() ? 1 : repeats_of(plan, kernel, moment);
    }
    return kernels;
}

std::vector<ProgramInfo> Pipeline::programs() const {
    using Kind = ProgramInfo::Kind;
    // The times are in the order of launch, and may be a few frames older than the plans.
    const std::vector<Timings::Kernel>& times = timings().kernels;
    std::size_t launched = 0;
    std::vector<ProgramInfo> infos;
    for (const auto& job : parts_->executor.jobs()) {
        const plan::Plan& plan = job->running_plan();
        const Kind kind = infos.empty()                               ? Kind::effects
                          : plan.uses(plan::Resource::Role::vertices) ? Kind::geometry
                                                                      : Kind::generator;
        ProgramInfo& info =
            infos.emplace_back(ProgramInfo{kind, kernels_of(plan, job->moment(job->size()))});
        for (const plan::Launch& launch : plan.launches) {
            ProgramInfo::Kernel& kernel = info.kernels[launch.kernel];
            const bool repeats = plan.kernels[launch.kernel].repeats.has_value();
            while (kernel.launches > 0 && launched < times.size() &&
                   times[launched].stages == kernel.stages) {
                kernel.milliseconds += times[launched++].milliseconds;
                if (!repeats) break;
            }
        }
    }
    return infos;
}

std::string Pipeline::source(std::size_t program) const {
    const runtime::Jobs& jobs = parts_->executor.jobs();
    if (program >= jobs.size()) bad_usage("there are only {} programs", jobs.size());
    const emit::Module module =
        runtime::print_kernels(jobs[program]->running_plan(), parts_->executor.device().language());
    return module.text.substr(module.prelude_bytes);
}

}  // namespace baton
