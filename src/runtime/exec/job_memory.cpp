#include "runtime/exec/job_memory.hpp"

#include <algorithm>
#include <utility>

#include "core/error.hpp"
#include "core/format.hpp"
#include "core/memory.hpp"
#include "runtime/exec/blue_noise.hpp"
#include "runtime/exec/topology.hpp"

namespace baton::runtime {
namespace {

using plan::Resource;
using Role = Resource::Role;

bool is_scratch(const Resource& resource) {
    return resource.role == Role::temporary || resource.role == Role::state_before ||
           resource.role == Role::state_after || resource.role == Role::carried ||
           resource.role == Role::working;
}

/// True if the step's history is only right for the view that it last saw.
bool follows_view(const effect::Instance& step) {
    return std::ranges::any_of(step.effect->bindings, [](const effect::Binding& binding) {
        return binding.camera != nullptr || binding.source == "motion";
    });
}

}  // namespace

int find_resource(const plan::Plan& plan, Role role, const std::string& name) {
    const auto found = std::ranges::find_if(
        plan.resources, [&](const Resource& r) { return r.role == role && r.name == name; });
    return found == plan.resources.end() ? -1 : static_cast<int>(found - plan.resources.begin());
}

JobMemory::JobMemory(const Compiled& compiled, const Steps& steps, const LayerImages& layers,
                     const Mesh* mesh)
    : compiled_(compiled), steps_(steps), storage_(plan().resources.size()) {
    for (const auto& [name, image] : layers) picture_sizes_[name] = image->size;
    for (int index = 0; index < std::ssize(storage_); ++index) {
        const Resource& resource = plan().resources[index];
        if (resource.role == Role::picture && layers.contains(resource.name)) {
            write(index, layers.at(resource.name)->pixels);
        } else if (resource.role == Role::picture && resource.name == plan::blue_noise_name) {
            write(index, std::as_bytes(blue_noise()));
        } else if (resource.role == Role::rest) {
            write(index, rest_attribute(*mesh, resource));
        } else if (resource.role == Role::state_after) {
            const int before = find_resource(plan(), Role::state_before, resource.name);
            if (before >= 0) state_pairs_.emplace_back(before, index);
        }
    }
}

bool JobMemory::keeps_state() const {
    return std::ranges::any_of(steps_, [](const effect::Instance& step) {
        return std::ranges::any_of(step.effect->bindings, &effect::Binding::state);
    });
}

void JobMemory::store(Storage& storage, std::span<const std::byte> bytes) {
    if (storage.bytes != bytes.size()) {
        device().finish();
        storage = allocate(bytes.size());
    }
    device().upload(storage.buffer->memory(), bytes.data(), bytes.size());
    device().finish();
}

std::vector<std::byte> JobMemory::download(const Storage& storage) const {
    std::vector<std::byte> bytes(storage.bytes);
    device().download(bytes.data(), storage.buffer->memory(), bytes.size());
    device().finish();
    return bytes;
}

JobMemory::Scratch JobMemory::allocate_scratch(Size size) const {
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

void JobMemory::resize(Size size, const Resampler* resampler) {
    if (size == size_) return;
    Scratch scratch = allocate_scratch(size);
    const bool goes_on = resampler != nullptr && !restarts_;
    for (const auto& [index, storage] : scratch) {
        if (!goes_on || plan().resources[index].role != Role::state_before) continue;
        fill_state(index, {at(index)->memory(), size_at(index, size_)},
                   {storage.buffer->memory(), size_at(index, size)}, *resampler);
    }
    device().finish();
    for (auto& [index, storage] : scratch) storage_[index] = std::move(storage);
    held_points_.clear();
    size_ = size;
    restarts_ = !goes_on;
}

void JobMemory::fill_state(int index, const Resampler::Pixels& from, const Resampler::Pixels& to,
                           const Resampler& resampler) const {
    const Resource& resource = plan().resources[index];
    if (from.size == to.size)
        return device().copy(to.memory, from.memory, to.size.area() * resource.element_bytes);
    const effect::Binding& layer = steps_[resource.step].effect->bindings[resource.binding];
    resampler.resample(compiled_.device, resource.format, layer.type.is_integer(), from, to);
}

void JobMemory::reset_state() {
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

void JobMemory::copy_held_points(bool back) {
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

bool JobMemory::take_state(const JobMemory& old, bool from_any_effect, const Resampler& resampler) {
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
    restarts_ = false;
    return whole;
}

void JobMemory::before_run(bool holds) {
    if (restarts_) reset_state();
    if (holds && !restarts_) copy_held_points(false);
}

void JobMemory::after_run(bool holds) {
    holds &= !std::exchange(restarts_, false);
    if (holds) copy_held_points(true);
    for (const auto& [before, after] : state_pairs_) {
        if (!holds || unwritten_.contains(before) ||
            follows_view(steps_[plan().resources[before].step]))
            swap(before, after);
    }
    unwritten_.clear();
}

std::vector<int> JobMemory::share_with(const plan::Plan* other) {
    const std::size_t own = plan().resources.size();
    storage_.resize(own);
    if (other == nullptr || other->in_place != plan().in_place || !other->guarded_loops.empty())
        return {};
    std::vector<int> places;
    for (const Resource& resource : other->resources) {
        if (resource.role != Role::temporary) {
            places.push_back(find_resource(plan(), resource.role, resource.name));
            if (places.back() < 0) return share_with(nullptr);
            continue;
        }
        const std::size_t bytes =
            size_of(*other, resource.extent, moment(size_)).area() * resource.element_bytes;
        int place = 0;
        while (std::cmp_less(place, own) &&
               (plan().resources[place].role != Role::temporary || storage_[place].bytes != bytes ||
                std::ranges::count(places, place) > 0))
            ++place;
        places.push_back(std::cmp_less(place, own) ? place : static_cast<int>(storage_.size()));
        if (std::cmp_equal(place, own)) storage_.push_back(allocate(bytes));
    }
    return places;
}

std::vector<std::byte> JobMemory::read_attribute(const std::string& name) const {
    const int index = find_resource(plan(), Role::working, name);
    return index < 0 ? std::vector<std::byte>() : download(storage_[index]);
}

}  // namespace baton::runtime
