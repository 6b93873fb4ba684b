#include "compiler/effect/library.hpp"

#include <algorithm>

#include "compiler/effect/glsl.hpp"
#include "compiler/effect/kernel_file.hpp"
#include "compiler/effect/plugin.hpp"
#include "compiler/effect/reflection.hpp"
#include "core/error.hpp"
#include "core/native_step.hpp"
#include "core/text.hpp"

namespace baton::effect {

bool is_define(std::string_view key) {
    return !key.empty() && key[0] > '9' &&
           key.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == key.npos;
}

std::vector<std::string> Library::names(Kind kind) {
    const std::vector<std::string> built_ins =
        embedded_names(kind == Kind::effects ? "cl/effects" : "cl/deformers");
    std::set<std::string> found(built_ins.begin(), built_ins.end());
    if (kind == Kind::effects) {
        for (const auto& plugin : shipped_plugins()) found.insert(plugin.first);
        for (const auto& callback : finder_.places.callbacks) found.insert(callback.first);
    }
    std::set<std::string> own;
    for (const auto& [name, text] : finder_.places.sources) own.insert(name);
    for (const Path& file : finder_.effect_files()) {
        if (file.extension() == ".cl") own.insert(file.stem());
        if (file.extension() != ".cl" && kind == Kind::effects) found.insert(file.stem());
    }
    for (const std::string& name : own) {
        bool is_deformer = false;
        try {
            is_deformer = load(name)->is_deformer;
        } catch (const Error&) {
            // A broken file is still listed, so that choosing it shows its error.
            is_deformer = false;
        }
        if (is_deformer == (kind == Kind::deformers)) found.insert(name);
    }
    return {found.begin(), found.end()};
}

Origin Library::origin_of(const std::string& reference) {
    if (std::optional<Origin> found = finder_.origin_of(reference)) return std::move(*found);
    std::vector<std::string> known = names(Kind::effects);
    for (std::string& name : names(Kind::deformers)) known.push_back(std::move(name));
    bad_input("there is no effect named '{}'{}", reference, suggestion(reference, known));
}

std::shared_ptr<const Effect> Library::load(const std::string& reference) {
    if (const auto known = effects_.find(reference); known != effects_.end()) return known->second;
    if (const auto known = failures_.find(reference); known != failures_.end()) throw known->second;
    try {
        return effects_[reference] = parse(origin_of(reference));
    } catch (const Error& error) {
        failures_.emplace(reference, error);
        throw;
    }
}

std::shared_ptr<const Effect> Library::load_step(const Step& step) {
    if (std::ranges::none_of(step.values, [](const auto& value) { return is_define(value.first); }))
        return load(step.effect);
    std::shared_ptr<const Effect> plain;
    try {
        plain = load(step.effect);
    } catch (const Error&) {
        // It may need its defines; if not, the error comes again below.
        plain = nullptr;
    }
    const bool is_native = plain && !plain->calls.empty();
    const Origin origin = plain && !is_native ? Origin{plain->source} : origin_of(step.effect);
    const std::shared_ptr<const Source>& source = origin.source;
    std::set<std::string> defines;
    for (const auto& [key, text] : step.values) {
        if (!is_define(key) || (plain && (plain->is_shader || plain->find(key) >= 0)) ||
            source->text.find(key) == std::string::npos)
            continue;
        if (text.find_first_not_of(
                "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.+-") !=
                std::string::npos ||
            text.empty())
            bad_input("{}: {}: a define is one number or one name, not '{}'", step.effect, key,
                      text);
        defines.insert(fmt::format("{} {}", key, text));
    }
    if (defines.empty()) return load(step.effect);
    const std::string key = step.effect + "\n" + join({defines.begin(), defines.end()}, "\n");
    const auto known = effects_.find(key);
    if (known != effects_.end() && (is_native || known->second->source->text == source->text))
        return known->second;
    return effects_[key] = parse(origin, defines);
}

StepLinks Library::links_of(const Step& step) {
    try {
        return baton::links_of(step, info_of(*load_step(step)));
    } catch (const Error&) {
        if (step.enabled) throw;
        return baton::links_of(step, {});
    }
}

std::shared_ptr<const Effect> Library::load_for_chain(const Step& step) {
    std::shared_ptr<const Effect> effect = load_step(step);
    const auto chain = std::ranges::find(effect->bindings, "src", &Binding::source);
    if (!effect->is_shader || chain == effect->bindings.end() ||
        !given_layers_.contains(chain->name))
        return effect;
    std::shared_ptr<const Effect>& known = effects_[step.effect + "\n" + chain->name];
    if (known && known->code == effect->code) return known;
    Effect changed = *effect;
    changed.bindings[chain - effect->bindings.begin()].source = chain->name;
    return known = std::make_shared<const Effect>(std::move(changed));
}

std::shared_ptr<const Effect> Library::parse(const Origin& origin, std::set<std::string> defines) {
    const lang::Includer includer = std::bind_front(&Finder::included, &finder_);
    const auto& [source, callback, name] = origin;
    if (callback)
        return std::make_shared<const Effect>(
            parse_callback(name, source, callback, includer, defines));
    if (is_kernel_file(*source))
        return std::make_shared<const Effect>(
            parse_kernel_files(name, finder_.with_siblings(source), includer, defines));
    refuse_bare_kernel(*source);
    return std::make_shared<const Effect>(
        is_glsl(*source) ? parse_glsl(name, source, includer)
                         : parse_effect(name, source, includer, std::move(defines)));
}

void Library::define(const std::string& name, const std::string& text) {
    effects_[name] = parse({std::make_shared<const Source>(Source{name, text})});
}

void Library::use(const Settings& settings) {
    data.read_pictures_with(settings.picture_loader);
    Places& places = finder_.places;
    given_layers_.clear();
    for (const auto& layer : settings.layers) given_layers_.insert(layer.first);
    for (const auto& input : settings.inputs) given_layers_.insert(input.first);
    std::vector<Path> folders(settings.search_folders.begin(), settings.search_folders.end());
    folders.push_back(user_folder());
    for (const auto& [name, step] : settings.callbacks) {
        if (!step) bad_usage("the callback '{}' is null", name);
    }
    const auto is_kept = [&](const std::string& name) {
        const bool had = places.callbacks.contains(name);
        return had == settings.callbacks.contains(name) &&
               (!had || is_same_step(*places.callbacks.at(name), *settings.callbacks.at(name)));
    };
    std::erase_if(effects_, [&](const auto& entry) {
        return !is_kept(entry.first.substr(0, entry.first.find('\n')));
    });
    std::erase_if(failures_, [&](const auto& entry) { return !is_kept(entry.first); });
    places.callbacks = settings.callbacks;
    if (folders == places.folders && settings.sources == places.sources) return;
    const auto text_in = [](const auto& sources, const std::string& name) {
        return sources.contains(name) ? std::optional(sources.at(name)) : std::nullopt;
    };
    std::erase_if(effects_, [&](const auto& entry) {
        return folders != places.folders || entry.second->kernel_text ||
               text_in(places.sources, entry.first) != text_in(settings.sources, entry.first);
    });
    failures_.clear();
    places.folders = std::move(folders);
    places.sources = settings.sources;
}

std::shared_ptr<const Effect> Library::helper(const std::string& name) {
    std::shared_ptr<const Effect>& known = helpers_[name];
    if (!known) known = parse({built_in("cl/runtime/" + name + ".cl")});
    return known;
}

std::shared_ptr<const Effect> Library::derived(const std::string& key,
                                               const std::function<Effect()>& make) {
    if (const auto known = effects_.find('\n' + key); known != effects_.end()) return known->second;
    std::erase_if(effects_, [](const auto& entry) {
        return entry.first.starts_with('\n') && entry.second.use_count() <= 1;
    });
    return effects_['\n' + key] = std::make_shared<const Effect>(make());
}

bool Library::holds(const Effect& effect) const {
    const auto is_it = [&](const auto& entry) { return entry.second.get() == &effect; };
    return std::ranges::any_of(effects_, is_it) || std::ranges::any_of(helpers_, is_it);
}

bool Library::refresh() {
    const bool has_new_data = data.refresh();
    const std::set<Path> changed = finder_.take_changed();
    if (!changed.empty()) failures_.clear();
    std::erase_if(effects_, [&](const auto& entry) {
        const Effect& effect = *entry.second;
        const auto is_sibling = [&](const KernelLanguage& language) {
            return changed.contains(
                Path(effect.source->path).replace_extension(language.extension));
        };
        return changed.contains(effect.source->path) ||
               (effect.kernel_text && std::ranges::any_of(kernel_languages, is_sibling)) ||
               (effect.is_shader &&
                changed.contains(
                    Path(effect.source->path).replace_extension(".vs").lexically_normal())) ||
               std::ranges::any_of(
                   finder_.places.folders,
                   [&](const Path& folder) {
                       return changed.contains((folder / (entry.first + ".cl")).lexically_normal());
                   }) ||
               std::ranges::any_of(effect.includes, [&](const auto& include) {
                   return changed.contains(include.second->path);
               });
    });
    return has_new_data || !changed.empty();
}

}  // namespace baton::effect
