#include "api/cpp/value_setter.hpp"

#include <algorithm>
#include <cmath>

#include "compiler/effect/resolve.hpp"
#include "compiler/effect/step_keys.hpp"
#include "core/error.hpp"

namespace baton::api {
namespace {

using effect::Binding;
using runtime::StepPlace;

bool needs_no_build(const Binding& binding, const Schedule& schedule) {
    return binding.settable() && !runtime::decides_plan(binding, schedule) && !binding.is_size &&
           binding.kind != Binding::Kind::ramp && binding.kind != Binding::Kind::lut;
}

void write(effect::Instance& step, int index, std::span<const double> numbers) {
    const Binding& binding = step.effect->bindings[index];
    const bool is_buffer = binding.kind == Binding::Kind::buffer;
    effect::Numbers& held = step.values[index];
    if (is_buffer) check_length(binding, numbers.size());
    if (!is_buffer && numbers.size() != 1 && numbers.size() != held.size())
        bad_input("it takes {} numbers, not {}", held.size(), numbers.size());
    for (const double number : numbers) check_component(binding, number);
    if (step.mixes()) effect::checked_mix(numbers[0]);
    if (is_buffer) return held.assign(numbers.begin(), numbers.end());
    const std::size_t diagonal = binding.type.rows + 1;
    for (std::size_t i = 0; i < held.size(); ++i)
        held[i] = numbers.size() > 1 ? numbers[i] : i % diagonal == 0 ? numbers[0] : 0;
}

/// Where a running chain holds the value of one of a step's keys.
struct Target {
    effect::Instance* node = nullptr;  ///< Null if the step does not run.
    int binding = -1;                  ///< -1 if no node has a value for the key.

