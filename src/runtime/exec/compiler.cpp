#include "runtime/exec/compiler.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "core/error.hpp"

namespace baton::runtime {
namespace {

constexpr std::size_t remembered = 32;

void remove_run_time_values(Steps& steps, const Schedule& schedule) {
    for (effect::Instance& step : steps) {
        for (int index = 0; index < std::ssize(step.values); ++index) {
            if (!decides_plan(step.effect->bindings[index], schedule) &&
                !step.given_attributes.contains(index))
                step.values[index].clear();
        }
        step.tables.clear();
        step.pictures.clear();
        step.points = step.position = 0;
    }
}

}  // namespace

bool decides_plan(const effect::Binding& binding, const Schedule& schedule) {
    return !binding.choices.empty() || (binding.is_radius && schedule.bake_radius);
}

Path cache_folder_of(const Settings& settings) {
    if (settings.cache_folder == no_cache) return {};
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
            .gl = device.gl,
            .prefers_textures = device.gl && !device.emulated};
}

plan::Plan plan_for(plan::PixelRequest request) {
    try {
        return plan_pixels(request);
    } catch (const Unsupported&) {
        // Buffers can use both storage blocks and texture units.
        if (std::exchange(request.target.prefers_textures, false)) return plan_for(request);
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
    plan::PixelRequest key = request;
    remove_run_time_values(key.graph.nodes, request.schedule);
    return find_or_start(std::move(key), device, [&] { return plan_for(request); });
}

Compilation Compiler::compile(const DevicePtr& device, const plan::PointRequest& request) {
    plan::PointRequest key = request;
    remove_run_time_values(key.steps, {});
    return find_or_start(std::move(key), device, [&] { return plan_for(request); });
}

Compilation Compiler::compile_aside(const DevicePtr& device, const plan::PixelRequest& request) {
    return std::async(std::launch::async, [device, request, cache = cache(), programs = programs_] {
        auto compiled = std::make_shared<Compiled>(Compiled{device, plan_for(request)});
        compiled->programs = programs->build(device, compiled->plan, cache);
        return std::shared_ptr<const Compiled>(compiled);
    });
}

Compilation Compiler::find_or_start(Key key, const DevicePtr& device,
                                    const std::function<plan::Plan()>& make_plan) {
    const auto found = std::ranges::find_if(entries_, [&](const Entry& entry) {
        return entry.device == device.get() && entry.key == key;
    });
    if (found != entries_.end()) {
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
    entries_.push_front({std::move(key), device.get(), outcome});
    // Dropping a build that is still running would wait for it.
    while (entries_.size() > remembered && is_ready(entries_.back().outcome)) entries_.pop_back();
    return outcome;
}

void Compiler::forget_unless(const std::function<bool(const effect::Effect&)>& is_current) {
    std::erase_if(entries_, [&](const Entry& entry) {
        const auto* pixels = std::get_if<plan::PixelRequest>(&entry.key);
        const Steps& steps =
            pixels != nullptr ? pixels->graph.nodes : std::get<plan::PointRequest>(entry.key).steps;
        return is_ready(entry.outcome) &&
               !std::ranges::all_of(
                   steps, [&](const effect::Instance& step) { return is_current(*step.effect); });
    });
}

bool is_ready(const Compilation& compilation) {
    return compilation.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

}  // namespace baton::runtime
