#include "runtime/exec/job.hpp"

#include "device/compute/instrument.hpp"

#include <algorithm>

namespace baton::runtime {

using Role = plan::Resource::Role;

Job::Job(std::shared_ptr<const Compiled> compiled, Steps steps, const LayerImages& layers,
         std::shared_ptr<const Mesh> mesh)
    : compiled_(std::move(compiled)),
      layers_(layers),
      mesh_(std::move(mesh)),
      memory_(*compiled_, steps_, layers_, mesh_.get()) {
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
    return size().empty() ||
           std::ranges::all_of(plan().resources, [&](const plan::Resource& resource) {
               return !resource.extent.base || size_of(plan(), resource.extent, other) ==
                                                   size_of(plan(), resource.extent, moment(size()));
           });
}

void Job::set_values(Steps steps) {
    if (!std::ranges::equal(steps, steps_, {}, &effect::Instance::values,
                            &effect::Instance::values))
        prepared_.clear();
    for (std::size_t index = 0; index < plan().resources.size(); ++index) {
        const plan::Resource& resource = plan().resources[index];
        if (resource.role != Role::table) continue;
        const effect::Table& table = steps[resource.step].tables.at(resource.binding);
        const effect::Table old =
            steps_.empty() ? nullptr : steps_[resource.step].tables.at(resource.binding);
        if (!old || (old != table && *old != *table))
            memory_.write(static_cast<int>(index), std::as_bytes(std::span(*table)));
    }
    steps_ = std::move(steps);
}

void Job::set_value(std::size_t step, int binding, const effect::Numbers& numbers) {
    std::ranges::copy(numbers, steps_[step].values[binding].begin());
    values_changed_ = true;
}

void Job::resize(Size size, const Resampler* resampler) {
    if (size == memory_.size()) return;
    memory_.resize(size, resampler);
    specialise(nullptr);
    prepared_.clear();
}

void Job::inherit(const Job& old, const Resampler& resampler) {
    const bool points = plan().uses(Role::vertices);
    if (old.memory_.restarts() || (points && !continues(old))) return;
    // A simulation cannot go on with only some of its attributes.
    if (!memory_.take_state(old.memory_, points, resampler) && points) memory_.restart();
}

void Job::specialise(std::shared_ptr<const Compiled> baked) {
    if (!baked && !baked_) return;
    baked_ = nullptr;
    prepared_.clear();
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

void Job::run(const Ports& ports, const FrameTime& time, KernelTimers* timers,
              const effect::CameraValues& camera, bool holds_state) {
    if (std::exchange(values_changed_, false)) prepared_.clear();
    memory_.before_run(holds_state);
    if (overrun_ && (memory_.restarts() || prepared_.empty())) overrun_->reset();
    plan::Moment now = moment(size());
    now.time = time.seconds;
    now.time_step = time.step;
    now.frame_number = time.index;
    now.restart = memory_.restarts();
    now.camera = &camera;
    const Compiled& compiled = baked_ ? *baked_ : *compiled_;
    const auto place = [&](int resource) { return baked_ ? baked_places_[resource] : resource; };
    prepared_.resize(compiled.plan.kernels.size());
    for (const plan::Launch& launch : compiled.plan.launches) {
        const plan::Kernel& kernel = compiled.plan.kernels[launch.kernel];
        Prepared& prepared = prepared_[launch.kernel];
        now.iteration = launch.iteration;
        write_fields(compiled.plan, kernel, now, prepared.groups.empty(), prepared.fields);
        if (prepared.groups.empty()) {
            const Size grid = size_of(compiled.plan, kernel.grid, now);
            prepared.groups = {(grid.width + kernel.block.width - 1) / kernel.block.width,
                               (grid.height + kernel.block.height - 1) / kernel.block.height};
        }
        for (const auto& [one, other] : launch.swaps) memory_.swap(place(one), place(other));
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
        device()->launch(
            {*built.program, built.kernel, prepared.fields, arguments_, prepared.groups, timer});
    }
    memory_.after_run(holds_state);
}

}  // namespace baton::runtime
