// The parts of the public Pipeline that only describe it.
#include "compiler/effect/reflection.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "runtime/exec/engine.hpp"

namespace baton {
namespace {

std::vector<const runtime::Job*> jobs_of(const runtime::Engine& engine) {
    std::vector<const runtime::Job*> jobs{&engine.effects()};
    for (const auto& feed : engine.feeds()) jobs.push_back(feed.get());
    return jobs;
}

}  // namespace

bool Pipeline::is_animated() const {
    const auto keyed = [](const Step& step) { return step.enabled && !step.keys.empty(); };
    return engine_->effects().plan().animated || engine_->effects().keeps_state() ||
           std::ranges::any_of(engine_->wanted_steps().effects, keyed);
}

bool Pipeline::wants_jitter() const {
    return engine_->wants_jitter();
}

EffectInfo Pipeline::describe(const std::string& effect) const {
    return effect::info_of(*engine_->library.load(effect));
}

std::vector<StepInfo> Pipeline::steps() const {
    const Settings& settings = engine_->wanted_steps();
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
    const Settings& settings = engine_->wanted();
    const Step& found = step_at(settings, runtime::find_step(settings, step));
    std::vector<std::string> names;
    for (const ParameterInfo& parameter : describe(found.effect).parameters) {
        if (names.emplace_back(parameter.name) != key) continue;
        const auto text = found.values.find(parameter.name);
        return text == found.values.end() ? parameter.initial
                                          : parse_value(parameter, text->second);
    }
    bad_input("{} has no parameter '{}'{}", step, key, suggestion(key, names));
}

std::vector<ModeInfo> Pipeline::modes(const std::string& device, bool probe) const {
    runtime::Modes& modes = engine_->modes;
    std::vector<ModeInfo> infos;
    for (const Mode& mode : modes.all()) {
        const interop::RouteSpec& route = modes.route_of(mode);
        if (modes.gl()) {
            infos.push_back(
                {mode, modes.obstacle(mode, device, probe), route.zero_copy, !route.in_gl});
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
    const effect::Effect* shader = runtime::first_shader(engine_->effects().steps());
    for (ModeInfo& info : infos) {
        if (shader != nullptr && !modes.is_in_gl(info.mode.backend))
            info.obstacle = only_under_gl(*shader);
    }
    return infos;
}

std::vector<std::string> Pipeline::devices(const std::string& backend) const {
    if (runtime::is_open_choice(backend)) bad_usage("'{}' is no one back end", backend);
    engine_->modes.check({backend});
    std::vector<std::string> names;
    for (const compute::DeviceInfo& device : engine_->modes.devices(backend))
        names.push_back(device.name);
    return names;
}

std::vector<ProgramInfo> Pipeline::programs() const {
    using Kind = ProgramInfo::Kind;
    // The times are in the order of launch, and may be a few frames older than the plans.
    const std::vector<Timings::Kernel>& times = engine_->timings.kernels;
    std::size_t launched = 0;
    std::vector<ProgramInfo> infos;
    for (const runtime::Job* job : jobs_of(*engine_)) {
        const plan::Plan& plan = job->running_plan();
        ProgramInfo info{infos.empty()                               ? Kind::effects
                         : plan.uses(plan::Resource::Role::vertices) ? Kind::geometry
                                                                     : Kind::generator};
        for (const plan::Kernel& kernel : plan.kernels) {
            info.kernels.push_back(
                {kernel.name, kernel.label(), kernel.block, kernel.items, kernel.shared_bytes,
                 job->size().empty() ? 0 : bytes_moved(plan, kernel, job->moment(job->size()))});
        }
        for (const plan::Launch& launch : plan.launches)
            info.kernels[launch.kernel].milliseconds +=
                launched < times.size() ? times[launched++].milliseconds : 0;
        infos.push_back(std::move(info));
    }
    return infos;
}

std::string Pipeline::source(std::size_t program) const {
    const std::vector<const runtime::Job*> jobs = jobs_of(*engine_);
    if (program >= jobs.size()) bad_usage("there are only {} programs", jobs.size());
    const emit::Module module =
        runtime::spell(jobs[program]->running_plan(), engine_->device()->language());
    return module.text.substr(module.prelude_bytes);
}

}  // namespace baton
