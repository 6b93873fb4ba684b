#include "baton/look.hpp"

#include <utility>

#include "core/files.hpp"

namespace baton {
namespace {

/// True once after each save. Some editors move a file away before they write it, and some empty
/// it.
bool was_saved(const std::string& path, std::array<std::int64_t, 4>& seen) {
    const auto [inode, bytes, seconds, nanoseconds] = stamp_of(path).value_or(FileStamp{});
    const std::array now{static_cast<std::int64_t>(inode), bytes, seconds, nanoseconds};
    const bool is_first = seen[0] < 0;
    return (is_first || bytes > 0) && std::exchange(seen, now) != now;
}

}  // namespace

Look look_of(const Preset& preset) {
    return {preset.effects, preset.deformers, preset.iterations, preset.precision, preset.layers};
}

Preset merge(Preset preset, const Look& look) {
    if (look.effects) preset.effects = look.effects;
    if (look.deformers) preset.deformers = look.deformers;
    preset.iterations = look.iterations.value_or(preset.iterations);
    preset.precision = look.precision.value_or(preset.precision);
    for (const auto& [name, path] : look.layers) preset.layers[name] = path;
    return preset;
}

Settings with_look(Settings settings, const Look& look, LayerImages images) {
    settings.effects = look.effects.value_or(Chain{});
    settings.deformers = look.deformers.value_or(Chain{});
    settings.iterations = look.iterations.value_or(settings.iterations);
    settings.precision = look.precision.value_or(settings.precision);
    settings.layers = std::move(images);
    return settings;
}

std::map<std::string, EffectInfo::Layer::Use> data_layers_of(const Look& look) {
    using Use = EffectInfo::Layer::Use;
    std::map<std::string, Use> uses;
    if (look.layers.empty()) return uses;
    try {
        for (const EffectInfo& step : describe_chain(with_look({}, look))) {
            for (const EffectInfo::Layer& layer : step.layers) {
                Use& known = uses.try_emplace(layer.name, layer.use).first->second;
                known = std::min(known, layer.use);
            }
        }
    } catch (const Error&) {
        // Building the chain reports it.
        return {};
    }
    std::erase_if(uses, [](const auto& entry) { return entry.second == Use::colour; });
    return uses;
}

void LookReloader::refresh() {
    if (was_saved(files_.preset, preset_stamp_)) {
        Look next = look_of(
            merge(files_.preset.empty() ? Preset{} : files_.open(files_.preset), files_.overrides));
        next.deformers.reset();
        if (!next.effects) next.effects.emplace();
        Look to_read = next;
        for (const auto& [name, use] : data_layers_of(next)) {
            const auto path = to_read.layers.find(name);
            if (path != to_read.layers.end() && !path->second.ends_with(":raw"))
                path->second += ":raw";
        }
        images = next.layers.empty() ? LayerImages{} : files_.read_layers(to_read);
        look = std::move(next);
        ++version;
    }
    if (was_saved(files_.edits, edits_stamp_)) {
        look.effects = files_.open(files_.edits).effects.value_or(Chain{});
        ++version;
    }
}

}  // namespace baton
