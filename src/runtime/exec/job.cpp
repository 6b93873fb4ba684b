#include "runtime/exec/job.hpp"

#include <algorithm>

#include "core/format.hpp"
#include "core/memory.hpp"
#include "device/compute/instrument.hpp"
#include "runtime/exec/blue_noise.hpp"
#include "runtime/exec/topology.hpp"

namespace baton::runtime {
namespace {

using plan::Resource;
using Role = Resource::Role;

int find_resource(const plan::Plan& plan, Role role, const std::string& name) {
    const auto found = std::ranges::find_if(
        plan.resources, [&](const Resource& r) { return r.role == role && r.name == name; });
    return found == plan.resources.end() ? -1 : static_cast<int>(found - plan.resources.begin());
}

bool is_scratch(const Resource& resource) {
    return resource.role == Role::temporary || resource.role == Role::state_before ||
           resource.role == Role::state_after || resource.role == Role::carried ||
           resource.role == Role::working;
}

/// Its history is only right for the view that it last saw.
bool follows_view(const effect::Instance& step) {
    return std::ranges::any_of(step.effect->bindings, [](const effect::Binding& binding) {
        return binding.camera != nullptr || binding.source == "motion";
    });
}

}  // namespace

void KernelTimers::start_frame() {
    current_ = (current_ + 1) % frames_.size();
    frames_[current_].stages.clear();
}

compute::Timer* KernelTimers::next(compute::Device& device, const plan::Kernel& kernel) {
    Frame& frame = frames_[current_];
    if (frame.timers.size() == frame.stages.size()) frame.timers.push_back(device.make_timer());
    frame.stages.push_back(kernel.label());
    return frame.timers[frame.stages.size() - 1].get();
}

void KernelTimers::collect(std::vector<Timings::Kernel>& times) {
    for (std::size_t age = 0; age < frames_.size(); ++age) {
        const Frame& frame = frames_[(current_ + frames_.size() - age) % frames_.size()];
        if (frame.stages.empty() || !frame.timers[frame.stages.size() - 1]->ready()) continue;
        times.clear();
        for (std::size_t i = 0; i < frame.stages.size(); ++i) {
            times.push_back({frame.stages[i], frame.timers[i]->milliseconds()});
        }
        return;
    }
}

Job::Job(std::shared_ptr<const Compiled> compiled, Steps steps, const Layers& layers,
         std::shared_ptr<const Mesh> mesh)
    : compiled_(std::move(compiled)),
      layers_(layers),
      mesh_(std::move(mesh)),
      storage_(plan().resources.size()) {
    for (const auto& [name, image] : layers_) picture_sizes_[name] = image->size;
    for (int index = 0; index < std::ssize(storage_); ++index) {
        const Resource& resource = plan().resources[index];
        if (resource.role == Role::picture && layers_.contains(resource.name)) {
            store(storage_[index], layers_[resource.name]->pixels);
        } else if (resource.role == Role::picture && resource.name == plan::blue_noise_name) {
            store(storage_[index], std::as_bytes(blue_noise()));
        } else if (resource.role == Role::rest) {
            store(storage_[index], rest_attribute(*mesh_, resource));
        } else if (resource.role == Role::overrun) {
            overrun_.emplace(device());
        } else if (resource.role == Role::state_after) {
            const int before = find_resource(plan(), Role::state_before, resource.name);
            if (before >= 0) state_pairs_.emplace_back(before, index);
        }
    }
    set_values(std::move(steps));
}

bool Job::is(const Compiled& compiled, const Layers& layers, const Mesh* mesh) const {
    return compiled_.get() == &compiled && layers_ == layers && mesh_.get() == mesh;
}

bool Job::continues(const Job& other) const {
    return mesh_ == other.mesh_ && size_ == other.size_ &&
           std::ranges::equal(steps_, other.steps_, {}, &effect::Instance::effect,
                              &effect::Instance::effect);
}

bool Job::keeps_state() const {
    return std::ranges::any_of(steps_, [](const effect::Instance& step) {
        return std::ranges::any_of(step.effect->bindings, &effect::Binding::state);
    });
}

Job::Storage Job::allocate(std::size_t bytes) const {
    return {device().allocate(bytes), bytes};
}

void Job::store(Storage& storage, std::span<const std::byte> bytes) {
    if (storage.bytes != bytes.size()) {
        device().finish();
        storage = allocate(bytes.size());
    }
    device().upload(storage.buffer->memory(), bytes.data(), bytes.size());
    device().finish();
}

std::vector<std::byte> Job::download(const Storage& storage) const {
    std::vector<std::byte> bytes(storage.bytes);
    device().download(bytes.data(), storage.buffer->memory(), bytes.size());
    device().finish();
    return bytes;
}

bool Job::keeps_sizes(const Steps& steps) const {
    plan::Moment other = moment(size_);
    other.steps = steps;
    return size_.empty() || std::ranges::all_of(plan().resources, [&](const Resource& resource) {
               return !resource.extent.base || size_of(plan(), resource.extent, other) ==
                                                   size_of(plan(), resource.extent, moment(size_));
           });
}

void Job::set_values(Steps steps) {
    if (!std::ranges::equal(steps, steps_, {}, &effect::Instance::values,
                            &effect::Instance::values))
        prepared_.clear();
    for (std::size_t index = 0; index < plan().resources.size(); ++index) {
        const Resource& resource = plan().resources[index];
        if (resource.role != Role::table) continue;
        const effect::Table& table = steps[resource.step].tables.at(resource.binding);
        const effect::Table old =
            steps_.empty() ? nullptr : steps_[resource.step].tables.at(resource.binding);
        if (!old || (old != table && *old != *table))
            store(storage_[index], std::as_bytes(std::span(*table)));
    }
    steps_ = std::move(steps);
}

void Job::set_value(std::size_t step, int binding, const effect::Numbers& numbers) {
    std::ranges::copy(numbers, steps_[step].values[binding].begin());
    values_changed_ = true;
}

Job::Scratch Job::allocate_scratch(Size size) const {
    if (device().info().cpu) {
        std::size_t bytes = 0;
        for (int index = 0; index < std::ssize(plan().resources); ++index) {
            const Resource& resource = plan().resources[index];
            if (is_scratch(resource) || resource.role == Role::result)
                bytes += size_at(index, size).area() * resource.element_bytes;
        }
        require_memory(bytes, fmt::format("the chain at {}x{}", size.width, size.height));
    }
    Scratch scratch;
    for (int index = 0; index < std::ssize(plan().resources); ++index) {
        const Resource& resource = plan().resources[index];
        if (!is_scratch(resource)) continue;
        const Size own = size_at(index, size);
        scratch[index] =
            resource.texture == Texture::none
                ? allocate(own.area() * resource.element_bytes)
                : Storage{device().allocate_texture(resource.format, own, resource.texture)};
    }
    return scratch;
}

void Job::take_scratch(Scratch scratch, Size size) {
    device().finish();
    specialise(nullptr);
    for (auto& [index, storage] : scratch) storage_[index] = std::move(storage);
    held_points_.clear();
    size_ = size;
    prepared_.clear();
}

void Job::resize(Size size) {
    if (size == size_) return;
    take_scratch(allocate_scratch(size), size);
    restart_ = true;
}

void Job::resize(Size size, const Resampler& resampler) {
    if (size == size_ || restart_) return resize(size);
    Scratch scratch = allocate_scratch(size);
    for (const auto& [index, storage] : scratch) {
        if (plan().resources[index].role != Role::state_before) continue;
        fill_state(index, {storage_[index].buffer->memory(), size_at(index, size_)},
                   {storage.buffer->memory(), size_at(index, size)}, resampler);
    }
    take_scratch(std::move(scratch), size);
}

void Job::fill_state(int index, const Resampler::Pixels& from, const Resampler::Pixels& to,
                     const Resampler& resampler) const {
    const Resource& resource = plan().resources[index];
    if (from.size == to.size)
        return device().copy(to.memory, from.memory, to.size.area() * resource.element_bytes);
    const effect::Binding& layer = steps_[resource.step].effect->bindings[resource.binding];
    resampler.resample(shared_device(), resource.format, layer.type.is_integer(), from, to);
}

void Job::reset_state() {
    for (std::size_t index = 0; index < plan().resources.size(); ++index) {
        const Resource& resource = plan().resources[index];
        if (resource.role != Role::state_before) continue;
        unwritten_.insert(static_cast<int>(index));
        const effect::Numbers& initial = steps_[resource.step].values[resource.binding];
        Pixel pixel{0, 0, 0, 1};
        for (std::size_t c = 0; c < (initial.size() == 1 ? 3 : initial.size()); ++c) {
            pixel[c] = static_cast<float>(initial[c % initial.size()]);
        }
        Image one = Image::zeroed({1, 1}, resource.format);
        store_pixel(one, 0, pixel);
        std::vector<std::byte> pixels(storage_[index].bytes);
        for (auto at = pixels.begin(); at != pixels.end();)
            at = std::ranges::copy(one.pixels, at).out;
        store(storage_[index], pixels);
    }
}

void Job::copy_held_points(bool back) {
    if (!keeps_state()) return;
    for (std::size_t index = 0; index < plan().resources.size(); ++index) {
        if (plan().resources[index].role != Role::working) continue;
        const Storage& live = storage_[index];
        Storage& held = held_points_[index];
        if (!held.buffer) held = allocate(live.bytes);
        device().copy((back ? live : held).buffer->memory(), (back ? held : live).buffer->memory(),
                      live.bytes);
    }
}

bool Job::take_state(const Job& old, bool from_any_effect, const Resampler& resampler) {
    reset_state();
    bool whole = true;
    for (int index = 0; index < std::ssize(plan().resources); ++index) {
        const Resource& resource = plan().resources[index];
        if (resource.role != Role::state_before && resource.role != Role::working) continue;
        const int twin = find_resource(old.plan(), resource.role, resource.name);
        const bool fits = twin >= 0 &&
                          old.plan().resources[twin].element_bytes == resource.element_bytes &&
                          old.plan().resources[twin].format == resource.format &&
                          (from_any_effect || old.steps_[old.plan().resources[twin].step].effect ==
                                                  steps_[resource.step].effect);
        whole &= fits;
        if (!fits) continue;
        const Size before = old.size_at(twin, old.size_);
        Storage other_size;
        store(before == size_at(index, size_) ? storage_[index] : other_size,
              old.download(old.storage_[twin]));
        if (other_size.buffer)
            fill_state(index, {other_size.buffer->memory(), before},
                       {storage_[index].buffer->memory(), size_at(index, size_)}, resampler);
        if (!old.unwritten_.contains(twin)) unwritten_.erase(index);
    }
    return whole;
}

void Job::inherit(const Job& old, const Resampler& resampler) {
    const bool points = plan().uses(Role::vertices);
    if (old.restart_ || (points && !continues(old))) return;
    // A reloaded effect is another object, and starts afresh.
    restart_ = !take_state(old, points, resampler) && points;
}

void Job::copy_state(const Job& other, const Resampler& resampler) {
    restart_ = other.restart_;
    if (!restart_) take_state(other, true, resampler);
}

void Job::specialise(std::shared_ptr<const Compiled> baked) {
    if (!baked && !is_specialised()) return;
    const std::size_t own = plan().resources.size();
    baked_ = {};
    storage_.resize(own);
    prepared_.clear();
    if (!baked || baked->plan.in_place != plan().in_place || !baked->plan.guarded_loops.empty())
        return;
    std::vector<int> places;
    for (const Resource& resource : baked->plan.resources) {
        if (resource.role != Role::temporary) {
            places.push_back(find_resource(plan(), resource.role, resource.name));
            if (places.back() < 0) return storage_.resize(own);
            continue;
        }
        const std::size_t bytes =
            size_of(baked->plan, resource.extent, moment(size_)).area() * resource.element_bytes;
        int place = 0;
        while (std::cmp_less(place, own) &&
               (plan().resources[place].role != Role::temporary || storage_[place].bytes != bytes ||
                std::ranges::count(places, place) > 0))
            ++place;
        places.push_back(std::cmp_less(place, own) ? place : static_cast<int>(storage_.size()));
        if (std::cmp_equal(place, own)) storage_.push_back(allocate(bytes));
    }
    baked_ = {std::move(baked), std::move(places)};
}

compute::Memory Job::memory_of(int index, const Ports& ports) const {
    if (storage_[index].buffer) return storage_[index].buffer->memory();
    const Resource& resource = plan().resources[index];
    if (resource.role == Role::overrun) return overrun_->memory();
    if (resource.role == Role::picture) return ports.pictures.at(resource.name);
    if (resource.role == Role::input) {
        const std::span before = std::span(plan().resources).first(index);
        return ports.inputs[std::ranges::count(before, Role::input, &Resource::role)];
    }
    return resource.role == Role::frame ? ports.frame : ports.result;
}

void Job::run(const Ports& ports, const FrameTime& time, KernelTimers* timers,
              const effect::CameraValues& camera, bool holds_state) {
    if (std::exchange(values_changed_, false)) prepared_.clear();
    if (restart_) reset_state();
    const bool holds = holds_state && !restart_;
    if (holds) copy_held_points(false);
    if (overrun_ && (restart_ || prepared_.empty())) overrun_->reset();
    plan::Moment now = moment(size_);
    now.time = time.seconds;
    now.time_step = time.step;
    now.frame_number = time.index;
    now.restart = restart_;
    now.camera = &camera;
    const Compiled& compiled = is_specialised() ? *baked_.compiled : *compiled_;
    const auto place = [&](int resource) {
        return is_specialised() ? baked_.places[resource] : resource;
    };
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
        for (const auto& [one, other] : launch.swaps)
            std::swap(storage_[place(one)], storage_[place(other)]);
        memories_.clear();
        for (const plan::Argument& argument : kernel.arguments)
            memories_.push_back(memory_of(place(argument.resource), ports));
        for (const int bins : kernel.cleared)
            device().zero(memory_of(place(bins), ports), storage_[place(bins)].bytes);
        const Built& built = compiled.programs[compiled.plan.program_of(kernel)];
        std::optional<instrument::Span> span;
        if (instrument::listener != nullptr)
            span.emplace(instrument::Work{instrument::Lane::device, instrument::Kind::kernel,
                                          kernel.label(), bytes_moved(compiled.plan, kernel, now)});
        compute::Timer* timer = span ? span->timer() : nullptr;
        if (timer == nullptr && timers != nullptr) timer = timers->next(device(), kernel);
        device().launch(
            {*built.program, built.kernel, prepared.fields, memories_, prepared.groups, timer});
    }
    if (holds) copy_held_points(true);
    for (const auto& [before, after] : state_pairs_) {
        if (!holds || unwritten_.contains(before) ||
            follows_view(steps_[plan().resources[before].step]))
            std::swap(storage_[before], storage_[after]);
    }
    unwritten_.clear();
    restart_ = false;
}

void Job::check_loops(bool wait) {
    if (overrun_) overrun_->check(plan(), wait);
}

void Job::write_attribute(const std::string& name, std::span<const std::byte> bytes) {
    store(storage_.at(find_resource(plan(), Role::rest, name)), bytes);
}

std::vector<std::byte> Job::read_attribute(const std::string& name) const {
    const int index = find_resource(plan(), Role::working, name);
    return index < 0 ? std::vector<std::byte>() : download(storage_[index]);
}

}  // namespace baton::runtime
