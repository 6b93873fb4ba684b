// `baton effects` and `baton new`.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "baton/reflection.hpp"
#include "core/error.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"
#include "device/gl/context.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/flags.hpp"

namespace baton::cli {
namespace {

using Json = nlohmann::ordered_json;

std::string text_of(const ParameterInfo& parameter) {
    if (parameter.kind == ParameterInfo::Kind::lut)
        return fmt::format("  {}=FILE\n      {}\n", parameter.name, parameter.tooltip);
    std::string range = parameter.kind == ParameterInfo::Kind::ramp ? "ramp" : parameter.type;
    if (parameter.min && parameter.max)
        range += fmt::format(", {:g} to {:g}", *parameter.min, *parameter.max);
    if (parameter.kind == ParameterInfo::Kind::buffer) range = "a list of " + range + ", or a file";
    if (parameter.kind == ParameterInfo::Kind::choice) range = join(parameter.choices, "|");
    return fmt::format("  {}={}  ({})\n{}", parameter.name,
                       spell_value(parameter, parameter.initial), range,
                       parameter.tooltip.empty() ? "" : "      " + parameter.tooltip + "\n");
}

Json json_of(const ParameterInfo& parameter) {
    constexpr std::array<std::string_view, 5> kinds{"number", "choice", "ramp", "lut", "buffer"};
    const bool lut = parameter.kind == ParameterInfo::Kind::lut;
    return {{"name", parameter.name},
            {"kind", kinds.at(static_cast<std::size_t>(parameter.kind))},
            {"type", parameter.type},
            {"components", parameter.components},
            {"default", lut ? Json::array() : Json(parameter.initial)},
            {"default_text", lut ? "" : spell_value(parameter, parameter.initial)},
            {"min", parameter.min ? Json(*parameter.min) : Json()},
            {"max", parameter.max ? Json(*parameter.max) : Json()},
            {"ui", parameter.ui},
            {"choices", parameter.choices},
            {"tooltip", parameter.tooltip}};
}

Json json_of(const EffectInfo& effect) {
    Json json{{"name", effect.name},     {"description", effect.description},
              {"file", effect.file},     {"reads_camera", effect.reads_camera},
              {"layers", Json::array()}, {"parameters", Json::array()}};
    json["role"] = std::array{"", "tone_curve", "last"}.at(static_cast<std::size_t>(effect.role));
    for (const EffectInfo::Layer& layer : effect.layers)
        json["layers"].push_back({{"name", layer.name}, {"optional", layer.optional}});
    for (const ParameterInfo& parameter : effect.parameters)
        json["parameters"].push_back(json_of(parameter));
    return json;
}

/// With what is known against each under EGL. `baton doctor` tries them, and under GLX too.
Json modes_json() {
    std::unique_ptr<gl::Context> context;
    std::string no_context;
    try {
        context = gl::make_egl_context();
    } catch (const Error& error) {
        no_context = error.what();
    }
    Toolchain toolchain({.use_gl = context != nullptr, .hint_wording = word_as_flag});
    Json all = Json::array();
    for (const ModeInfo& each : toolchain.modes()) {
        const Mode& mode = each.mode;
        const std::string reason =
            context ? toolchain.try_mode(mode, "", false).obstacle : no_context;
        all.push_back({{"backend", mode.backend},
                       {"route", mode.route},
                       {"sync", mode.sync},
                       {"available", reason.empty()},
                       {"reason", reason}});
    }
    return all;
}

/// The effects that are named, or else all that load.
std::vector<EffectInfo> effects_for(const std::vector<std::string>& named) {
    std::vector<EffectInfo> effects;
    effects.reserve(named.size());
    for (const std::string& name : named) effects.push_back(describe_effect(name));
    if (!named.empty()) return effects;
    for (const std::vector<std::string>& names : {effect_names(), deformer_names()}) {
        for (const std::string& name : names) {
            try {
                effects.push_back(describe_effect(name));
            } catch (const Error& error) {
                say(error.what());
            }
        }
    }
    return effects;
}

/// The text of an effect, or of one of the built-in headers.
std::string source_of(const std::string& name) {
    if (const auto header = find_embedded("cl/include/" + name)) return std::string(*header);
    if (name.ends_with(".h")) {
        std::vector<std::string> headers = embedded_names("cl/include");
        for (std::string& each : headers) each += ".h";
        bad_input("there is no built-in header '{}'{}", name, suggestion(name, headers));
    }
    const EffectInfo effect = describe_effect(name);
    if (effect.texts.empty()) bad_input("{} is a plug-in, which has no text to show", name);
    const auto built_in = is_path(name) ? std::nullopt : find_embedded(effect.file);
    return built_in ? std::string(*built_in) : read_text(effect.file, limits::text_bytes);
}

/// What `baton new` writes, by the extension.
std::map<std::string, std::string> starters_for(const Options& options) {
    if (options.model.empty() && options.starters.empty())
        return {{".cl", std::string(embedded("cl/starter.cl"))}};
    std::map<std::string, std::string> texts{
        {".cu", std::string(embedded("cuda/starter_kernel.cu"))},
        {".cl", std::string(embedded("cl/starter_kernel.cl"))},
        {".comp", std::string(embedded("shaders/starter_kernel.comp"))}};
    if (!options.model.empty()) {
        const EffectInfo model = describe_effect(options.model);
        texts = model.texts;
        texts[Path(model.file).extension()] = source_of(options.model);
    }
    for (const std::string& extension : options.starters) {
        if (!texts.contains(extension))
            bad_input("{} has no {} file to copy", options.model, extension);
    }
    std::erase_if(texts, [&](const auto& text) {
        return !options.starters.empty() && !options.starters.contains(text.first);
    });
    return texts;
}

}  // namespace

int list_effects(const Options& options) {
    if (options.source) {
        if (options.files.empty() || options.json)
            bad_usage("--source takes a name and no --json, as in: baton effects bloom --source");
        for (const std::string& name : options.files) print(source_of(name));
        return 0;
    }
    const std::vector<EffectInfo> effects = effects_for(options.files);
    if (options.json) {
        Json all{{"effects", Json::array()}, {"deformers", Json::array()}};
        for (const EffectInfo& effect : effects)
            all[effect.deformer ? "deformers" : "effects"].push_back(json_of(effect));
        if (options.files.empty()) all["modes"] = modes_json();
        print(all.dump(2, ' ', false, Json::error_handler_t::replace) + "\n");
        return 0;
    }
    if (!options.files.empty()) {
        for (const EffectInfo& effect : effects) {
            print(fmt::format("{}: {}\n\n", effect.name, effect.description));
            for (const ParameterInfo& parameter : effect.parameters) print(text_of(parameter));
            for (const EffectInfo::Layer& layer : effect.layers) {
                if (std::ranges::count(effect.layer_keys, layer.name) > 0 &&
                    layer.name != "blue_noise" &&
                    std::ranges::count(effect.parameters, layer.name, &ParameterInfo::name) == 0)
                    print(
                        fmt::format("  {0}=NAME  (a layer: an earlier step's as=, or a --layer; "
                                    "default: {0})\n",
                                    layer.name));
            }
        }
        return 0;
    }
    for (const bool deformers : {false, true}) {
        print(deformers ? "\nDeformers, for --deform:\n" : "Effects, for -e:\n");
        for (const EffectInfo& effect : effects) {
            if (effect.deformer != deformers) continue;
            std::vector<std::string> parameters;
            parameters.reserve(effect.parameters.size());
            for (const ParameterInfo& parameter : effect.parameters)
                parameters.push_back(parameter.name);
            print(fmt::format("  {:<21} {}\n", effect.name, effect.description));
            if (!parameters.empty()) print(fmt::format("{:<24}({})\n", "", join(parameters, ", ")));
        }
    }
    print(fmt::format("\n'baton effects NAME' describes the parameters. Your own go in {}.\n",
                      user_effect_folder()));
    return 0;
}

int new_effect(const Options& options) {
    if (options.files.size() != 1 || Path(options.files[0]).filename().empty())
        bad_usage("new takes one name, as in: baton new glow");
    const std::map<std::string, std::string> texts = starters_for(options);
    Path name = options.files[0];
    if (texts.contains(name.extension())) name.replace_extension();
    for (const auto& text : texts) {
        if (stamp_of(name.string() + text.first))
            bad_input("{}{}: it exists already, and is left as it is", name.string(), text.first);
    }
    for (const auto& [extension, text] : texts) {
        const std::string path = name.string() + extension;
        if (!write_file(path, text, Existing::keep))
            bad_input("{}: it exists already, and is left as it is", path);
        print(path + "\n");
    }
    say(fmt::format(
        "see it with 'baton {}'; the window reloads it when you save. In {} it works by name.",
        name.string() + texts.begin()->first, user_effect_folder()));
    return 0;
}

}  // namespace baton::cli
