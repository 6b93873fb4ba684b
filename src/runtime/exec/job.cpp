#include "runtime/exec/job.hpp"

#include "device/compute/instrument.hpp"

#include <algorithm>

namespace baton::runtime {

using Role = plan::Resource::Role;

Job::Job(std::shared_ptr<const Compiled> compiled, Steps steps, const LayerImages& layers,
         std::shared_ptr<const Mesh> mesh, Size capacity)
    : compiled_(std::move(compiled)),
      layers_(layers),
      mesh_(std::move(mesh)),
      memory_(*compiled_, steps_, layers_, mesh_.get(), capacity),
      callbacks_(device()),
      unsent_(plan().resources.size()) {
    if (plan().uses(Role::overrun)) overrun_.emplace(*device());
    set_values(std::move(steps));
}

bool Job::is(const Compiled& compiled, const LayerImages& layers, const Mesh* mesh) const {
    return compiled_.get() == &compiled && layers_ == layers && mesh_.get() == mesh;
}

bool Job::continues(const Job& other) const {
    return mesh_ == other.mesh_ && size() == other.size() &&
           std::ranges::equal(steps_, other.steps_, {}, &effect::Instance::effect,
                              &effect::Instance::effect);
}

bool Job::keeps_sizes(const Steps& steps) const {
    plan::Moment other = moment(size());
    other.steps = steps;
    if (!size().empty()) check_mixed_sizes(plan(), other);
    return size().empty() ||
           std::ranges::all_of(plan().resources, [&](const plan::Resource& resource) {
               return !resource.extent.base || size_of(plan(), resource.extent, other) ==
                                                   size_of(plan(), resource.extent, moment(size()));
           });
}

void Job::set_values(Steps steps) {
    if (!std::ranges::equal(steps, steps_, {}, &effect::Instance::values,
                            &effect::Instance::values))
        values_changed_ = true;
    for (std::size_t index = 0; index < plan().resources.size(); ++index) {
        const plan::Resource& resource = plan().resources[index];
        if (resource.role != Role::table) continue;
        const effect::Instance& step = steps[resource.step];
        if (step.effect->bindings[resource.binding].kind == effect::Binding::Kind::buffer) {
            if (steps_.empty() ||
                step.values[resource.binding] != steps_[resource.step].values[resource.binding])
                unsent_[index] = true;
            continue;
        }
        const effect::Table& table = steps[resource.step].tables.at(resource.binding);
        const effect::Table old =
            steps_.empty() ? nullptr : steps_[resource.step].tables.at(resource.binding);
        if (old && (old == table || *old == *table)) continue;
        memory_.write(static_cast<int>(index), std::as_bytes(std::span(*table)));
        cached_.forget(resource.step);
    }
    steps_ = std::move(steps);
}

void Job::set_value(std::size_t step, int binding, const effect::Numbers& numbers) {
    steps_[step].values[binding] = numbers;
    for (std::size_t index = 0; index < unsent_.size(); ++index) {
        const plan::Resource& table = plan().resources[index];
        if (table.role == Role::table && std::cmp_equal(table.step, step) &&
            table.binding == binding)
            unsent_[index] = true;
    }
    values_changed_ = true;
}

void Job::resize(Size size, Resampler* resampler) {
    if (size == memory_.size()) return;
    memory_.resize(size, resampler);
    const bool is_dynamic = !memory_.capacity().empty();
    if (baked_ && (!is_dynamic || !memory_.holds(baked_->plan, baked_places_))) specialise(nullptr);
    values_changed_ |= !is_dynamic;
    prepared_.clear();
}

void Job::inherit(const Job& old, Resampler& resampler) {
    callbacks_.inherit(old.callbacks_, steps_);
    const bool points = plan().uses(Role::vertices);
    if (size().empty() || old.memory_.restarts() || (points && !continues(old))) return;
    // A simulation cannot go on with only some of its attributes.
    if (!memory_.take_state(old.memory_, points, resampler) && points) memory_.restart();
}

void Job::specialise(std::shared_ptr<const Compiled> baked) {
    if (!baked && !baked_) return;
    baked_ = nullptr;
    prepared_.clear();
    cached_.clear();
    baked_places_ = memory_.share_with(baked ? &baked->plan : nullptr);
    if (!baked_places_.empty()) baked_ = std::move(baked);
}

compute::Memory Job::memory_of(int index, const Ports& ports) const {
    if (const compute::Buffer* own = memory_.at(index)) return own->memory();
    const plan::Resource& resource = plan().resources[index];
    if (resource.role == Role::overrun) return overrun_->memory();
    if (resource.role == Role::picture) return ports.pictures.at(resource.name);
    if (resource.role == Role::input) {
        const std::span before = std::span(plan().resources).first(index);
        return ports.inputs[std::ranges::count(before, Role::input, &plan::Resource::role)];
    }
    return resource.role == Role::frame ? ports.frame : ports.result;
}

void Job::swap(const plan::Swaps& swaps) {
    for (const auto& [one, other] : swaps) memory_.swap(place(one), place(other));
}

void Job::launch(int index, const plan::Moment& now, const Ports& ports, KernelTimers* timers,
                 const Cameras& cameras) {
    const Compiled& compiled = baked_ ? *baked_ : *compiled_;
    const plan::Kernel& kernel = compiled.plan.kernels[index];
    Prepared& prepared = prepared_[index];
    prepared.fields.update(compiled.plan, kernel, now);
    const std::vector<std::byte>& fields = prepared.fields.bytes();
    if (prepared.groups.empty()) {
        const Size grid = size_of(compiled.plan, kernel.grid, now);
        prepared.groups = {(grid.width + kernel.block.width - 1) / kernel.block.width,
                           (grid.height + kernel.block.height - 1) / kernel.block.height};
    }
    arguments_.clear();
    for (const plan::Argument& argument : kernel.arguments)
        arguments_.push_back(memory_of(place(argument.resource), ports));
    for (const int bins : kernel.cleared) memory_.clear(place(bins));
    const Built& built = compiled.programs[compiled.plan.program_of(kernel)];
    std::optional<instrument::Span> span;
    if (instrument::listener != nullptr)
        span.emplace(instrument::Work{instrument::Lane::device, instrument::Kind::kernel,
                                      kernel.label(), bytes_moved(compiled.plan, kernel, now)});
    compute::Timer* timer = span ? span->timer() : nullptr;
    if (timer == nullptr && timers != nullptr) timer = timers->next(*device(), kernel);
    if (kernel.kind != plan::Kernel::Kind::native)
        return device()->launch(
            {*built.program, built.kernel, fields, arguments_, prepared.groups, timer});
    const plan::Native& native = compiled.plan.natives[kernel.entry];
    const NativeTask task{kernel, native, steps_[native.step], fields, arguments_, timer};
    if (built.program) return launch_kernel_file(*device(), *built.program, task);
    callbacks_.call(task, {.seconds = now.time, .step = now.time_step, .index = now.frame_number},
                    cameras.prepared() ? &*cameras.prepared() : nullptr);
}

void Job::run(const Ports& ports, const FrameTime& time, KernelTimers* timers,
              const Cameras& cameras, bool holds_state) {
    const plan::Plan& running = running_plan();
    plan::Moment now = moment(size());
    now.time = time.seconds;
    now.time_step = time.step;
    now.frame_number = time.index;
    now.restart = memory_.restarts();
    now.camera = &cameras.values();
    now.pitches = ports.pitches;
    const bool renewed = values_changed_ || prepared_.empty() || pitches_ != ports.pitches;
    if (renewed) {
        // A count that is beyond its limit throws before anything is queued.
        std::vector<Prepared> fresh;
        fresh.reserve(running.kernels.size());
        for (const plan::Kernel& kernel : running.kernels)
            fresh.push_back({.repeats = repeats_of(running, kernel, now)});
        prepared_ = std::move(fresh);
        pitches_ = ports.pitches;
    }
    cached_.begin_frame(running, now, renewed);
    memory_.before_run(holds_state);
    if ((std::exchange(values_changed_, false) || now.restart) && overrun_) overrun_->reset();
    for (int index = 0; index < std::ssize(unsent_); ++index) {
        if (!unsent_[index]) continue;
        memory_.send_buffer(index);
        cached_.forget(plan().resources[index].step);
        unsent_[index] = false;
    }
    for (const plan::Launch& each : running.launches) {
        const plan::Kernel& kernel = running.kernels[each.kernel];
        swap(each.swaps);
        if (is_shut(kernel.gates, now) || cached_.skips(kernel)) continue;
        now.iteration = each.iteration;
        for (now.repeat = 0; now.repeat < prepared_[each.kernel].repeats; ++now.repeat) {
            if (kernel.repeats) swap(kernel.repeats->swaps);
            launch(each.kernel, now, ports, timers, cameras);
        }
    }
    cached_.end_frame();
    memory_.after_run(holds_state);
}

}  // namespace baton::runtime
