#include "runtime/exec/job_memory.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "core/error.hpp"
#include "core/format.hpp"
#include "core/memory.hpp"
#include "runtime/exec/blue_noise.hpp"
#include "runtime/exec/device_image.hpp"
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

/// As ints or floats of 32 bits. Those that `to` has no room for are left out.
void write_numbers(std::span<const double> numbers, bool as_ints, std::span<std::byte> to) {
    for (std::size_t i = 0; i < std::min(numbers.size(), to.size() / 4); ++i) {
        const auto word = as_ints ? static_cast<std::int32_t>(numbers[i])
                                  : std::bit_cast<std::int32_t>(static_cast<float>(numbers[i]));
        std::memcpy(&to[4 * i], &word, sizeof word);
    }
}

/// The bytes of a pixel that holds a layer's one to four components.
std::vector<std::byte> pixel_of(const effect::Numbers& components, Format format) {
    std::array<double, 4> all{0, 0, 0, 1};
    for (std::size_t c = 0; c < (components.size() == 1 ? 3 : components.size()); ++c)
        all.at(c) = components[c % components.size()];
    Image one = Image::zeroed({1, 1}, format);
    if (channel_of(format) == Channel::whole) {
        write_numbers(all, true, one.pixels);
    } else {
        Pixel pixel{};
        std::ranges::transform(all, pixel.begin(),
                               [](double each) { return static_cast<float>(each); });
        store_pixel(one, 0, pixel);
    }
    return one.pixels;
}

}  // namespace

int find_resource(const plan::Plan& plan, Role role, const std::string& name) {
    const auto found = std::ranges::find_if(
        plan.resources, [&](const Resource& r) { return r.role == role && r.name == name; });
    return found == plan.resources.end() ? -1 : static_cast<int>(found - plan.resources.begin());
}

