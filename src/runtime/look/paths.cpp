#include "runtime/look/paths.hpp"

#include "compiler/effect/kernel_file.hpp"
#include "compiler/effect/library.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace baton::preset {

bool is_file_value(const std::string& key, const std::string& value) {
    if (value.empty()) return false;
    const bool numeric =
        value.find_first_not_of("0123456789+-.,;eEf@/{}[]() ") == std::string::npos;
    return key == "file" || (is_path(value) && !numeric);
}

static bool is_users_own(const Path& file) {
    // The folders themselves are compared, so that ".." cannot lead out of the user's.
    std::error_code unknown;
    const Path folder = effect::user_folder();
    return !folder.empty() && std::filesystem::equivalent(file.parent_path(), folder, unknown);
}

void refuse_native_code(const Preset& preset, const std::string& origin) {
    for (const std::optional<Chain>* chain : {&preset.effects, &preset.deformers}) {
        for (const Step& step : chain->value_or(Chain{})) {
            if (!effect::names_native_file(step.effect) || is_users_own(step.effect)) continue;
            throw Error(
                Error::Kind::input,
                fmt::format(
                    "{} names {}, which is native code and could do anything on this machine",
                    origin, step.effect),
                {Hint::Kind::allow_native});
        }
    }
}

void change_paths(Preset& preset, const std::function<std::string(const std::string&)>& change) {
    if (!preset.scene.empty() && !is_one_of(preset.scene, "demo grid"))
        preset.scene = change(preset.scene);
    if (!preset.environment.empty()) preset.environment = change(preset.environment);
    for (auto& [name, path] : preset.layers) path = change(path);
    for (std::optional<Chain>* chain : {&preset.effects, &preset.deformers}) {
        if (!*chain) continue;
        std::set<std::string> results;
        for (const Step& step : **chain) {
            for (const char* key : {"as", "step.as"}) {
                if (step.values.contains(key)) results.insert(step.values.at(key));
            }
        }
        for (Step& step : **chain) {
            if (is_path(step.effect)) step.effect = change(step.effect);
            for (auto& [key, value] : step.values) {
                // "NAME.LAYER" looks like the name of a file.
                const bool is_link = key != "file" && value.find('/') == std::string::npos &&
                                     results.contains(value.substr(0, value.find('.')));
                if (is_file_value(key, value) && !is_link) value = change(value);
            }
        }
    }
}

}  // namespace baton::preset
