#include "compiler/effect/reflection.hpp"

#include "compiler/effect/library.hpp"
#include "compiler/effect/step_keys.hpp"
#include "core/error.hpp"

namespace baton {
namespace {

using effect::Binding;
using Kind = ParameterInfo::Kind;

using LayerUse = EffectInfo::Layer::Use;

LayerUse use_of(const Binding& layer) {
    return layer.type.is_integer() ? LayerUse::ints : LayerUse::colour;
}

ParameterInfo parameter_of(const Binding& binding) {
    return {.name = binding.name,
            .tooltip = binding.tooltip,
            .kind = binding.kind == Binding::Kind::ramp     ? Kind::ramp
                    : binding.kind == Binding::Kind::lut    ? Kind::lut
                    : binding.kind == Binding::Kind::buffer ? Kind::buffer
                    : binding.choices.empty()               ? Kind::number
                                                            : Kind::choice,
            .type = binding.type.name(),
            .components = binding.type.components,
            .rows = binding.type.rows,
            .integer = binding.type.is_integer(),
            .initial = binding.initial,
            .min = binding.min,
            .max = binding.max,
            .ui = binding.ui,
            .choices = binding.choices,
            .labels = binding.labels};
}

Binding binding_of(const ParameterInfo& parameter) {
    using Scalar = effect::Type::Scalar;
    if (parameter.kind == Kind::lut)
        bad_usage("'{}' names a file, and has no numbers", parameter.name);
    return {.kind = parameter.kind == Kind::ramp     ? Binding::Kind::ramp
                    : parameter.kind == Kind::buffer ? Binding::Kind::buffer
                                                     : Binding::Kind::parm,
            .type = {.scalar = parameter.integer ? Scalar::integer : Scalar::single,
                     .components = parameter.components,
                     .rows = parameter.rows},
            .min = parameter.min,
            .max = parameter.max,
            .choices = parameter.choices,
            .labels = parameter.labels};
}

effect::Library library_for(const Settings& settings) {
    effect::Library library;
    library.use(settings);
    return library;
}

}  // namespace

EffectInfo effect::info_of(const Effect& effect) {
    EffectInfo info{effect.name, effect.description, effect.source->path, effect.is_deformer};
    for (const Binding& binding : effect.bindings) {
        // A native effect's layer is a picture, unless it has a value to stand in for one.
        const bool is_picture =
            !effect.calls.empty() && binding.kind == Binding::Kind::layer && !binding.has_value;
        const bool is_parameter = binding.settable() && !is_picture && binding.ui != "hidden";
        if (is_parameter) info.parameters.push_back(parameter_of(binding));
        for (const int choice : is_parameter ? binding.when.choices : std::vector<int>()) {
            const Binding& chooser = effect.bindings[binding.when.parameter];
            info.parameters.back().when = chooser.name;
            info.parameters.back().when_choices.push_back(chooser.choices[choice]);
        }
        if (binding.kind == Binding::Kind::layer && !binding.writable && binding.source != "src" &&
            binding.file.empty() && !binding.picture)
            info.layers.push_back(
                {binding.source, binding.optional || binding.when.parameter >= 0, use_of(binding)});
        if (takes_link(binding)) info.layer_keys.push_back(binding.name);
        if (binding.kind == Binding::Kind::layer && binding.texture == Texture::none &&
            !binding.scattered)
            info.all_layers.push_back(binding.name);
        if (binding.kind == Binding::Kind::point) info.attributes.push_back(binding.name);
        info.reads_camera |= binding.camera != nullptr;
    }
    info.backends = effect.backends;
    const auto add_text = [&](const Effect& each) {
        const std::string& path = each.source->path;
        info.texts[Path(path).extension()] =
            (each.kernel_text ? each.includes.at({path, ""}) : each.source)->text;
    };
    if (!effect.callback) add_text(effect);
    for (const auto& sibling : effect.siblings) add_text(*sibling.second);
    info.needs_gl = effect.backends == std::set<std::string>{"gl"};
    if (const int result = effect.is_deformer ? -1 : effect.result(); result >= 0)
        info.resizes = effect.bindings[result].size || effect.bindings[result].downscale != 1;
    info.role = effect.role;
    info.iterates = effect.iterates || (effect.is_deformer && effect.points_on_gpu == 0);
    info.files = {effect.source->path};
    for (const auto& include : effect.includes) {
        if (include.second && include.second->path != info.file)
            info.files.push_back(include.second->path);
    }
    for (const Binding& binding : effect.bindings) {
        if (!binding.file.empty()) info.files.push_back(binding.file);
    }
    return info;
}

std::vector<double> parse_value(const ParameterInfo& parameter, std::string_view text) {
    return effect::parse_value(binding_of(parameter), text);
}

std::string spell_value(const ParameterInfo& parameter, const std::vector<double>& numbers) {
    return effect::spell_value(binding_of(parameter), numbers);
}

std::vector<std::string> effect_names(const Settings& settings) {
    return library_for(settings).names(effect::Library::Kind::effects);
}

std::vector<std::string> deformer_names(const Settings& settings) {
    return library_for(settings).names(effect::Library::Kind::deformers);
}

EffectInfo describe_effect(const std::string& effect, const Settings& settings) {
    return effect::info_of(*library_for(settings).load(effect));
}

EffectInfo describe_step(const Step& step, const Settings& settings) {
    return effect::info_of(*library_for(settings).load_step(step));
}

std::vector<EffectInfo> describe_chain(const Settings& settings) {
    effect::Library library = library_for(settings);
    std::vector<StepLinks> links;
    for (const Step& step : settings.effects) links.push_back(library.links_of(step));
    std::vector<EffectInfo> infos;
    for (const Step& step : settings.effects) {
        if (!step.enabled) continue;
        const int position = static_cast<int>(&step - settings.effects.data());
        const StepLinks& own = links[position];
        const std::shared_ptr<const effect::Effect> effect = library.load_step(step);
        EffectInfo& info = infos.emplace_back(effect::info_of(*effect));
        const auto add = [&](const std::string& name, LayerUse use) {
            const bool is_given = settings.layers.contains(name) || settings.inputs.contains(name);
            const int reader = is_given ? position : static_cast<int>(links.size());
            if (!name.empty() && name != frame_name && !named_step(links, reader, name))
                info.layers.push_back({name, false, use});
        };
        for (const auto& [key, name] : own.layers) {
            const Binding& layer = effect->bindings[effect->find(key)];
            std::erase_if(info.layers, [&](const auto& each) { return each.name == layer.source; });
        }
        for (const auto& [key, name] : own.layers)
            add(name, use_of(effect->bindings[effect->find(key)]));
        add(own.from, LayerUse::colour);
        add(own.mask, LayerUse::mask);
    }
    return infos;
}

std::string user_effect_folder() {
    return effect::user_folder();
}

}  // namespace baton
