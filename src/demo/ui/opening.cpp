// Opens files, scenes and presets in the window, and makes presets of what it shows.
#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "demo/ui/studio.hpp"
#include "device/gl/context.hpp"

namespace baton::ui {
namespace {

scene::LoadedPreset load_first(const Start& start) {
    scene::LoadedPreset loaded = scene::load(start.preset);
    for (const Path& file : start.additions) scene::add_file(loaded.preset, file);
    return loaded;
}

void replace_preset(Studio& studio, scene::LoadedPreset next) {
    const bool rewinds = next.scene != studio.loaded.scene && next.scene->clip;
    const bool was_saved = studio.edits.is_saved(studio.loaded.preset);
    studio.live.replace(std::move(next));
    if (was_saved) studio.edits.mark_saved(studio.loaded.preset);
    if (rewinds) studio.playback.seek(0);
    for (const std::string& note : studio.loaded.notes()) studio.messages.tell(note);
}

}  // namespace

Studio::Studio(const Start& start)
    : native(start.native),
      messages(start.log, start.settings.hint_wording),
      loaded(load_first(start)),
      live(loaded, messages, start.settings) {
    for (const Path& folder : start.folders) open_file(*this, folder);
    std::ranges::for_each(loaded.notes(), messages.log);
    if (start.opened) start.opened(loaded.preset, loaded.scene->mesh != nullptr);
    live.poll();
    // The plainer look is on the screen while this one compiles.
    if (loaded.preset.scene == "demo" && !start.preset.effects && start.additions.empty() &&
        !live.status.cpu && !gl::attach().software) {
        loaded.preset.effects = loaded.scene->defaults.effects = load_preset("cinema").effects;
        edits = Edits(loaded.preset);
    }
}

void open_file(Studio& studio, const Path& file) {
    studio.messages.attempt([&] {
        if (std::filesystem::is_directory(file)) {
            const std::size_t before = studio.extra_effects.size();
            for (const auto& entry : std::filesystem::directory_iterator(file)) {
                // To describe a plug-in is to run it, and most libraries are none.
                const std::string extension = entry.path().extension();
                if (is_one_of(extension, effect_extensions) && extension != ".so")
                    studio.extra_effects.insert(std::filesystem::absolute(entry.path()));
            }
            return studio.messages.tell(fmt::format("{} more effects are under 'Add an effect'",
                                                    studio.extra_effects.size() - before));
        }
        const media::FileKind kind = media::sniff(file);
        if (kind == media::FileKind::preset) {
            use_preset(studio, std::filesystem::absolute(file), studio.native);
        } else if (kind == media::FileKind::effect || kind == media::FileKind::lut ||
                   media::is_hald_table(file)) {
            scene::add_file(studio.loaded.preset, file);
        } else {
            use_scene(studio, std::filesystem::absolute(file));
        }
    });
}

void use_scene(Studio& studio, const std::string& name) {
    studio.messages.attempt([&] {
        scene::LoadedPreset next =
            scene::load({.scene = name, .environment = studio.loaded.preset.environment});
        // A chain that the user chose goes over the new scene too, if it can run there.
        if (studio.loaded.preset.effects != studio.loaded.scene->defaults.effects) {
            scene::LoadedPreset kept = next;
            kept.preset = merge(next.preset, {.effects = studio.loaded.preset.effects,
                                              .iterations = studio.loaded.preset.iterations,
                                              .layers = studio.loaded.preset.layers});
            kept.layers = studio.loaded.layers;
            try {
                return replace_preset(studio, std::move(kept));
            } catch (const Error& failure) {
                studio.messages.tell(fmt::format("the chain was reset: {}", failure.what()));
            }
        }
        replace_preset(studio, std::move(next));
    });
}

bool use_preset(Studio& studio, const std::string& reference, NativeCode native) {
    return studio.messages.attempt([&] {
        const Preset file = media::open_preset(reference, native);
        Preset next = file;
        // A look without a scene goes over the one that is open. Its camera and deformers are the
        // demo's.
        if (file.scene.empty()) {
            const bool on_demo = studio.loaded.preset.scene == "demo";
            Look look = look_of(file);
            if (!on_demo) look.deformers.reset();
            look.precision.reset();
            next = merge(studio.loaded.preset, look);
            next.effects = file.effects;
            if (file.camera && on_demo)
                std::tie(next.camera, next.camera_keys) = std::tie(file.camera, file.camera_keys);
        }
        replace_preset(studio, scene::load(next, &studio.loaded));
        studio.edits.mark_saved(studio.loaded.preset);
        if (file.scene.empty()) return;
        studio.playback.seek(file.time);
        studio.playback.time.index = file.frame;
    });
}

Preset snapshot(const Studio& studio) {
    Preset preset = studio.loaded.preset;
    preset.description.clear();
    preset.effects = studio.live.pipeline.settings().effects;
    preset.deformers = studio.live.pipeline.settings().deformers;
    preset.time = studio.frames.result().time.seconds;
    preset.frame = studio.frames.result().time.index;
    if (!studio.frames.result().size.empty()) preset.size = studio.frames.form().size;
    return preset;
}

Preset as_edited(const Studio& studio) {
    Preset preset = snapshot(studio);
    preset.effects = studio.loaded.preset.effects;
    preset.deformers = studio.loaded.preset.deformers;
    return preset;
}

}  // namespace baton::ui