    /// As `Step::values` spells it.
    [[nodiscard]] const std::string& key() const {
        return node->mixes() ? node->mix_key : node->effect->bindings[binding].name;
    }
};

Target target_of(runtime::Steps& nodes, int position, std::string_view key) {
    const auto step = std::ranges::find(nodes, position, &effect::Instance::position);
    if (step == nodes.end()) return {};
    const int own = step->effect->find(key);
    if (own >= 0 &&
        (step->effect->bindings[own].settable() || effect::takes_link(step->effect->bindings[own])))
        return {&*step, own};
    const auto mixer = std::find_if(step, nodes.end(), [&](const effect::Instance& node) {
        return node.position == position && node.mixes();
    });
    if (mixer == nodes.end() || effect::without_step_prefix(key) != "mix") return {&*step};
    return {&*mixer, mixer->effect->find("mix")};
}

/// The characters that the longest double takes, with its comma.
constexpr std::size_t longest_number = 25;

/// A float is written as the shortest decimal that it stands for, and a double in full.
void format_numbers(std::string& text, const Binding& binding, std::span<const double> numbers) {
    text.clear();
    for (const double number : numbers) {
        std::array<char, longest_number> digits{};
        const auto single = static_cast<float>(number);
        const bool is_single =
            single == number && binding.type.scalar == effect::Type::Scalar::single;
        text.append(digits.data(), is_single ? fmt::format_to(digits.data(), "{},", single)
                                             : fmt::format_to(digits.data(), "{},", number));
    }
    if (!text.empty()) text.pop_back();
}

}  // namespace

void ValueSetter::prepare() {
    spare_.clear();
    runtime::Build& build = builds_.running();
    for (const runtime::ChainBuild& chain : build.chains) {
        for (const effect::Instance& step : chain.steps) {
            if (step.position < 0) continue;
            auto& values = step_at(build.settings, StepPlace{chain.chain, step.position}).values;
            for (const Binding& binding : step.effect->bindings) {
                if (!needs_no_build(binding, build.settings.schedule) ||
                    (step.mixes() && binding.name != "mix"))
                    continue;
                const std::string& key = step.mixes() ? step.mix_key : binding.name;
                (values.contains(key) ? values : spare_[&step])[key].reserve(
                    longest_number * binding.initial.size());
            }
        }
    }
}

bool ValueSetter::set_in_jobs(StepPlace place, std::string_view key,
                              std::span<const double> numbers) {
    runtime::Build& build = builds_.running();
    for (std::size_t job = 0; job < build.chains.size(); ++job) {
        runtime::Steps& steps = build.chains[job].steps;
        const Target target = target_of(steps, place.position, key);
        if (build.chains[job].chain != place.chain || target.node == nullptr) continue;
        if (target.binding < 0) return false;
        effect::Instance& node = *target.node;
        const Binding& binding = node.effect->bindings[target.binding];
        if (!needs_no_build(binding, build.settings.schedule)) return false;
        auto& values = step_at(build.settings, place).values;
        // A constant in place of a link changes the graph.
        if (effect::takes_link(binding) && values.contains(binding.name) &&
            effect::is_image_name(values.at(binding.name)))
            return false;
        if (!numbers.empty()) effect::check_radius(*node.effect, binding, numbers);
        try {
            write(node, target.binding, numbers);
        } catch (const Error& error) {
            const auto step = std::ranges::find(steps, place.position, &effect::Instance::position);
            bad_input("{}: {}: {}", step->effect->name, key, error.what());
        }
        executor_.jobs()[job]->set_value(&node - steps.data(), target.binding,
                                         node.values[target.binding]);

        if (!values.contains(target.key())) values.insert(spare_.at(&node).extract(target.key()));
        format_numbers(values.at(target.key()), binding, node.values[target.binding]);
        return true;
    }
    return false;
}

void ValueSetter::set_numbers(StepPlace place, std::string_view key,
                              std::span<const double> numbers) {
    const Step& step = step_at(builds_.wanted(), place);
    const Chain& running = *runtime::chains_of(builds_.running().settings)[place.chain];
    const bool runs =
        place.position < std::ssize(running) && running[place.position].effect == step.effect;
    if (runs && set_in_jobs(place, key, numbers) && !builds_.is_changing()) return;

    const std::shared_ptr<const effect::Effect> effect = library_.load(step.effect);
    const int index = effect->find(key);
    const Binding binding = index < 0 ? Binding{} : effect->bindings[index];
    if (binding.kind == Binding::Kind::lut)
        bad_input("{}: {} names a file; set it as text", effect->name, key);
    std::string text;
    format_numbers(text, binding, numbers);
    if (!binding.choices.empty() || binding.kind == Binding::Kind::ramp)
        text = spell_value(binding, {numbers.begin(), numbers.end()});
    set_text({&place, 1}, key, text);
}

void ValueSetter::set_text(std::span<const StepPlace> places, std::string_view key,
                           const std::string& text) {
    Settings changed = builds_.wanted();
    for (const StepPlace place : places) {
        Step& step = step_at(changed, place);
        // One of the step's own keys has two spellings, of which the prefixed one wins.
        const std::string prefixed = "step." + std::string(key);
        const bool is_respelt =
            step.values.contains(prefixed) && library_.load_step(step)->find(key) < 0;
        step.values[is_respelt ? prefixed : std::string(key)] = text;
        // Checked here, since the step may be disabled, or the build may have to wait.
        using Kind = effect::Library::Kind;
        effect::resolve(library_, {{step.effect, {{std::string(key), text}}}},
                        place.chain == StepPlace::deformers ? Kind::deformers : Kind::effects);
    }
    if (frames_.is_open()) return builds_.defer(std::move(changed));
    configurator_.configure(changed);
}

void ValueSetter::follow_keys(double seconds) {
    std::vector<std::tuple<StepPlace, std::string, std::vector<double>>> changes;
    runtime::Build& build = builds_.running();
    for (runtime::ChainBuild& chain : build.chains) {
        for (const effect::Instance& step : chain.steps) {
            if (step.position < 0 || step.mixes()) continue;
            const StepPlace place{chain.chain, step.position};
            for (const auto& [key, list] : step_at(build.settings, place).keys) {
                const auto [node, index] = target_of(chain.steps, step.position, key);
                if (index < 0 || !node->effect->bindings[index].settable())
                    bad_input("{} has keys for '{}', which is no parameter", step.effect->name,
                              key);
                const Binding& binding = node->effect->bindings[index];
                std::vector<double> numbers = value_at(list, seconds);
                if (!binding.choices.empty() || binding.type.is_integer())
                    std::ranges::transform(numbers, numbers.begin(),
                                           [](double x) { return std::round(x); });
                if (numbers != node->values[index])
                    changes.emplace_back(place, key, std::move(numbers));
            }
        }
    }
    for (const auto& [place, key, numbers] : changes) {
        // A value that needs a new build waits for the one that is under way.
        if (!set_in_jobs(place, key, numbers) && !builds_.pending())
            set_numbers(place, key, numbers);
    }
}

}  // namespace baton::api
