#include "compiler/effect/step_keys.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"

namespace baton::effect {
namespace {

int whole_value(const std::string& text, double most) {
    const Binding count{.type = {.scalar = Type::Scalar::integer}, .min = 1, .max = most};
    return static_cast<int>(parse_value(count, text)[0]);
}

bool on_pixels(const Effect& effect) {
    return !effect.is_deformer;
}

void check_new_name(Instance&, const std::string& text) {
    if (text == frame_name) bad_input("'frame' already names the frame as it came in");
    if (!text.empty() && (!is_image_name(text) || text.find_first_of("./:=, ") != text.npos))
        bad_input("'{}' cannot name a result; use a word such as 'soft'", text);
}

constexpr std::array step_keys{
    StepKey{"as", on_pixels, check_new_name},
    StepKey{"from", on_pixels, [](Instance&, const std::string&) {}},
    StepKey{"mask", on_pixels, [](Instance&, const std::string&) {}},
    StepKey{
        "mix", on_pixels,
        [](Instance&, const std::string& text) { checked_mix(parse_value(Binding{}, text)[0]); }},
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

std::vector<std::string> step_keys_for(const Effect& effect) {
    std::vector<std::string> names;
    for (const StepKey& each : step_keys) {
        if (each.suits(effect)) names.emplace_back(each.name);
    }
    return names;
}

bool takes_link(const Binding& binding) {
    return binding.kind == Binding::Kind::layer && !binding.writable;
}

bool is_image_name(std::string_view text) {
    text = trim(text);
    return !text.empty() && std::string_view("0123456789+-.{(").find(text[0]) == text.npos &&
           !is_one_of(text.substr(0, text.find(',')), "true false");
}

double checked_mix(double mix) {
    if (!(mix >= 0 && mix <= 1)) bad_input("{} is outside 0 to 1", mix);
    return mix;
}

}  // namespace baton::effect

namespace baton {

bool is_step_key(std::string_view key) {
    return std::ranges::count(effect::step_keys, effect::without_step_prefix(key),
                              &effect::StepKey::name) > 0;
}

std::string step_key(const Step& step, const EffectInfo& effect, std::string_view key) {
    const std::string prefixed = "step." + std::string(key);
    const bool is_taken = std::ranges::count(effect.parameters, key, &ParameterInfo::name) > 0 ||
                          std::ranges::count(effect.layer_keys, key) > 0;
    return is_taken || step.values.contains(prefixed) || step.keys.contains(prefixed)
               ? prefixed
               : std::string(key);
}

StepLinks links_of(const Step& step, const EffectInfo& effect) {
    if (effect.deformer) return {};
    const auto text_of = [&](const std::string& key) {
        return step.values.contains(key) ? std::string(trim(step.values.at(key))) : "";
    };
    const auto own = [&](std::string_view key) { return text_of(step_key(step, effect, key)); };
    StepLinks links{own("as"), own("from"), own("mask")};
    links.mixes = !links.mask.empty() || !own("mix").empty() ||
                  step.keys.contains(step_key(step, effect, "mix"));
    for (const std::string& key : effect.layer_keys) {
        const std::string text = text_of(key);
        const bool takes_constant =
            std::ranges::count(effect.parameters, key, &ParameterInfo::name) > 0;
        if (takes_constant ? effect::is_image_name(text) : !text.empty()) links.layers[key] = text;
    }
    return links;
}

std::optional<int> named_step(const std::vector<StepLinks>& chain, int reader,
                              std::string_view name) {
    const std::string_view result = name.substr(0, name.find('.'));
    for (int position = 0; position < reader && !result.empty(); ++position) {
        if (chain.at(position).as == result) return position;
    }
    return std::nullopt;
}

}  // namespace baton
