#include "runtime/look/paths.hpp"

#include "compiler/effect/library.hpp"
#include "core/text.hpp"

namespace baton::preset {

bool is_file_value(const std::string& key, const std::string& value) {
    if (value.empty()) return false;
    const bool numeric = value.find_first_not_of("0123456789+-.,eEf@/{} ") == std::string::npos;
    return key == "file" || (is_path(value) && !numeric);
}

void change_paths(Preset& preset, const std::function<std::string(const std::string&)>& change) {
    if (!preset.scene.empty() && !is_one_of(preset.scene, "demo grid"))
        preset.scene = change(preset.scene);
    if (!preset.environment.empty()) preset.environment = change(preset.environment);
    for (auto& [name, path] : preset.layers) path = change(path);
    for (std::optional<Chain>* chain : {&preset.effects, &preset.deformers}) {
        if (!*chain) continue;
        for (Step& step : **chain) {
            if (is_path(step.effect)) step.effect = change(step.effect);
            for (auto& [key, value] : step.values) {
                if (is_file_value(key, value)) value = change(value);
            }
        }
    }
}

}  // namespace baton::preset
