#include "runtime/exec/compiler.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/error.hpp"

namespace baton::runtime {
namespace {

constexpr std::size_t remembered = 32;

/// All that the steps contribute to a plan.
std::string steps_key(std::span<const effect::Instance> steps, bool bake_radius) {
    std::string key;
    for (const effect::Instance& step : steps) {
        key += fmt::format("|{} {} {} {}", static_cast<const void*>(step.effect.get()),
                           step.iterations, step.identity, step.coverage);
        for (int index = 0; index < std::ssize(step.values); ++index) {
            if (!step.effect->bindings[index].choices.empty() ||
                (bake_radius && step.effect->bindings[index].is_radius)) {
                key += fmt::format(" {}", step.values[index][0]);
            }
        }
        for (const int index : step.given_attributes)
            key += fmt::format(" {}={}", index, fmt::join(step.values[index], ","));
        for (const int lut : step.absent_luts) key += fmt::format(" -{}", lut);
        for (const auto& [layer, source] : step.inputs) key += fmt::format(" {}={}", layer, source);
    }
    return key;
}

}  // namespace

Path cache_folder_of(const Settings& settings) {
    if (!settings.cache_on_disk) return {};
    return settings.cache_folder.empty() ? cache_folder() : Path(settings.cache_folder);
}

plan::Target target_of(const compute::DeviceInfo& device) {
    // Drivers keep a little shared memory for themselves.
    const std::size_t shared =
        std::min(device.shared_bytes, plan::Target{}.shared_bytes + 256) - 256;
    const bool cpu = device.cpu && !device.emulated;
    const bool has_lanes = cpu && (device.lanes == 4 || device.lanes == 8 || device.lanes == 16);
    return {.cpu = cpu,
            .emulated = device.emulated,
            .max_items = device.max_items,
            // With two of its vectors for each value, a core works on one while the other waits.
            .lanes = has_lanes ? std::min(2 * device.lanes, 16) : 1,
            .shared_bytes = shared,
            .gl = device.gl};
}

plan::Plan plan_for(plan::PixelRequest request) {
    try {
        return plan_pixels(request);
    } catch (const Unsupported&) {
        request.schedule.fuse = false;
        return plan_pixels(request);
    }
}

plan::Plan plan_for(plan::PointRequest request) {
    try {
        return plan_points(request);
    } catch (const Unsupported&) {
        request.fuse = false;
        return plan_points(request);
    }
}

Compilation Compiler::compile(const DevicePtr& device, const plan::PixelRequest& request) {
    const Schedule& schedule = request.schedule;
    std::string key =
        fmt::format("pixels {} {} {} {} {} {}x{} {} {} {} {}", schedule.fuse,
                    schedule.tiles.has_value(), schedule.tiles.value_or(false),
                    schedule.bake_radius, schedule.in_place, schedule.block.width,
                    schedule.block.height, request.format ? static_cast<int>(*request.format) : -1,
                    static_cast<int>(request.out_format), request.images, request.top_row_first);
    const auto [left, bottom, right, top] = request.overscan;
    key += fmt::format(" {} {} {} {}", left, bottom, right, top);
    for (const std::optional<Packing>& packing : {request.from_memory, request.to_memory})
        key += packing ? fmt::format(" {}:{}", packing->channels, packing->planar) : " gl";
    for (const auto& [name, input] : request.inputs) {
        key += fmt::format(" {}<{}:{}x{}:{}:{}:{}", name, static_cast<int>(input.format),
                           input.size.width, input.size.height, input.colour,
                           input.packing.channels, input.packing.planar);
    }
    for (const auto& [name, picture] : request.pictures) {
        key += fmt::format(" {}:{}:{}:{}", name, static_cast<int>(picture.format),
                           picture.frame_sized, picture.data);
    }
    return find_or_start(key + steps_key(request.steps, schedule.bake_radius), device,
                         request.steps, [&] { return plan_for(request); });
}

Compilation Compiler::compile(const DevicePtr& device, const plan::PointRequest& request) {
    std::string key = fmt::format("points {} {} {} {}", request.fuse, request.precision,
                                  request.has_faces, request.most_entries);
    for (const auto& [name, components] : request.attributes)
        key += fmt::format(" {}:{}", name, components);
    return find_or_start(key + steps_key(request.steps, false), device, request.steps,
                         [&] { return plan_for(request); });
}

Compilation Compiler::compile_aside(const DevicePtr& device, const plan::PixelRequest& request) {
    const Steps steps(request.steps.begin(), request.steps.end());
    return std::async(std::launch::async, [device, own = request, steps, cache = cache(),
                                           programs = programs_]() mutable {
        own.steps = steps;
        auto compiled = std::make_shared<Compiled>(Compiled{device, plan_for(own)});
        compiled->programs = programs->build(device, compiled->plan, cache);
        return std::shared_ptr<const Compiled>(compiled);
    });
}

Compilation Compiler::find_or_start(std::string key, const DevicePtr& device,
                                    std::span<const effect::Instance> steps,
                                    const std::function<plan::Plan()>& make_plan) {
    // A reloaded effect's old programs can never be asked for again, and its address may be reused.
    for (Entry& entry : entries_) {
        const auto is_gone = [](const auto& effect) { return effect.expired(); };
        if (std::ranges::any_of(entry.effects, is_gone)) entry.key.clear();
    }
    std::erase_if(entries_,
                  [](const Entry& entry) { return entry.key.empty() && is_ready(entry.outcome); });

    key += fmt::format("|{}", static_cast<const void*>(device.get()));
    if (const auto found = std::ranges::find(entries_, key, &Entry::key); found != entries_.end()) {
        entries_.splice(entries_.begin(), entries_, found);
        return found->outcome;
    }
    auto compiled = std::make_shared<Compiled>(Compiled{device, make_plan()});
    Compilation outcome =
        std::async(std::launch::async, [compiled, cache = cache(), programs = programs_] {
            compiled->programs = programs->build(compiled->device, compiled->plan, cache);
            return std::shared_ptr<const Compiled>(compiled);
        });
    ++builds;
    entries_.push_front({std::move(key), {}, outcome});
    for (const effect::Instance& step : steps) entries_.front().effects.emplace_back(step.effect);
    // Dropping a build that is still running would wait for it.
    while (entries_.size() > remembered && is_ready(entries_.back().outcome)) entries_.pop_back();
    return outcome;
}

bool is_ready(const Compilation& compilation) {
    return compilation.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

}  // namespace baton::runtime
