#include "compiler/effect/library.hpp"

#include <algorithm>

#include "compiler/effect/glsl.hpp"
#include "compiler/effect/kernel_file.hpp"
#include "compiler/effect/mpv.hpp"
#include "compiler/effect/number_file.hpp"
#include "compiler/effect/plugin.hpp"
#include "compiler/effect/reflection.hpp"
#include "compiler/effect/step_keys.hpp"
#include "core/error.hpp"
#include "core/file_modules.hpp"
#include "core/limits.hpp"
#include "core/native_step.hpp"
#include "core/text.hpp"

namespace baton::effect {
namespace {

bool file_exists(const Path& path) {
    return stamp_of(path).has_value();
}

std::shared_ptr<const Source> built_in(const std::string& path) {
    const auto text = find_embedded(path);
    return text ? std::make_shared<const Source>(Source{path, std::string(*text)}) : nullptr;
}

}  // namespace

bool is_define(std::string_view key) {
    return !key.empty() && key[0] > '9' &&
           key.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == key.npos;
}

Image Library::load_picture(const std::string& reference) {
    return module_table<PicturesModule>().read_picture(reference);
}

Path Library::user_folder() {
    const Path folder = config_folder();
    return folder.empty() ? folder : folder / "effects";
}

std::vector<std::string> Library::names(Kind kind) {
    std::set<std::string> found;
    for (std::string& name :
         embedded_names(kind == Kind::effects ? "cl/effects" : "cl/deformers")) {
        found.insert(std::move(name));
    }
    if (kind == Kind::effects) {
        for (const auto& plugin : shipped_plugins()) found.insert(plugin.first);
        for (const auto& callback : callbacks_) found.insert(callback.first);
    }
    std::set<std::string> own;
    for (const auto& [name, text] : sources_) own.insert(name);
    for (const Path& folder : folders_) {
        std::error_code no_folder;
        for (const auto& entry : std::filesystem::directory_iterator(folder, no_folder)) {
            const std::string extension = entry.path().extension();
            if (is_path(entry.path().stem().string()) || !is_one_of(extension, effect_extensions))
                continue;
            if (extension == ".cl") own.insert(entry.path().stem());
            if (extension != ".cl" && kind == Kind::effects) found.insert(entry.path().stem());
        }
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

// Only `refresh` moves a stamp on, or a read between two refreshes would hide a change from it.
void Library::watch(const Path& path) {
    stamps_.try_emplace(path, stamp_of(path));
}

std::shared_ptr<const Source> Library::read_source(const Path& path) {
    watch(path);
    const bool is_shader =
        is_one_of(lower_case(path.extension().string()), ".glsl .hook .slang .inc");
    return std::make_shared<const Source>(Source{
        path.string(), read_text(path, is_shader ? limits::shader_bytes : limits::text_bytes)});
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

std::shared_ptr<const Effect> Library::with_given_images(const std::string& reference,
                                                         std::shared_ptr<const Effect> effect) {
    const auto chain = std::ranges::find(effect->bindings, "src", &Binding::source);
    if (!effect->is_shader || chain == effect->bindings.end() ||
        !given_layers_.contains(chain->name))
        return effect;
    std::shared_ptr<const Effect>& known = effects_[reference + "\n" + chain->name];
    if (known && known->code == effect->code) return known;
    Effect changed = *effect;
    changed.bindings[chain - effect->bindings.begin()].source = chain->name;
    return known = std::make_shared<const Effect>(std::move(changed));
}

std::shared_ptr<const Source> Library::search(const std::string& file) {
    for (const Path& folder : folders_) {
        if (folder.empty()) continue;
        const Path path = (folder / file).lexically_normal();
        watch(path);
        if (file_exists(path)) return read_source(path);
    }
    return nullptr;
}

Library::Origin Library::origin_of(const std::string& name, const std::string& path,
                                   std::shared_ptr<const NativeStep> step) {
    auto source = std::make_shared<const Source>(Source{path, normalise_text(step->declaration)});
    return {std::move(source), std::move(step), name};
}

std::optional<Library::Origin> Library::origin_of_name(const std::string& reference) {
    const std::string name = reference.substr(reference.starts_with('@') ? 1 : 0);
    for (const std::string_view extension : words(effect_extensions)) {
        const std::string file = reference + std::string(extension);
        if (!is_plugin(file)) {
            if (const auto source = search(file)) return Origin{source};
            continue;
        }
        for (const Path& folder : folders_) {
            if (!folder.empty() && file_exists(folder / file))
                return origin_of(name, folder / file, load_plugin(folder / file));
        }
    }
    for (const char* folder : {"cl/effects/", "cl/deformers/"}) {
        if (const auto source = built_in(folder + name + ".cl")) return Origin{source};
    }
    if (const auto shipped = shipped_plugins(); shipped.contains(name))
        return origin_of(name, shipped.at(name), load_plugin(shipped.at(name)));
    return file_exists(reference) ? std::optional(Origin{read_source(reference)}) : std::nullopt;
}

Library::Origin Library::origin_of(const std::string& reference) {
    if (const auto given = callbacks_.find(reference); given != callbacks_.end())
        return origin_of(reference, reference, given->second);
    if (const auto given = sources_.find(reference); given != sources_.end()) {
        if (given->second.size() > limits::text_bytes)
            bad_input("{}: the limit for an effect is {} bytes", reference, limits::text_bytes);
        return {std::make_shared<const Source>(Source{reference, normalise_text(given->second)})};
    }
    if (is_plugin(reference)) {
        const std::string name = reference.ends_with(".so")
                                     ? Path(reference).stem().string()
                                     : reference.substr(reference.rfind('#') + 1);
        return origin_of(name, reference, load_plugin(reference));
    }
    if (is_path(reference)) return {read_source(reference)};
    if (std::optional<Origin> found = origin_of_name(reference)) return std::move(*found);
    std::vector<std::string> known = names(Kind::effects);
    for (std::string& name : names(Kind::deformers)) known.push_back(std::move(name));
    bad_input("there is no effect named '{}'{}", reference, suggestion(reference, known));
}

std::vector<std::shared_ptr<const Source>> Library::with_siblings(
    const std::shared_ptr<const Source>& file) {
    std::vector files{file};
    for (const KernelLanguage& language : kernel_languages) {
        const Path path = Path(file->path).replace_extension(language.extension);
        if (path == file->path) continue;
        std::shared_ptr<const Source> sibling;
        if (sources_.contains(file->path)) {
            if (sources_.contains(path)) sibling = origin_of(path).source;
        } else if (stamps_.contains(file->path)) {
            watch(path);
            if (file_exists(path)) sibling = read_source(path);
        } else {
            sibling = built_in(language.built_ins / path.filename());
        }
        if (sibling && is_kernel_file(*sibling)) files.push_back(sibling);
    }
    return files;
}

std::shared_ptr<const Effect> Library::parse(const Origin& origin, std::set<std::string> defines) {
    const lang::Includer includer = [&](const std::string& name,
                                        const Source& from) -> std::shared_ptr<const Source> {
        const Path beside = (Path(from.path).parent_path() / name).lexically_normal();
        // Only a file that was read from disk has neighbours there.
        if (stamps_.contains(from.path)) {
            watch(beside);
            if (file_exists(beside)) return read_source(beside);
        }
        // A built-in file keeps its own headers, whatever the folders hold.
        const bool searches = stamps_.contains(from.path) || sources_.contains(from.path);
        const std::shared_ptr<const Source> found = searches ? search(name) : nullptr;
        // What these of Houdini's hold is there without them.
        if (!found && is_one_of(name, "color.h random.h imx.h typedefines.h util.h"))
            return std::make_shared<const Source>(Source{name, ""});
        return found ? found : built_in("cl/include/" + name);
    };
    const auto& [source, callback, name] = origin;
    if (callback)
        return std::make_shared<const Effect>(
            parse_callback(name, source, callback, includer, defines));
    if (is_kernel_file(*source))
        return std::make_shared<const Effect>(
            parse_kernel_files(name, with_siblings(source), includer, defines));
    refuse_bare_kernel(*source);
    return std::make_shared<const Effect>(
        is_glsl(*source) ? parse_glsl(name, source, includer)
                         : parse_effect(name, source, includer, std::move(defines)));
}

void Library::define(const std::string& name, const std::string& text) {
    effects_[name] = parse({std::make_shared<const Source>(Source{name, text})});
}

void Library::use(const Settings& settings) {
    picture_loader_ = settings.picture_loader != nullptr ? settings.picture_loader : load_picture;
    given_layers_.clear();
    for (const auto& layer : settings.layers) given_layers_.insert(layer.first);
    for (const auto& input : settings.inputs) given_layers_.insert(input.first);
    std::vector<Path> folders(settings.search_folders.begin(), settings.search_folders.end());
    folders.push_back(user_folder());
    for (const auto& [name, step] : settings.callbacks) {
        if (!step) bad_usage("the callback '{}' is null", name);
    }
    const auto is_kept = [&](const std::string& name) {
        const bool had = callbacks_.contains(name);
        return had == settings.callbacks.contains(name) &&
               (!had || is_same_step(*callbacks_.at(name), *settings.callbacks.at(name)));
    };
    std::erase_if(effects_, [&](const auto& entry) {
        return !is_kept(entry.first.substr(0, entry.first.find('\n')));
    });
    std::erase_if(failures_, [&](const auto& entry) { return !is_kept(entry.first); });
    callbacks_ = settings.callbacks;
    if (folders == folders_ && settings.sources == sources_) return;
    const auto text_in = [](const auto& sources, const std::string& name) {
        return sources.contains(name) ? std::optional(sources.at(name)) : std::nullopt;
    };
    std::erase_if(effects_, [&](const auto& entry) {
        return folders != folders_ || entry.second->kernel_text ||
               text_in(sources_, entry.first) != text_in(settings.sources, entry.first);
    });
    failures_.clear();
    folders_ = std::move(folders);
    sources_ = settings.sources;
}

std::shared_ptr<const Effect> Library::helper(const std::string& name) {
    std::shared_ptr<const Effect>& known = helpers_[name];
    if (!known) known = parse({built_in("cl/runtime/" + name + ".cl")});
    return known;
}

Table Library::load_lut(const std::string& reference) {
    if (const auto known = luts_.find(reference); known != luts_.end()) return known->second;
    watch(reference);
    // A table can be 26 MB, so those that no chain holds do not pile up.
    if (luts_.size() >= 8)
        std::erase_if(luts_, [](const auto& entry) { return entry.second.use_count() == 1; });
    return luts_[reference] =
               std::make_shared<const std::vector<float>>(read_table(reference, picture_loader_));
}

void Library::import_pictures(Instance& instance) {
    for (const Binding& binding : instance.effect->bindings) {
        if (binding.picture) {
            const std::string name = fmt::format("{} of {}", binding.name, instance.identity);
            instance.inputs[binding.source] = Edge::supplied(name, true);
            instance.pictures[name] = binding.picture;
        }
        // A caller may give the picture among its layers instead.
        if (binding.file.empty() || given_layers_.contains(binding.source)) continue;
        watch(binding.file);
        if (pictures_.size() >= 32)
            std::erase_if(pictures_,
                          [](const auto& entry) { return entry.second.use_count() <= 1; });
        const bool raw = binding.file_is_raw || binding.type.is_integer();
        const std::string reference = binding.file + (raw ? ":raw" : "");
        std::shared_ptr<const Image>& picture = pictures_[{binding.file, raw}];
        try {
            if (!picture) picture = std::make_shared<const Image>(picture_loader_(reference));
        } catch (const Error& error) {
            if (!binding.at.source) throw;
            error_at(binding.at, "'{}': {}", binding.name, error.what());
        }
        instance.inputs[binding.source] = Edge::supplied("imported " + reference, raw);
        instance.pictures["imported " + reference] = picture;
    }
}

Numbers Library::load_numbers(const Binding& buffer, const std::string& path) {
    const std::pair key{path, buffer.type.name()};
    if (!number_files_.contains(key)) {
        watch(path);
        if (number_files_.size() >= 8) number_files_.clear();
        number_files_.emplace(key, read_number_file(buffer, path));
    }
    // Another buffer of this type may have other limits.
    for (const double number : number_files_.at(key)) check_component(buffer, number);
    return number_files_.at(key);
}

void Library::set_value(Instance& instance, const std::string& key, const std::string& text) {
    const Effect& effect = *instance.effect;
    // A shader's step keys, such as `scale`, are parameters, and have their prefix only if they
    // must.
    const int index = effect.find(key) < 0 && effect.is_shader &&
                              is_one_of(key, "step.scale step.width step.height step.source_size")
                          ? effect.find(without_step_prefix(key))
                          : effect.find(key);
    if (effect.defines.contains(fmt::format("{} {}", key, text))) return;
    const bool is_attribute = index >= 0 && effect.bindings[index].kind == Binding::Kind::point &&
                              !effect.bindings[index].type.array;
    const bool settable = is_attribute || (index >= 0 && effect.bindings[index].settable());
    if (index >= 0 && takes_link(effect.bindings[index]) && (!settable || is_image_name(text)))
        return;
    if (is_attribute && !effect.bindings[index].settable()) instance.given_attributes.insert(index);
    const StepKey* own = settable ? nullptr : find_step_key(key, effect);
    if (!settable && own == nullptr) {
        std::vector<std::string> known;
        for (const Binding& binding : effect.bindings) {
            if (binding.ui != "hidden" &&
                (binding.settable() || (takes_link(binding) && binding.source != "src")))
                known.push_back(binding.name);
        }
        const std::string own_key = nearest(key, step_keys_for(effect));
        if (nearest(key, known).empty() && !own_key.empty()) known = {own_key};
        bad_input("{} has no parameter '{}'{}", effect.name, key, suggestion(key, known));
    }
    try {
        if (own != nullptr) {
            own->set(instance, text);
        } else if (const Binding& binding = effect.bindings[index];
                   binding.kind == Binding::Kind::buffer && names_file(text)) {
            instance.values[index] = load_numbers(binding, text);
        } else if (binding.kind != Binding::Kind::lut) {
            instance.values[index] = parse_value(binding, text);
            if (binding.kind == Binding::Kind::ramp) {
                instance.tables[index] = ramp_table(binding, instance.values[index]);
            }
        } else if (!text.empty()) {
            instance.tables[index] = load_lut(text);
            instance.absent_luts.erase(index);
        }
    } catch (const Error& error) {
        bad_input("{}: {}: {}", effect.name, key, error.what());
    }
}

std::vector<Instance> Library::resolve(const Chain& chain, Kind kind, int iterations) {
    if (chain.size() > limits::chain_steps) {
        bad_input("the chain has {} steps; the limit is {}", chain.size(), limits::chain_steps);
    }
    // A new chain tries again what failed, even if nobody has called `refresh`.
    failures_.clear();
    const bool any_iterates = std::ranges::any_of(
        chain, [&](const Step& step) { return step.enabled && load_step(step)->iterates; });
    std::vector<Instance> instances;
    std::map<std::string, int> uses;
    for (const Step& step : chain) {
        const int use = uses[step.effect]++;
        if (!step.enabled) continue;
        Instance instance = instantiate(with_given_images(step.effect, load_step(step)));
        const Effect& effect = *instance.effect;
        if (effect.is_deformer != (kind == Kind::deformers)) {
            throw Error(Error::Kind::input,
                        fmt::format("{} works on {}", effect.name,
                                    effect.is_deformer ? "points" : "pixels"),
                        {effect.is_deformer ? Hint::Kind::as_deformer : Hint::Kind::as_effect});
        }
        if (effect.iterates || (effect.is_deformer && !any_iterates && effect.points_on_gpu == 0)) {
            instance.iterations = iterations;
        }
        instance.identity = fmt::format("{} {}", step.effect, use);
        for (const auto& [key, text] : step.values) set_value(instance, key, text);
        for (std::size_t i = 0; i < effect.bindings.size(); ++i)
            check_radius(effect, effect.bindings[i], instance.values[i]);
        instance.position = static_cast<int>(&step - chain.data());
        instances.push_back(std::move(instance));
    }
    join_mpv_runs(chain, instances);
    for (Instance& instance : instances) import_pictures(instance);
    return instances;
}

void Library::join_mpv_runs(const Chain& chain, std::vector<Instance>& steps) {
    // A step whose input or result is used in any other way stands at the edge of a run.
    const auto continues = [&](const Instance& before, const Instance& step) {
        if (!before.effect->hooks || !step.effect->hooks) return false;
        const StepLinks first = links_of(chain[before.position]);
        const StepLinks second = links_of(chain[step.position]);
        const auto between =
            std::span(chain).subspan(before.position + 1, step.position - before.position - 1);
        const auto has_links = [&](const Step& each) {
            return !links_of(each).as.empty() || !links_of(each).from.empty();
        };
        return first.as.empty() && !first.mixes && second.from.empty() && !second.mixes &&
               std::ranges::none_of(between, has_links);
    };
    const auto remembered = [&](const std::string& key, const std::function<Effect()>& make) {
        if (!effects_.contains(key)) effects_.emplace(key, std::make_shared<const Effect>(make()));
        return effects_.at(key);
    };
    // Each value of a baked parameter makes an effect, so those that no chain holds are dropped.
    std::erase_if(effects_, [](const auto& entry) {
        return entry.first.starts_with('\n') && entry.second.use_count() <= 1;
    });
    for (std::size_t first = 0, end = 1; first < steps.size(); first = end++) {
        while (end < steps.size() && continues(steps[end - 1], steps[end])) ++end;
        const std::span run = std::span(steps).subspan(first, end - first);
        if (!run[0].effect->hooks) continue;
        const std::array plain{instantiate(run[0].effect)};
        if (key_of_run(run) == key_of_run(plain)) continue;
        std::vector<std::shared_ptr<const Effect>> idle;
        for (const Instance& step : run.first(run.size() - 1))
            idle.push_back(remembered("\nidle" + key_of_run({&step, 1}),
                                      [&] { return idle_twin(*step.effect); }));
        join_run(run, remembered(key_of_run(run), [&] { return effect_of_run(run); }), idle);
    }
}

bool Library::holds(const Effect& effect) const {
    const auto is_it = [&](const auto& entry) { return entry.second.get() == &effect; };
    return std::ranges::any_of(effects_, is_it) || std::ranges::any_of(helpers_, is_it);
}

bool Library::refresh() {
    std::set<Path> changed;
    for (auto& [path, seen] : stamps_) {
        if (const auto now = stamp_of(path); now != seen) {
            changed.insert(path);
            seen = now;
        }
    }
    if (!changed.empty()) failures_.clear();
    std::erase_if(luts_, [&](const auto& entry) { return changed.contains(entry.first); });
    const auto is_changed = [&](const auto& entry) { return changed.contains(entry.first.first); };
    std::erase_if(pictures_, is_changed);
    std::erase_if(number_files_, is_changed);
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
                   folders_,
                   [&](const Path& folder) {
                       return changed.contains((folder / (entry.first + ".cl")).lexically_normal());
                   }) ||
               std::ranges::any_of(effect.includes, [&](const auto& include) {
                   return changed.contains(include.second->path);
               });
    });
    return !changed.empty();
}

}  // namespace baton::effect
