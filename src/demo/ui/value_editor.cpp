// An editor for any parameter, built from its reflection.
#include <algorithm>
#include <climits>
#include <cmath>

#include "core/format.hpp"
#include "core/limits.hpp"
#include "demo/ui/widgets.hpp"

namespace baton::ui {
namespace {

using Kind = ParameterInfo::Kind;
using Numbers = std::vector<double>;

/// Values are linear, and the picker shows sRGB.
bool edit_colour(double* numbers, int components) {
    std::array<float, 4> shown{};
    for (int c = 0; c < components; ++c)
        shown[c] = static_cast<float>(c < 3 ? srgb_encode(numbers[c]) : numbers[c]);
    const int flags = ImGuiColorEditFlags_Float | ImGuiColorEditFlags_HDR |
                      (components == 3 ? ImGuiColorEditFlags_NoAlpha : 0);
    if (!ImGui::ColorEdit4("##colour", shown.data(), flags)) return false;
    for (int c = 0; c < components; ++c) numbers[c] = c < 3 ? srgb_decode(shown[c]) : shown[c];
    return true;
}

bool edit_labelled(const std::map<int, std::string>& labels, double& number) {
    const double before = number;
    const auto current = labels.find(static_cast<int>(number));
    if (!begin_menu_box("##label", current == labels.end() ? "" : current->second)) return false;
    for (const auto& [value, text] : labels) {
        if (ImGui::Selectable(fmt::format("{}##{}", text, value).c_str(), value == number))
            number = value;
    }
    ImGui::EndCombo();
    return number != before;
}

bool edit_row(const ParameterInfo& parameter, double* numbers, int count) {
    const bool whole = parameter.integer;
    if (count >= 3 && !whole && (parameter.ui == "color" || parameter.kind == Kind::ramp))
        return edit_colour(numbers, count);
    if (count == 4 && parameter.ui == "display_color") {
        std::array<float, 4> shown{};
        std::copy_n(numbers, 4, shown.begin());
        const bool changed = ImGui::ColorEdit4("##colour", shown.data(), ImGuiColorEditFlags_Float);
        if (changed) std::ranges::copy(shown, numbers);
        return changed;
    }
    if (!parameter.labels.empty()) return edit_labelled(parameter.labels, numbers[0]);
    if (whole && count == 1 && parameter.min == 0 && parameter.max == 1) {
        bool on = numbers[0] != 0;
        const bool changed = ImGui::Checkbox("##on", &on);
        numbers[0] = on ? 1 : 0;
        return changed;
    }
    const double low = parameter.min.value_or(whole ? INT_MIN : -1e30);
    const double high = parameter.max.value_or(whole ? INT_MAX : 1e30);
    const char* format = whole ? "%.0f" : "%.3f";
    const bool changed =
        parameter.min && parameter.max
            ? ImGui::SliderScalarN("##value", ImGuiDataType_Double, numbers, count, &low, &high,
                                   format, parameter.ui == "log" ? ImGuiSliderFlags_Logarithmic : 0)
            : ImGui::DragScalarN("##value", ImGuiDataType_Double, numbers, count,
                                 whole ? 0.1F : 0.01F, &low, &high, format);
    // A typed value may go past a float's slider, but not past what the type holds.
    for (int c = 0; changed && c < count; ++c)
        numbers[c] = whole ? std::clamp(std::round(numbers[c]), low, high)
                           : std::clamp(numbers[c], -1e30, 1e30);
    return changed;
}

/// A matrix, or a long vector, takes several rows.
bool edit_numbers(const ParameterInfo& parameter, double* numbers) {
    const int count = parameter.components;
    const int each = parameter.rows > 0 ? parameter.rows : std::min(count, 4);
    const float left = ImGui::GetCursorPosX();
    bool changed = false;
    for (int first = 0; first < count; first += each) {
        ImGui::PushID(first);
        ImGui::SetCursorPosX(left);
        ImGui::SetNextItemWidth(-1);
        changed |= edit_row(parameter, numbers + first, each);
        ImGui::PopID();
    }
    return changed;
}

ImU32 key_colour(const double* values, int components) {
    const auto channel = [&](int c) {
        return static_cast<float>(srgb_encode(values[components < 3 ? 0 : c]));
    };
    return ImGui::ColorConvertFloat4ToU32({channel(0), channel(1), channel(2), 1});
}

/// A strip with a handle for each key. The selected key's value is edited below it.
bool edit_ramp(const ParameterInfo& parameter, Numbers& keys) {
    const int stride = parameter.components + 1;
    const int count = static_cast<int>(keys.size()) / stride;
    const auto key = [&](int index) {
        return keys.data() + static_cast<std::ptrdiff_t>(std::clamp(index, 0, count - 1)) * stride;
    };
    int& selected = *ImGui::GetStateStorage()->GetIntRef(ImGui::GetID("selected"));
    selected = std::min(selected, count - 1);
    const ImVec2 at = ImGui::GetCursorScreenPos();
    const ImVec2 size{std::max(ImGui::GetContentRegionAvail().x, 8.0F), ImGui::GetFrameHeight()};
    const auto x_of = [&](int index) {
        return at.x + size.x * static_cast<float>(index < 0 ? 0 : index >= count ? 1 : *key(index));
    };
    ImGui::InvisibleButton("##strip", size);
    tooltip("Drag a key. Click between keys to add one; right-click to remove the selected one.");
    ImDrawList& list = *ImGui::GetWindowDrawList();
    for (int i = -1; i < count; ++i) {
        const ImU32 left = key_colour(key(i) + 1, stride - 1);
        const ImU32 right = key_colour(key(i + 1) + 1, stride - 1);
        list.AddRectFilledMultiColor({x_of(i), at.y}, {x_of(i + 1), at.y + size.y}, left, right,
                                     right, left);
    }
    for (int i = 0; i < count; ++i) {
        list.AddCircleFilled({x_of(i), at.y + size.y / 2}, size.y / 4, IM_COL32_BLACK);
        list.AddCircleFilled({x_of(i), at.y + size.y / 2}, size.y / 6,
                             i == selected ? accent : IM_COL32_WHITE);
    }

    const float mouse = ImGui::GetIO().MousePos.x;
    const double position = std::clamp((mouse - at.x) / size.x, 0.0F, 1.0F);
    if (ImGui::IsItemClicked(ImGuiMouseButton_Right) && count > 1) {
        keys.erase(keys.begin() + (key(selected) - keys.data()),
                   keys.begin() + (key(selected) + stride - keys.data()));
        return true;
    }
    if (ImGui::IsItemActivated()) {
        for (selected = 0; selected < count && x_of(selected) < mouse - size.y / 3;) ++selected;
        if ((selected == count || x_of(selected) > mouse + size.y / 3) &&
            static_cast<std::size_t>(count) < limits::ramp_keys) {
            const double* low = key(selected - 1);
            const double* high = key(selected);
            Numbers added{position};
            for (int c = 1; c < stride; ++c)
                added.push_back(std::lerp(low[c], high[c],
                                          *high > *low ? (position - *low) / (*high - *low) : 0));
            keys.insert(keys.begin() + static_cast<std::ptrdiff_t>(selected) * stride,
                        added.begin(), added.end());
            return true;
        }
    }
    const bool dragged = ImGui::IsItemActive() && ImGui::IsMouseDragging(ImGuiMouseButton_Left);
    if (dragged)
        *key(selected) = std::clamp(position, selected > 0 ? *key(selected - 1) : 0,
                                    selected + 1 < count ? *key(selected + 1) : 1);
    label(fmt::format("  at {:.2f}", *key(selected)));
    return edit_numbers(parameter, key(selected) + 1) || dragged;
}

bool edit_choice(const ParameterInfo& parameter, double& index) {
    const double before = index;
    if (!begin_menu_box("##choice", parameter.choices[static_cast<std::size_t>(index)]))
        return false;
    for (int i = 0; i < std::ssize(parameter.choices); ++i) {
        if (ImGui::Selectable(parameter.choices[i].c_str(), i == index)) index = i;
    }
    ImGui::EndCombo();
    return index != before;
}

}  // namespace

bool edit_value(const ParameterInfo& parameter, std::string& text) {
    if (parameter.kind == Kind::lut) return text_input("##file", "a LUT file, then Enter", text);
    if (parameter.kind == Kind::buffer)
        return text_input("##list", "numbers or a file, then Enter", text);
    Numbers numbers;
    try {
        numbers = text.empty() ? parameter.initial : parse_value(parameter, text);
    } catch (const Error&) {
        // The file was reloaded with another type or range. The pipeline reports that; this fixes
        // it.
        text.clear();
        return ImGui::Button("reset");
    }
    const bool changed = parameter.kind == Kind::ramp ? edit_ramp(parameter, numbers)
                         : parameter.choices.empty()  ? edit_numbers(parameter, numbers.data())
                                                      : edit_choice(parameter, numbers[0]);
    if (changed) text = spell_value(parameter, numbers);
    return changed;
}

}  // namespace baton::ui
