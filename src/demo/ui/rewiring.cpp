#include "demo/ui/rewiring.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/files.hpp"

namespace baton::ui {
namespace {

/// True if the link means the result that has this name, or one of that step's layers.
bool refers_to(std::string_view link, std::string_view name) {
    return !name.empty() && link.substr(0, link.find('.')) == name;
}

}  // namespace

std::string Rewiring::reason_against_swap(int step) const {
    const std::string name = links(step).as;
    const StepLinks next = links(step + 1);
    const bool reads = refers_to(next.from, name) || refers_to(next.mask, name) ||
                       std::ranges::any_of(next.layers, [&](const auto& layer) {
                           return refers_to(layer.second, name);
                       });
    return reads ? fmt::format("{} reads '{}', so it must come after that step.",
                               Path(chain_[step + 1].effect).stem().string(), name)
                 : "";
}

std::string Rewiring::name_of(int step) {
    if (step < 0) return std::string(frame_name);
    if (!links(step).as.empty()) return links(step).as;
    std::string stem = Path(chain_[step].effect).stem();
    std::erase_if(stem, [](char c) { return c != '_' && ((c | 32) < 'a' || (c | 32) > 'z'); });
    // The name must not hide a layer from outside that a step reads.
    std::set<std::string> taken{std::string(frame_name), "", "true", "false"};
    for (int other = 0; other < std::ssize(chain_); ++other) {
        const StepLinks its = links(other);
        taken.insert({its.as, its.from, its.mask});
        for (const auto& layer : its.layers) taken.insert(layer.second);
    }
    std::string name = stem;
    for (int number = 2; taken.contains(name); ++number) name = fmt::format("{}_{}", stem, number);
    set(step, "as", name);
    return name;
}

std::string Rewiring::input_of(int step) {
    return links(step).from.empty() ? name_of(step - 1) : links(step).from;
}

void Rewiring::set(int step, std::string_view key, const std::string& text) {
    const EffectInfo effect = effect_of(step);
    auto& values = chain_[step].values;
    // A step can spell its key in both ways.
    while (values.erase(step_key(chain_[step], effect, key)) > 0) continue;
    if (!text.empty()) values[step_key(chain_[step], effect, key)] = text;
}

void Rewiring::set_mask(int step, const std::string& name) {
    set(step, "mask", name);
    if (step > 0 && links(step).from.empty() && !name.empty() && name == links(step - 1).as)
        set(step, "from", input_of(step - 1));
}

void Rewiring::add_mask(int step, Step matte) {
    const std::string from = links(step).from;
    chain_.insert(chain_.begin() + step, std::move(matte));
    set(step, "from", from);
    set_mask(step + 1, name_of(step));
}

void Rewiring::bind_missing_layers(int step, const std::set<std::string>& outside) {
    const EffectInfo effect = effect_of(step);
    for (const EffectInfo::Layer& layer : effect.layers) {
        if (!layer.optional && !is_surface_layer(layer.name) && layer.name != "blue_noise" &&
            !outside.contains(layer.name) && std::ranges::count(effect.layer_keys, layer.name) > 0)
            chain_[step].values.try_emplace(layer.name, frame_name);
    }
}

void Rewiring::reset(int step) {
    const StepLinks kept = links(step);
    chain_[step] = {chain_[step].effect, kept.layers, chain_[step].enabled};
    set(step, "as", kept.as);
    set(step, "from", kept.from);
}

void Rewiring::remove(int step) {
    const StepLinks gone = links(step);
    for (int later = step + 1; later < std::ssize(chain_); ++later) {
        const StepLinks its = links(later);
        const bool follows =
            later == step + 1 && (its.from.empty() || refers_to(its.from, gone.as));
        if (follows || refers_to(its.from, gone.as))
            set(later, "from", follows ? gone.from : input_of(step));
        if (refers_to(its.mask, gone.as)) set(later, "mask", "");
        for (const auto& [key, name] : its.layers) {
            if (refers_to(name, gone.as)) chain_[later].values[key] = input_of(step);
        }
    }
    chain_.erase(chain_.begin() + step);
}

/// Such a key may be a define.
static bool is_capitals(const std::string& key) {
    return std::ranges::none_of(key, [](char c) { return c >= 'a' && c <= 'z'; });
}

void drop_stale_values(Step& step, const EffectInfo& effect) {
    std::erase_if(step.values, [&](const auto& entry) {
        return std::ranges::count(effect.parameters, entry.first, &ParameterInfo::name) == 0 &&
               std::ranges::count(effect.attributes, entry.first) == 0 &&
               std::ranges::count(effect.layer_keys, entry.first) == 0 &&
               !is_capitals(entry.first) && !is_step_key(entry.first);
    });
    std::erase_if(step.keys, [&](const auto& entry) {
        return std::ranges::count(effect.parameters, entry.first, &ParameterInfo::name) == 0 &&
               !is_step_key(entry.first);
    });
}

}  // namespace baton::ui
