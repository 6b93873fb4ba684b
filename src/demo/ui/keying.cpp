#include "demo/ui/keying.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "baton/error.hpp"
#include "demo/ui/widgets.hpp"

namespace baton::ui {
namespace {

auto key_at(std::vector<Key>& keys, double seconds) {
    return std::ranges::find_if(
        keys, [&](const Key& key) { return std::abs(key.time - seconds) < 0.004; });
}

void draw_diamond(ImVec2 middle, float radius, ImU32 colour, bool filled) {
    ImDrawList& list = *ImGui::GetWindowDrawList();
    filled ? list.AddNgonFilled(middle, radius, colour, 4)
           : list.AddNgon(middle, radius, colour, 4);
}

enum class Wish { nothing, set, remove, clear };

/// It is lit if there are keys, and filled if one is at this time.
Wish diamond(Keys& keys, const std::string& name, double seconds) {
    const auto list = keys.find(name);
    const bool keyed = list != keys.end();
    const bool here = keyed && key_at(list->second, seconds) != list->second.end();
    const float side = ImGui::GetFrameHeight();
    const ImVec2 corner = ImGui::GetCursorScreenPos();
    const bool pressed = ImGui::InvisibleButton("##key", {0.7F * side, side});
    const bool cleared = ImGui::IsItemClicked(ImGuiMouseButton_Right);
    draw_diamond({corner.x + 0.35F * side, corner.y + side / 2}, 0.24F * side,
                 keyed || ImGui::IsItemHovered() ? accent : quiet, here);
    tooltip("Sets or removes a key at this time. The right button removes them all.");
    return cleared ? Wish::clear : !pressed ? Wish::nothing : here ? Wish::remove : Wish::set;
}

void grant(Wish wish, Keys& keys, const std::string& name, double seconds,
           std::vector<double> value) {
    if (wish == Wish::nothing) return;
    std::vector<Key>& list = keys[name];
    if (wish == Wish::set) set_key(list, seconds, std::move(value));
    if (const auto key = key_at(list, seconds); wish == Wish::remove && key != list.end())
        list.erase(key);
    if (wish == Wish::clear || list.empty()) keys.erase(name);
}

}  // namespace

void set_key(std::vector<Key>& keys, double seconds, std::vector<double> value) {
    for (Key& key : keys) key.value.resize(value.size(), key.value[0]);
    auto key = key_at(keys, seconds);
    if (key == keys.end())
        key = keys.insert(std::ranges::upper_bound(keys, seconds, {}, &Key::time),
                          {seconds, {}, Key::Ease::smooth});
    key->value = std::move(value);
}

void edit_keyed(Step& step, const ParameterInfo& parameter, std::optional<double> time) {
    const double seconds = time.value_or(0);
    const std::string& name = parameter.name;
    const bool is_number = parameter.kind == ParameterInfo::Kind::number;
    const bool keyed = is_number && step.keys.contains(name);
    std::string text = step.values.contains(name) ? step.values[name] : "";
    if (keyed) {
        std::vector<double> now = value_at(step.keys[name], seconds);
        now.resize(parameter.initial.size(), now[0]);
        for (double& number : now) number = parameter.integer ? std::round(number) : number;
        text = spell_value(parameter, now);
    }
    label(name, parameter.tooltip);
    Wish wish = Wish::nothing;
    if (is_number && time) {
        wish = diamond(step.keys, name, seconds);
        ImGui::SameLine(0, 2);
        ImGui::SetNextItemWidth(-1);
    }
    if (edit_value(parameter, text)) {
        if (keyed) wish = time ? Wish::set : Wish::clear;
        step.values[name] = text;
        if (text.empty()) step.values.erase(name);
    }
    if (parameter.kind != ParameterInfo::Kind::ramp) tooltip(parameter.tooltip);
    if (wish == Wish::nothing) return;
    try {
        grant(wish, step.keys, name, seconds,
              text.empty() ? parameter.initial : parse_value(parameter, text));
    } catch (const Error&) {
        // The pipeline shows what is wrong with the value.
        return;
    }
}

void edit_camera_keys(Preset& preset, double seconds) {
    ImGui::PushID("camera");
    label("camera", "Pause, move the camera, and set a key.");
    const Wish wish =
        diamond(preset.camera_keys,
                preset.camera_keys.empty() ? "" : preset.camera_keys.begin()->first, seconds);
    ImGui::PopID();
    if (wish == Wish::set) {
        // Keys take the place of the steady orbit, and start from where that has brought it.
        preset.camera->yaw += std::exchange(preset.camera->orbit, 0) * seconds;
    }
    for (const auto& [name, member] : members_of(*preset.camera)) {
        if (name != "orbit" || wish != Wish::set)
            grant(wish, preset.camera_keys, name, seconds, {member.begin(), member.end()});
    }
}

void mark_keys(const Preset& preset, double length) {
    const ImVec2 low = ImGui::GetItemRectMin();
    const ImVec2 high = ImGui::GetItemRectMax();
    const auto mark = [&](const Keys& keys) {
        for (const auto& [name, list] : keys) {
            for (const Key& key : list) {
                const auto fraction = static_cast<float>(std::clamp(key.time / length, 0.0, 1.0));
                draw_diamond({std::lerp(low.x, high.x, fraction), high.y},
                             0.2F * ImGui::GetFontSize(), accent, true);
            }
        }
    };
    mark(preset.camera_keys);
    for (const auto* chain : {&preset.effects, &preset.deformers}) {
        for (std::size_t i = 0; *chain && i < (*chain)->size(); ++i) mark((**chain)[i].keys);
    }
}

}  // namespace baton::ui
