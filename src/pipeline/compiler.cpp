#include "pipeline/compiler.hpp"

#include <algorithm>

#include "core/error.hpp"

namespace baton::pipeline {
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
    return {.cpu = device.cpu && !device.emulated,
            .emulated = device.emulated,
            .max_items = device.max_items,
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

emit::Module spell(const plan::Plan& plan, std::string_view language) {
    return emit::spell(plan.entries, language,
                       {.cpu = plan.target.cpu, .gl = plan.target.gl.value_or(GlLimits{})});
}

compute::ProgramSource source_of(const plan::Plan& plan, std::string_view language) {
    compute::ProgramSource source{.text = spell(plan, language).text,
                                  .kernels = std::vector<compute::KernelShape>(plan.entries.size()),
                                  .images = plan.images,
                                  .read_write_images = plan.images && plan.in_place};
    for (const plan::Kernel& kernel : plan.kernels)
        source.kernels[kernel.entry] = {kernel.name, kernel.fields_bytes, kernel.arguments.size(),
                                        kernel.items};
    for (std::size_t i = 0; plan.target.gl && i < plan.entries.size(); ++i) {
        if (auto units = emit::units_of(plan.entries[i], *plan.target.gl))
            source.kernels[i].units = std::move(*units);
    }
    return source;
}

std::shared_ptr<const compute::Program> RecentPrograms::get(const DevicePtr& device,
                                                            const compute::ProgramSource& source,
                                                            const compute::CacheOptions& cache) {
    std::unique_lock lock(mutex_);
    const auto found = std::ranges::find_if(entries_, [&](const Entry& entry) {
        return entry.device == device && entry.text == source.text;
    });
    if (found != entries_.end()) {
        entries_.splice(entries_.begin(), entries_, found);
        return found->program;
    }
    lock.unlock();
    Entry built{device, source.text, build_cached(*device, source, cache)};
    lock.lock();
    if (entries_.size() == 8) entries_.pop_back();
    return entries_.emplace_front(std::move(built)).program;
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
    for (const auto& [name, input] : request.inputs) {
        key += fmt::format(" {}<{}:{}x{}:{}", name, static_cast<int>(input.format),
                           input.size.width, input.size.height, input.colour);
    }
    for (const auto& [name, picture] : request.pictures) {
        key +=
            fmt::format(" {}:{}:{}", name, static_cast<int>(picture.format), picture.frame_sized);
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
    const compute::CacheOptions cache{.folder = folder.empty() ? folder : folder / "kernels"};
    Compilation outcome = std::async(std::launch::async, [compiled, cache, programs = programs_] {
        compiled->program = programs->get(
            compiled->device, source_of(compiled->plan, compiled->device->language()), cache);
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

}  // namespace baton::pipeline
