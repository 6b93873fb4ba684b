// Addresses of steps, such as "bloom" and "blur#2".
#pragma once

#include <array>
#include <string_view>

#include "baton/settings.hpp"

namespace baton::runtime {

struct StepPlace {
    enum Chain : std::uint8_t { effects, deformers, generator };
    Chain chain = effects;
    int position = 0;
};

/// By `StepPlace::Chain`. The settings may be const.
template <class AnySettings>
auto chains_of(AnySettings& settings) {
    return std::array{&settings.effects, &settings.deformers, &settings.generator.chain};
}
template <class AnySettings>
auto& step_at(AnySettings& settings, StepPlace place) {
    return (*chains_of(settings)[place.chain])[place.position];
}

/// Throws unless it names one step. It allocates nothing otherwise.
StepPlace find_step(const Settings& settings, std::string_view address);
/// The steps that use the effect or a file of that name, or else the one step with that address.
std::vector<StepPlace> steps_using(const Settings& settings, std::string_view effect);
/// Every step, with its shortest address.
std::vector<std::pair<StepPlace, std::string>> addresses_of(const Settings& settings);

}  // namespace baton::runtime
