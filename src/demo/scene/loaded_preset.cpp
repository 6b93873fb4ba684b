#include "demo/scene/loaded_preset.hpp"

#include <algorithm>
#include <cstring>

#include "baton/video.hpp"
#include "core/error.hpp"
#include "core/format.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"
#include "device/gl/objects.hpp"

namespace baton::scene {
namespace {

/// A file with a mistake still joins a chain, where its error is shown until it is fixed.
bool works_on_points(const std::string& path) {
    try {
        return describe_effect(path).deformer;
    } catch (const Error&) {
        return read_text(path, limits::text_bytes).find("#bind point") != std::string::npos;
    }
}

/// Repeats the edges into the overscan, if that makes the image as large as the frame.
void extend(Image& image, const Overscan& by, Size frame) {
    const auto [width, height] = image.size;
    if (frame != Size{width + by.left + by.right, height + by.bottom + by.top}) return;
    const std::size_t bytes = bytes_per_pixel(image.format);
    Image wider = Image::zeroed(frame, image.format);
    for (std::size_t i = 0; i < frame.area(); ++i) {
        const std::size_t x = std::clamp(static_cast<int>(i % frame.width) - by.left, 0, width - 1);
        const std::size_t y =
            std::clamp(static_cast<int>(i / frame.width) - by.bottom, 0, height - 1);
        std::memcpy(&wider.pixels[i * bytes], &image.pixels[(y * width + x) * bytes], bytes);
    }
    image = std::move(wider);
}

/// One picture of a sequence of ids, as a texture of `format` takes it.
Image stored_ints(Image image, Format format, const std::string& name) {
    if (image.format == format) return image;
    if (!is_normalised(image.format) || format != Format::rgba32i)
        bad_input("layer {}: a frame holds another kind of number than the first", name);
    Image ints = Image::zeroed(image.size, format);
    for (std::size_t i = 0; i < image.size.area(); ++i) {
        Pixel pixel = stored_pixel(image, i);
        for (float& each : pixel) each *= image.format == Format::rgba16 ? 65535 : 255;
        store_pixel(ints, i, pixel);
    }
    return ints;
}

/// A movie follows the time. Numbered pictures go frame for frame: by number, if the scene is
/// numbered too and their ranges meet.
int layer_index(const video::Clip& layer, const video::Clip* scene, const FrameTime& time) {
    const video::Timeline& own = layer.timeline();
    if (layer.movie() != nullptr) return own.index_at(time.seconds);
    const bool numbered = scene != nullptr && scene->movie() == nullptr;
    if (numbered && own.numbers.front() <= scene->timeline().numbers.back() &&
        own.numbers.back() >= scene->timeline().numbers.front())
        return std::max(own.index_of(time.index + 1) - 1, 0);
    const int passed = time.index - (numbered ? scene->timeline().number(0) : 0);
    return own.index_at(passed * own.tick.value());
}

/// The first picture of the layer that effects get under that name. It is empty if there is none.
Image first_picture(const std::string& name, const Scene& scene, const Layers& layers) {
    if (layers.images.contains(name)) return *layers.images.at(name);
    if (layers.clips.contains(name)) return layers.clips.at(name).clip->picture(0).image;
    return std::ranges::count(scene.passes, name) > 0 ? scene.read_pass(name) : Image{};
}

/// Most renderers write normals in world space. Without those, effects derive theirs from the
/// depth.
void check_normals(const Preset& preset, Scene& scene, Layers& layers) {
    const auto given = preset.layers.find("normal");
    const bool is_layer = given != preset.layers.end();
    if (is_layer && media::parse_reference(given->second).raw) return;
    const Image normal = first_picture("normal", scene, layers);
    if (normal.size.empty() || is_normalised(normal.format)) return;
    const Image depth = first_picture("depth", scene, layers);
    if (depth.size.empty() || is_normalised(depth.format) ||
        media::are_in_view_space(normal, depth))
        return;
    layers.images.erase("normal");
    layers.clips.erase("normal");
    std::erase(scene.passes, "normal");
    (is_layer ? layers.notes : scene.warnings)
        .push_back(fmt::format(
            "{}: its normals are not in view space, so effects get normals from the depth",
            is_layer ? given->second : preset.scene));
}

}  // namespace

std::optional<FrameCamera> LoadedPreset::draw(const Canvas& canvas, const FrameTime& time,
                                              Detail detail) const {
    const auto view = scene->draw(canvas, preset.camera.value_or(Camera{}), time, detail);
    for (const auto& [name, layer] : layers.clips) {
        const unsigned texture = canvas.input(name);
        if (texture == 0) continue;
        const int index = layer_index(*layer.clip, scene->clip.get(), time);
        Image image = layer.clip->picture(index, layer.clip->field_at(time.seconds)).image;
        image = channel_of(layer.input.format) == Channel::whole
                    ? stored_ints(std::move(image), layer.input.format, name)
                    : scene->converted(image, layer.input.format);
        if (image.size != layer.input.size)
            bad_input("layer {}: frame {} has another size than the first", name,
                      layer.clip->timeline().number(index));
        gl::write_texture(texture, {image.format, image.size}, image.pixels.data());
    }
    return view;
}

void LoadedPreset::move_camera(double seconds) {
    if (!preset.camera) return;
    for (const auto& [name, keys] : preset.camera_keys)
        std::ranges::copy(value_at(keys, seconds), members_of(*preset.camera).at(name).begin());
}

Settings Layers::settings(Settings base, const Preset& preset) const {
    base.inputs.clear();
    for (const auto& [name, layer] : clips) base.inputs[name] = layer.input;
    return with_look(std::move(base), look_of(preset), images);
}

Settings LoadedPreset::settings(Settings base) const {
    base = layers.settings(std::move(base), preset);
    base.overscan = scene->overscan;
    base.mesh = scene->mesh;
    base.generator = scene->generator;
    base.has_depth = base.has_camera = base.z_buffer = scene->mesh != nullptr;
    if (scene->mesh) base.inputs.insert({{"normal", {}}, {"motion", {}}});
    for (const std::string& pass : scene->passes) base.inputs.insert({pass, {pass_format(pass)}});
    base.format = {preset.format.value_or(base.format), {}, preset.alpha.value_or(scene->alpha)};
    return base;
}

std::vector<std::string> LoadedPreset::notes() const {
    std::vector<std::string> all = scene->warnings;
    all.insert(all.end(), layers.notes.begin(), layers.notes.end());
    return all;
}

Layers load_layers(const Preset& preset, const Scene* scene) {
    Layers layers;
    layers.data = data_layers_of(look_of(preset));
    for (const auto& [name, given] : preset.layers) {
        const auto use = layers.data.find(name);
        const std::string path =
            use == layers.data.end() || media::parse_reference(given).raw ? given : given + ":raw";
        if (media::sniff(path) == media::FileKind::clip) {
            const bool is_data = is_surface_layer(name) || media::parse_reference(path).raw;
            const auto clip = std::make_shared<video::Clip>(
                path, media::Reading{.space = is_data ? "raw" : "", .role = name}, preset.fps);
            const Image first = clip->picture(0).image;
            const bool holds_ids =
                use != layers.data.end() && use->second == EffectInfo::Layer::Use::ints;
            const Format format = name == "depth"                ? pass_format(name)
                                  : first.format == Format::r32i ? Format::r32i
                                  : holds_ids && is_normalised(first.format) && !first.format.ycbcr
                                      ? Format::rgba32i
                                      : media::working_format(first.format);
            layers.clips[name] = {
                clip,
                {{format, is_data ? data_space : space_of(format), first.format.alpha},
                 first.size}};
            layers.notes.insert(layers.notes.end(), clip->notes().begin(), clip->notes().end());
            continue;
        }
        media::Picture picture = media::read_layer(name, path);
        if (scene != nullptr && scene->overscan != Overscan{})
            extend(picture.image, scene->overscan, scene->defaults.size.value());
        layers.images[name] = std::make_shared<const Image>(std::move(picture.image));
        layers.notes.insert(layers.notes.end(), picture.notes.begin(), picture.notes.end());
    }
    return layers;
}

LoadedPreset load(Preset preset, const LoadedPreset* old, const media::Reading& reading) {
    if (preset.scene.empty()) preset.scene = "demo";
    const auto source = [](const Preset& p) {
        return std::tie(p.scene, p.environment, p.grid, p.alpha, p.in_space, p.fps);
    };
    const bool same = old != nullptr && source(old->preset) == source(preset);
    const std::shared_ptr<Scene> scene = same ? old->scene : make_scene(preset, reading);
    const Preset& defaults = scene->defaults;
    if (!preset.camera || !defaults.camera) preset.camera = defaults.camera;
    if (!preset.deformers || !scene->mesh) preset.deformers = defaults.deformers;
    if (!preset.effects) preset.effects = defaults.effects;
    scene->sets_size = !preset.size;
    scene->sets_format = !preset.format;
    if (!preset.format) preset.format = defaults.format;
    if (!preset.size) preset.size = defaults.size;
    const bool same_layers = old != nullptr && old->preset.layers == preset.layers &&
                             old->layers.data == data_layers_of(look_of(preset)) &&
                             old->scene->overscan == Overscan{} && scene->overscan == Overscan{};
    Layers layers = same_layers ? old->layers : load_layers(preset, scene.get());
    if (!same || !same_layers) check_normals(preset, *scene, layers);
    return {std::move(preset), scene, std::move(layers)};
}

void add_file(Preset& preset, const Path& file) {
    const std::string path = as_path(file.string());
    const bool lut = media::sniff(file) != media::FileKind::effect;
    Step step = lut ? default_chain("cube_file").at(0) : Step{path};
    if (lut) step.values["file"] = path;
    std::optional<Chain>& chain = !lut && works_on_points(path) ? preset.deformers : preset.effects;
    if (!chain) chain.emplace();
    if (std::ranges::any_of(
            *chain, [&](const Step& known) { return lut ? known == step : known.effect == path; }))
        return;
    add_step(*chain, step);
}

}  // namespace baton::scene
