#include "compiler/effect/resolve.hpp"

#include <algorithm>

#include "compiler/effect/mpv.hpp"
#include "compiler/effect/number_file.hpp"
#include "compiler/effect/step_keys.hpp"
#include "core/error.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"

namespace baton::effect {
namespace {

void set_value(DataFiles& data, Instance& instance, const std::string& key,
               const std::string& text) {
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
            instance.values[index] = data.numbers(binding, text);
        } else if (binding.kind != Binding::Kind::lut) {
            instance.values[index] = parse_value(binding, text);
            if (binding.kind == Binding::Kind::ramp) {
                instance.tables[index] = ramp_table(binding, instance.values[index]);
            }
        } else if (!text.empty()) {
            instance.tables[index] = data.table(text);
            instance.absent_luts.erase(index);
        }
    } catch (const Error& error) {
        bad_input("{}: {}: {}", effect.name, key, error.what());
    }
}

/// mpv's files in a row share their textures, so the last step of such a run does all the work.
void join_mpv_runs(Library& library, const Chain& chain, std::vector<Instance>& steps) {
    // A step whose input or result is used in any other way stands at the edge of a run.
    const auto continues = [&](const Instance& before, const Instance& step) {
        if (!before.effect->hooks || !step.effect->hooks) return false;
        const StepLinks first = library.links_of(chain[before.position]);
        const StepLinks second = library.links_of(chain[step.position]);
        const auto between =
            std::span(chain).subspan(before.position + 1, step.position - before.position - 1);
        const auto has_links = [&](const Step& each) {
            return !library.links_of(each).as.empty() || !library.links_of(each).from.empty();
        };
        return first.as.empty() && !first.mixes && second.from.empty() && !second.mixes &&
               std::ranges::none_of(between, has_links);
    };
    for (std::size_t first = 0, end = 1; first < steps.size(); first = end++) {
        while (end < steps.size() && continues(steps[end - 1], steps[end])) ++end;
        const std::span run = std::span(steps).subspan(first, end - first);
        if (!run[0].effect->hooks) continue;
        const std::array plain{instantiate(run[0].effect)};
        if (key_of_run(run) == key_of_run(plain)) continue;
        std::vector<std::shared_ptr<const Effect>> idle;
        for (const Instance& step : run.first(run.size() - 1))
            idle.push_back(library.derived("idle" + key_of_run({&step, 1}),
                                           [&] { return idle_twin(*step.effect); }));
        join_run(run, library.derived(key_of_run(run), [&] { return effect_of_run(run); }), idle);
    }
}

}  // namespace

void import_pictures(Library& library, Instance& instance) {
    for (const Binding& binding : instance.effect->bindings) {
        if (binding.picture) {
            const std::string name = fmt::format("{} of {}", binding.name, instance.identity);
            instance.inputs[binding.source] = Edge::supplied(name, true);
            instance.pictures[name] = binding.picture;
        }
        // A caller may give the picture among its layers instead.
        if (binding.file.empty() || library.is_given(binding.source)) continue;
        const bool raw = binding.file_is_raw || binding.type.is_integer();
        const std::string name = "imported " + binding.file + (raw ? ":raw" : "");
        try {
            instance.pictures[name] = library.data.picture(binding.file, raw);
        } catch (const Error& error) {
            if (!binding.at.source) throw;
            error_at(binding.at, "'{}': {}", binding.name, error.what());
        }
        instance.inputs[binding.source] = Edge::supplied(name, raw);
    }
}

std::vector<Instance> resolve(Library& library, const Chain& chain, Library::Kind kind,
                              int iterations) {
    if (chain.size() > limits::chain_steps) {
        bad_input("the chain has {} steps; the limit is {}", chain.size(), limits::chain_steps);
    }
    // A new chain tries again what failed, even if nobody has called `refresh`.
    library.forget_failures();
    const bool any_iterates = std::ranges::any_of(
        chain, [&](const Step& step) { return step.enabled && library.load_step(step)->iterates; });
    std::vector<Instance> instances;
    std::map<std::string, int> uses;
    for (const Step& step : chain) {
        const int use = uses[step.effect]++;
        if (!step.enabled) continue;
        Instance instance = instantiate(library.load_for_chain(step));
        const Effect& effect = *instance.effect;
        if (effect.is_deformer != (kind == Library::Kind::deformers)) {
            throw Error(Error::Kind::input,
                        fmt::format("{} works on {}", effect.name,
                                    effect.is_deformer ? "points" : "pixels"),
                        {effect.is_deformer ? Hint::Kind::as_deformer : Hint::Kind::as_effect});
        }
        if (effect.iterates || (effect.is_deformer && !any_iterates && effect.points_on_gpu == 0)) {
            instance.iterations = iterations;
        }
        instance.identity = fmt::format("{} {}", step.effect, use);
        for (const auto& [key, text] : step.values) set_value(library.data, instance, key, text);
        for (std::size_t i = 0; i < effect.bindings.size(); ++i)
            check_radius(effect, effect.bindings[i], instance.values[i]);
        instance.position = static_cast<int>(&step - chain.data());
        instances.push_back(std::move(instance));
    }
    join_mpv_runs(library, chain, instances);
    for (Instance& instance : instances) import_pictures(library, instance);
    return instances;
}

}  // namespace baton::effect
