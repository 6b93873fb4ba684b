#include "scene/show.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/limits.hpp"

namespace baton::scene {
namespace {

/// A file with a mistake still joins a chain, where its error is shown until it is mended.
bool works_on_points(const std::string& path) {
    try {
        return describe_effect(path).deformer;
    } catch (const Error&) {
        return read_text(path, limits::text_bytes).find("#bind point") != std::string::npos;
    }
}

}  // namespace

Settings Show::settings(Settings base) const {
    base.effects = preset.effects.value_or(Chain{});
    base.deformers = preset.deformers.value_or(Chain{});
    base.layers = layers;
    base.mesh = scene->mesh;
    base.generator = scene->generator;
    base.has_depth = base.has_camera = base.z_buffer = scene->mesh != nullptr;
    base.inputs.clear();
    if (scene->mesh) base.inputs = {{"normal", {}}, {"motion", {}}};
    base.format = preset.format.value_or(base.format);
    base.iterations = preset.iterations;
    base.precision = preset.precision;
    return base;
}

std::map<std::string, std::shared_ptr<const Image>> load_layers(const Preset& preset) {
    std::map<std::string, std::shared_ptr<const Image>> layers;
    for (const auto& [name, path] : preset.layers)
        layers[name] = std::make_shared<const Image>(io::read_picture(path).image);
    return layers;
}

Show make_show(Preset preset, const Show* old) {
    if (preset.scene.empty()) preset.scene = "demo";
    const bool same = old != nullptr && old->preset.scene == preset.scene &&
                      old->preset.environment == preset.environment &&
                      old->preset.grid == preset.grid;
    const std::shared_ptr<Scene> scene = same ? old->scene : make_scene(preset);
    const Preset& defaults = scene->defaults;
    if (!preset.camera || !defaults.camera) preset.camera = defaults.camera;
    if (!preset.deformers || !scene->mesh) preset.deformers = defaults.deformers;
    if (!preset.effects) preset.effects = defaults.effects;
    if (!preset.format) preset.format = defaults.format;
    if (!preset.size) preset.size = defaults.size;
    auto layers =
        old != nullptr && old->preset.layers == preset.layers ? old->layers : load_layers(preset);
    return {std::move(preset), scene, std::move(layers)};
}

Preset open_preset(const std::string& reference) {
    std::error_code missing;
    if (!std::filesystem::is_regular_file(reference, missing) ||
        read_head(reference, 4) != "\x89PNG")
        return load_preset(reference);
    const std::string text = io::embedded_preset(read_file(reference, limits::file_bytes));
    if (text.empty())
        bad_input("{}: this PNG carries no preset; only baton's own screenshots do", reference);
    return parse_preset(text, reference);
}

void add_file(Preset& preset, const Path& file) {
    const std::string path = as_path(file.string());
    const bool lut = io::sniff(file) == io::FileKind::lut;
    const Step step = lut ? Step{"lut", {{"file", path}}} : Step{path};
    std::optional<Chain>& chain = !lut && works_on_points(path) ? preset.deformers : preset.effects;
    if (!chain) chain.emplace();
    if (std::ranges::any_of(
            *chain, [&](const Step& known) { return lut ? known == step : known.effect == path; }))
        return;
    add_step(*chain, step);
}

void add_step(Chain& chain, Step step) {
    const bool dithered = !chain.empty() && chain.back().effect == "dither";
    chain.insert(chain.end() - (dithered ? 1 : 0), std::move(step));
}

}  // namespace baton::scene
