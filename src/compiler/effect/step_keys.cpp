#include "compiler/effect/step_keys.hpp"

#include <algorithm>

#include "core/limits.hpp"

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

std::string_view without_step_prefix(std::string_view key) {
    constexpr std::string_view prefix = "step.";
    return key.starts_with(prefix) ? key.substr(prefix.size()) : key;
}

const StepKey* find_step_key(std::string_view key, const Effect& effect) {
    for (const StepKey& each : step_keys) {
        if (each.name == without_step_prefix(key) && each.suits(effect)) return &each;
    }
    return nullptr;
}

}  // namespace baton::effect

bool baton::is_step_key(std::string_view key) {
    return std::ranges::count(effect::step_keys, effect::without_step_prefix(key),
                              &effect::StepKey::name) > 0;
}
