// Setting one value. Most go straight into the running jobs, and are spelt into the settings only
// when somebody asks for those.
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "runtime/exec/engine.hpp"

namespace baton::runtime {
namespace {

using effect::Binding;

/// Calls `visit` with each of the recipe's orders, its index among the feeds or -1, and its chain.
template <class Visit>
void each_order(Recipe& recipe, const Visit& visit) {
    visit(recipe.effects, -1, StepPlace::effects);
    for (int feed = 0; feed < std::ssize(recipe.feeds); ++feed) {
        const bool generates = feed == 0 && !recipe.settings.generator.chain.empty();
        visit(recipe.feeds[feed], feed, generates ? StepPlace::generator : StepPlace::deformers);
    }
}

bool needs_no_plan(const Binding& binding, const Schedule& schedule) {
    return binding.settable() && binding.choices.empty() && binding.kind != Binding::Kind::ramp &&
           binding.kind != Binding::Kind::lut && !binding.is_size &&
           !(binding.is_radius && schedule.bake_radius);
}

void write(effect::Instance& step, int index, std::span<const double> numbers) {
    const Binding& binding = step.effect->bindings[index];
    effect::Numbers& held = step.values[index];
    try {
        if (numbers.size() != 1 && numbers.size() != held.size())
            bad_input("it takes {} numbers, not {}", held.size(), numbers.size());
        for (const double number : numbers) check_component(binding, number);
    } catch (const Error& error) {
        bad_input("{}: {}: {}", step.effect->name, binding.name, error.what());
    }
    effect::check_radius(*step.effect, binding, numbers[0]);
    const std::size_t diagonal = binding.type.rows + 1;
    for (std::size_t i = 0; i < held.size(); ++i)
        held[i] = numbers.size() > 1 ? numbers[i] : i % diagonal == 0 ? numbers[0] : 0;
    step.edited[index] = true;
}

/// A float is spelt as the shortest decimal that it stands for, and a double in full.
std::string spelt(const Binding& binding, std::span<const double> numbers) {
    const bool floats =
        std::ranges::all_of(numbers, [](double x) { return static_cast<float>(x) == x; });
    const bool plain = binding.choices.empty() && binding.kind != Binding::Kind::ramp;
    return plain && (!floats || binding.type.scalar == effect::Type::Scalar::real)
               ? fmt::format("{}", fmt::join(numbers, ","))
               : spell_value(binding, {numbers.begin(), numbers.end()});
}

}  // namespace

bool Engine::set_in_jobs(StepPlace place, std::string_view key, std::span<const double> numbers) {
    bool done = false;
    each_order(current_.value(), [&](Order& order, int feed, StepPlace::Chain chain) {
        const auto step =
            std::ranges::find(order.steps, place.position, &effect::Instance::position);
        if (chain != place.chain || step == order.steps.end()) return;
        const int index = step->effect->find(key);
        if (index < 0 || !needs_no_plan(step->effect->bindings[index], settings_.schedule)) return;
        write(*step, index, numbers);
        (feed < 0 ? effects_ : feeds_[feed])
            ->set_value(step - order.steps.begin(), index, step->values[index]);
        edited_ = done = true;
    });
    return done;
}

void Engine::set_value(StepPlace place, std::string_view key, std::span<const double> numbers) {
    const Step& step = step_at(wanted_steps(), place);
    const Chain& running = *chains_of(settings_)[place.chain];
    const bool runs =
        place.position < std::ssize(running) && running[place.position].effect == step.effect;
    if (runs && set_in_jobs(place, key, numbers) && !deferred_ && !building_) return;

    const std::shared_ptr<const effect::Effect> effect = library.load(step.effect);
    const int index = effect->find(key);
    const Binding binding = index < 0 ? Binding{} : effect->bindings[index];
    if (binding.kind == Binding::Kind::lut)
        bad_input("{}: {} names a file; set it as text", effect->name, key);
    set_text({&place, 1}, key, spelt(binding, numbers));
}

void Engine::follow_keys(double seconds) {
    std::vector<std::tuple<StepPlace, std::string, std::vector<double>>> changes;
    each_order(current_.value(), [&](Order& order, int, StepPlace::Chain chain) {
        for (const effect::Instance& step : order.steps) {
            if (step.position < 0) continue;
            const StepPlace place{chain, step.position};
            for (const auto& [key, list] : step_at(settings_, place).keys) {
                const int index = step.effect->find(key);
                if (index < 0 || !step.effect->bindings[index].settable())
                    bad_input("{} has keys for '{}', which is no parameter", step.effect->name,
                              key);
                const Binding& binding = step.effect->bindings[index];
                std::vector<double> numbers = value_at(list, seconds);
                if (!binding.choices.empty() ||
                    binding.type.scalar == effect::Type::Scalar::integer)
                    std::ranges::transform(numbers, numbers.begin(),
                                           [](double x) { return std::round(x); });
                if (!std::ranges::equal(numbers, step.values[index]))
                    changes.emplace_back(place, key, std::move(numbers));
            }
        }
    });
    for (const auto& [place, key, numbers] : changes) {
        // A value that needs a new plan waits for the build that is under way.
        if (!set_in_jobs(place, key, numbers) && !building_) set_value(place, key, numbers);
    }
}

void Engine::set_text(std::span<const StepPlace> places, std::string_view key,
                      const std::string& text) {
    Settings changed = wanted();
    for (const StepPlace place : places) {
        Step& step = step_at(changed, place);
        step.values[std::string(key)] = text;
        // Checked here, since the step may be disabled, or `configure` may have to wait.
        using Kind = effect::Library::Kind;
        library.resolve({{step.effect, {{std::string(key), text}}}},
                        place.chain == StepPlace::deformers ? Kind::deformers : Kind::effects);
    }
    if (phase_ == Phase::idle) return configure(changed);
    deferred_ = std::move(changed);
}

const Settings& Engine::settings() {
    if (!std::exchange(edited_, false)) return settings_;
    each_order(current_.value(), [&](Order& order, int, StepPlace::Chain chain) {
        for (effect::Instance& step : order.steps) {
            for (std::size_t index = 0; index < step.edited.size(); ++index) {
                if (!step.edited[index]) continue;
                step.edited[index] = false;
                const Binding& binding = step.effect->bindings[index];
                for (Settings* each : {&settings_, &current_->settings})
                    step_at(*each, {chain, step.position}).values[binding.name] =
                        spelt(binding, step.values[index]);
            }
        }
    });
    return settings_;
}

const Settings& Engine::wanted() {
    settings();
    return wanted_steps();
}

}  // namespace baton::runtime
