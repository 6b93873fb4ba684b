#include "demo/ui/link_rows.hpp"

#include <algorithm>

#include "core/files.hpp"
#include "demo/scene/chains.hpp"
#include "demo/ui/keying.hpp"
#include "demo/ui/widgets.hpp"

namespace baton::ui {
namespace {

bool begin_menu(const std::string& key, const std::string& help, const std::string& now,
                const char* unlinked) {
    label(key, help);
    return begin_menu_box(("##link " + key).c_str(), now.empty() ? unlinked : now,
                          ImGuiComboFlags_HeightLarge);
}

}  // namespace

std::optional<std::string> LinkRows::pick(int step, const std::string& now, const char* unlinked) {
    std::optional<std::string> chosen;
    if (unlinked != nullptr && ImGui::Selectable(unlinked, now.empty())) chosen = "";
    if (ImGui::Selectable(std::string(frame_name).c_str(), now == frame_name)) chosen = frame_name;
    for (int earlier = 0; earlier < step; ++earlier) {
        const std::string name = rewiring_.links(earlier).as;
        const std::string effect = Path(chain_[earlier].effect).stem();
        const std::string text =
            name.empty() || name == effect ? effect : fmt::format("{} ({})", name, effect);
        if (ImGui::Selectable(fmt::format("{}. {}", earlier + 1, text).c_str(),
                              !name.empty() && now == name))
            chosen = rewiring_.name_of(earlier);
    }
    for (const std::string& layer : outside_) {
        if (ImGui::Selectable(("layer " + layer).c_str(), now == layer)) chosen = layer;
    }
    return chosen;
}

void LinkRows::strength(int step, const EffectInfo& effect, std::optional<double> seconds) {
    ImGui::PushID("step.mix");
    edit_keyed(chain_[step],
               {.name = step_key(chain_[step], effect, "mix"),
                .tooltip = "The step's strength. At 0 its work is skipped.",
                .initial = {1},
                .min = 0,
                .max = 1},
               seconds);
    ImGui::PopID();
}

bool LinkRows::mask(int step) {
    const std::string now = rewiring_.links(step).mask;
    if (!begin_menu("mask", "The step works only where this is white.", now, "none")) return false;
    if (const auto name = pick(step, now, "none")) rewiring_.set_mask(step, *name);
    ImGui::Separator();
    const bool adds = ImGui::Selectable("Add a mask");
    if (adds) rewiring_.add_mask(step, scene::default_chain("mask").at(0));
    ImGui::EndCombo();
    return adds;
}

bool LinkRows::draw(int step, const EffectInfo& effect, std::optional<double> seconds) {
    const StepLinks links = rewiring_.links(step);
    for (const std::string& key : effect.layer_keys) {
        const auto layer = std::ranges::find(effect.layers, key, &EffectInfo::Layer::name);
        const std::string now = links.layers.contains(key) ? links.layers.at(key) : "";
        const bool is_usual = layer == effect.layers.end() || is_surface_layer(key) ||
                              key == "blue_noise" ||
                              std::ranges::count(effect.parameters, key, &ParameterInfo::name) > 0;
        if (now.empty() && is_usual) continue;
        const bool may_unlink = is_usual || layer->optional || outside_.contains(key);
        if (!begin_menu(key, "The picture that the effect reads as this layer.", now,
                        "its default"))
            continue;
        if (const auto name = pick(step, now, may_unlink ? "its default" : nullptr)) {
            chain_[step].values[key] = *name;
            if (name->empty()) chain_[step].values.erase(key);
        }
        ImGui::EndCombo();
    }
    const char* usual = step == 0 ? "the frame" : "the step before";
    if (begin_menu("from", "The step's input.", links.from, usual)) {
        if (const auto name = pick(step, links.from, usual)) rewiring_.set(step, "from", *name);
        ImGui::EndCombo();
    }
    if (effect.resizes && !links.mixes) {
        label("mix");
        wrapped("A step that can change the size has none.", quiet);
        return false;
    }
    strength(step, effect, seconds);
    return mask(step);
}

}  // namespace baton::ui
