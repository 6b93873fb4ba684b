#include "compiler/effect/step_keys.hpp"

#include "core/limits.hpp"

#include <algorithm>

namespace baton::effect {
namespace {

int whole_value(const std::string& text, double most) {
    const Binding count{.type = {.scalar = Type::Scalar::integer}, .min = 1, .max = most};
    return static_cast<int>(parse_value(count, text)[0]);
}

constexpr std::array step_keys{
    StepKey{"iterations", [](const Effect&) { return true; },
            [](Instance& step, const std::string& text) {
                step.iterations = whole_value(text, limits::iterations);
            }},
    StepKey{"points", [](const Effect& effect) { return effect.points_on_gpu > 0; },
            [](Instance& step, const std::string& text) {
                step.points = whole_value(text, limits::mesh_points);
            }},
};

}  // namespace

const StepKey* find_step_key(std::string_view key, const Effect& effect) {
    if (key.starts_with(step_prefix)) key.remove_prefix(step_prefix.size());
    for (const StepKey& each : step_keys) {
        if (each.name == key && each.suits(effect)) return &each;
    }
    return nullptr;
}

}  // namespace baton::effect

bool baton::is_step_key(std::string_view key) {
    if (key.starts_with(effect::step_prefix)) key.remove_prefix(effect::step_prefix.size());
    return std::ranges::count(effect::step_keys, key, &effect::StepKey::name) > 0;
}
