#include "demo/ui/saving.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/limits.hpp"

namespace baton::ui {
namespace {

/// A member that has keyframes holds the value of the moment, which nobody chose.
void undo_keyframes(Preset& now, Camera stored) {
    if (!now.camera) return;
    for (const auto& [name, keys] : now.camera_keys)
        std::ranges::copy(members_of(stored).at(name), members_of(*now.camera).at(name).begin());
}

Preset with_edits(Preset file, Preset now, const Preset& defaults) {
    if (!file.scene.empty() && !now.scene.empty() && file.scene != now.scene) {
        now.description = file.description;
        if (!now.fps) now.fps = file.fps;
        return now;
    }
    const auto take = [&](auto Preset::* member) {
        if (now.*member != (file.*member ? file.*member : defaults.*member))
            file.*member = now.*member;
    };
    take(&Preset::effects);
    file.iterations = now.iterations;
    file.layers = now.layers;
    // The camera and the deformers of a look that has no scene are those of the demo.
    if (now.scene != (file.scene.empty() ? "demo" : file.scene)) return file;
    undo_keyframes(now, file.camera.value_or(defaults.camera.value_or(Camera{})));
    take(&Preset::camera);
    file.camera_keys = now.camera_keys;
    file.environment = now.environment;
    if (defaults.camera) take(&Preset::deformers);
    return file;
}

std::string text_for(const std::string& path, const Preset& preset, const Preset& defaults) {
    std::string plain = spell_preset(preset, path);
    std::string text;
    Preset stored;
    try {
        text = read_file(path, limits::text_bytes);
        stored = parse_preset(text, path, NativeCode::allowed);
    } catch (const Error&) {
        // There is no such file, or it is no preset.
        return plain;
    }
    // Reading it back gives its paths the form that the file's have.
    return edit_preset(
        text, path, with_edits(stored, parse_preset(plain, path, NativeCode::allowed), defaults));
}

}  // namespace

std::string save_chosen_preset(const Preset& preset, const Preset& defaults, const Path& chosen) {
    // The dialog has asked about replacing only the name that was typed.
    const bool as_typed = chosen.extension() == ".toml";
    std::string path = absolute(chosen).string() + (as_typed ? "" : ".toml");
    if (is_read_only(path)) bad_input("{} is read-only; choose another name", path);
    if (!write_file(path, text_for(path, preset, defaults),
                    as_typed ? Existing::replace : Existing::keep))
        bad_input("{} exists already; choose another name", path);
    return path;
}

}  // namespace baton::ui