JobMemory::JobMemory(const Compiled& compiled, const Steps& steps, const LayerImages& layers,
                     const Mesh* mesh, Size capacity)
    : compiled_(compiled), steps_(steps), storage_(plan().resources.size()), capacity_(capacity) {
    for (const auto& [name, image] : layers) picture_sizes_[name] = image->size;
    for (int index = 0; index < std::ssize(storage_); ++index) {
        const Resource& resource = plan().resources[index];
        if (resource.role == Role::picture && layers.contains(resource.name)) {
            write(index, layers.at(resource.name)->pixels);
        } else if (resource.role == Role::picture && resource.name == plan::blue_noise_name) {
            write(index, std::as_bytes(blue_noise()));
        } else if (resource.role == Role::constants) {
            write(index, std::as_bytes(std::span(resource.contents->value)));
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
    if (storage.bytes < bytes.size()) {
        device().finish();
        storage = allocate(bytes.size());
    }
    device().upload(storage.buffer->memory(), bytes.data(), bytes.size());
    device().finish();
}

void JobMemory::send_buffer(int resource) {
    const Resource& table = plan().resources[resource];
    const effect::Type& type = steps_[table.step].effect->bindings[table.binding].type;
    const effect::Numbers& numbers = steps_[table.step].values[table.binding];
    const std::size_t bytes = 4 * std::max<std::size_t>(numbers.size(), type.components);
    if (storage_[resource].bytes < bytes) {
        device().finish();
        storage_[resource] = allocate(std::bit_ceil(bytes));
    }
    Uploader& uploader = uploaders_[resource];
    write_numbers(numbers, type.is_integer(), uploader.room(device(), bytes));
    uploader.send(device(), at(resource)->memory());
}

std::size_t JobMemory::bytes_at(const plan::Plan& of, const Resource& resource, Size frame) const {
    return size_of(of, resource.extent, moment(frame)).area() * resource.element_bytes;
}

JobMemory::Storage JobMemory::allocate(const plan::Plan& of, const Resource& layer,
                                       Size frame) const {
    // A shader samples a texture whole, so that must have the layer's own size.
    const Size most = capacity_.empty() || layer.texture > Texture::fetched ? frame : capacity_;
    if (layer.texture == Texture::none)
        return allocate(std::max(bytes_at(of, layer, frame), bytes_at(of, layer, most)));
    const Size now = size_of(of, layer.extent, moment(frame));
    const Size largest = size_of(of, layer.extent, moment(most));
    const Size size{std::max(now.width, largest.width), std::max(now.height, largest.height)};
    return {.buffer = device().allocate_texture(layer.format, size, layer.texture), .size = size};
}

bool JobMemory::has_room(const Storage& storage, const plan::Plan& of, const Resource& layer,
                         Size frame) const {
    if (layer.texture == Texture::none) return storage.bytes >= bytes_at(of, layer, frame);
    const Size size = size_of(of, layer.extent, moment(frame));
    return storage.size.width >= size.width && storage.size.height >= size.height;
}

bool JobMemory::suits(int resource, Size frame) const {
    const Resource& layer = plan().resources[resource];
    const Storage& storage = storage_[resource];
    if (!capacity_.empty() && layer.texture <= Texture::fetched)
        return storage.buffer && has_room(storage, plan(), layer, frame);
    return storage.buffer &&
           (layer.texture == Texture::none ? storage.bytes == bytes_at(plan(), layer, frame)
                                           : storage.size == size_at(resource, frame));
}

JobMemory::Scratch JobMemory::allocate_scratch(Size size) const {
    std::vector<int> wanted;
    std::size_t total = 0;
    for (int index = 0; index < std::ssize(plan().resources); ++index) {
        const Resource& resource = plan().resources[index];
        if (!is_scratch(resource) || suits(index, size)) continue;
        wanted.push_back(index);
        total += std::max(bytes_at(plan(), resource, size),
                          capacity_.empty() ? 0 : bytes_at(plan(), resource, capacity_));
    }
    if (device().info().cpu && (total > 0 || capacity_.empty())) {
        const int result = find_resource(plan(), Role::result, "result");
        if (result >= 0) total += bytes_at(plan(), plan().resources[result], size);
        require_memory(total, fmt::format("the chain at {}x{}", size.width, size.height));
    }
    Scratch scratch;
    for (const int index : wanted) scratch[index] = allocate(plan(), plan().resources[index], size);
    return scratch;
}

void JobMemory::carry_state(Size size, const Scratch& fresh, Resampler& resampler) {
    std::vector<std::pair<int, int>> moved;
    for (int index = 0; index < std::ssize(plan().resources); ++index) {
        if (plan().resources[index].role != Role::state_before) continue;
        const Resampler::Pixels from{at(index)->memory(), size_at(index, size_)};
        const Size to = size_at(index, size);
        const auto pair = std::ranges::find(state_pairs_, index, &std::pair<int, int>::first);
        if (fresh.contains(index)) {
            fill_state(index, from, {fresh.at(index).buffer->memory(), to}, resampler);
        } else if (to != from.size && pair != state_pairs_.end()) {
            fill_state(index, from, {at(pair->second)->memory(), to}, resampler);
            moved.push_back(*pair);
        }
    }
    for (const auto& [before, after] : moved) swap(before, after);
}

void JobMemory::resize(Size size, Resampler* resampler) {
    if (size == size_) return;
    check_mixed_sizes(plan(), moment(size));
    Scratch fresh = allocate_scratch(size);
    for (const auto& [index, storage] : fresh) {
        const Resource& resource = plan().resources[index];
        // Later changes of size must not wait for a compiler.
        if (resampler != nullptr && !capacity_.empty() && resource.role == Role::state_before &&
            !resource.extent.is_fixed())
            resampler->prepare(compiled_.device, resource.format, resource.texture);
    }
    const bool goes_on = resampler != nullptr && !restarts_;
    if (goes_on) carry_state(size, fresh, *resampler);
    if (!fresh.empty()) device().finish();
    for (auto& [index, storage] : fresh) storage_[index] = std::move(storage);
    held_points_.clear();
    size_ = size;
    restarts_ = !goes_on;
}

void JobMemory::fill_state(int index, const Resampler::Pixels& from, const Resampler::Pixels& to,
                           Resampler& resampler) const {
    const Resource& resource = plan().resources[index];
    if (from.size == to.size && resource.texture == Texture::none)
        return device().copy(to.memory, from.memory, to.size.area() * resource.element_bytes);
    resampler.resample(compiled_.device, resource.format, from, to);
}

void JobMemory::reset_state() {
    for (std::size_t index = 0; index < plan().resources.size(); ++index) {
        const Resource& resource = plan().resources[index];
        if (resource.role != Role::state_before) continue;
        unwritten_.insert(static_cast<int>(index));
        const std::vector<std::byte> one =
            pixel_of(steps_[resource.step].values[resource.binding], resource.format);
        Image all = Image::zeroed(size_at(static_cast<int>(index), size_), resource.format.storage);
        for (auto at = all.pixels.begin(); at != all.pixels.end();)
            at = std::ranges::copy(one, at).out;
        upload_image(device(), storage_[index].buffer->memory(), all);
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

void JobMemory::take(int index, const JobMemory& old, int twin, Resampler& resampler) {
    const Resource& resource = plan().resources[index];
    if (resource.role == Role::working)
        return store(storage_[index], old.read_attribute(resource.name));
    const Size size = size_at(index, size_);
    const Image pixels = download_image(old.device(), old.at(twin)->memory(), resource.format,
                                        old.size_at(twin, old.size_));
    if (pixels.size == size) return upload_image(device(), at(index)->memory(), pixels);
    const auto staging = allocate_image(device(), resource.format, pixels.size, resource.texture);
    upload_image(device(), staging->memory(), pixels);
    fill_state(index, {staging->memory(), pixels.size}, {at(index)->memory(), size}, resampler);
    device().finish();
}

bool JobMemory::take_state(const JobMemory& old, bool from_any_effect, Resampler& resampler) {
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
        take(index, old, twin, resampler);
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
        if (is_shut(plan().resources[after].gates, moment(size_))) continue;
        const bool is_first = unwritten_.erase(before) > 0;
        if (!holds || is_first || follows_view(steps_[plan().resources[before].step]))
            swap(before, after);
    }
}

bool JobMemory::holds(const plan::Plan& other, std::span<const int> places) const {
    for (std::size_t i = 0; i < places.size(); ++i) {
        const Resource& resource = other.resources[i];
        if (resource.role == Role::temporary &&
            !has_room(storage_[places[i]], other, resource, size_))
            return false;
    }
    return true;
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
            if (places.back() < 0 || plan().resources[places.back()].texture != resource.texture)
                return share_with(nullptr);
            continue;
        }
        const auto serves = [&](int place) {
            const Resource& mine = plan().resources[place];
            return mine.role == Role::temporary && mine.texture == resource.texture &&
                   mine.format == resource.format &&
                   size_at(place, room()) == size_of(*other, resource.extent, moment(room())) &&
                   has_room(storage_[place], *other, resource, size_) &&
                   std::ranges::count(places, place) == 0;
        };
        int place = 0;
        while (std::cmp_less(place, own) && !serves(place)) ++place;
        places.push_back(std::cmp_less(place, own) ? place : static_cast<int>(storage_.size()));
        if (std::cmp_equal(place, own)) storage_.push_back(allocate(*other, resource, size_));
    }
    return places;
}

std::vector<std::byte> JobMemory::read_attribute(const std::string& name) const {
    const int index = find_resource(plan(), Role::working, name);
    if (index < 0) return {};
    std::vector<std::byte> copy(storage_[index].bytes);
    device().download(copy.data(), at(index)->memory(), copy.size());
    device().finish();
    return copy;
}

}  // namespace baton::runtime
