#include "demo/ui/chain_editor.hpp"

#include <algorithm>

#include "core/files.hpp"
#include "core/text.hpp"
#include "demo/scene/chains.hpp"
#include "demo/ui/keying.hpp"
#include "demo/ui/link_rows.hpp"
#include "demo/ui/widgets.hpp"

namespace baton::ui {

#if IMGUI_VERSION_NUM >= 18970
constexpr int allow_overlap = ImGuiTreeNodeFlags_AllowOverlap;
#else
constexpr int allow_overlap = ImGuiTreeNodeFlags_AllowItemOverlap;
#endif
namespace {

/// Nothing if it does not load; the pipeline shows why.
std::optional<EffectInfo> find_effect(const ChainEditor::Sources& sources,
                                      const std::string& reference) {
    try {
        return sources.describe(reference);
    } catch (const Error&) {
        return {};
    }
}

Rewiring::Describe describer(const ChainEditor::Sources& sources) {
    return [&](const std::string& reference) { return find_effect(sources, reference); };
}

/// True if the step's choice for another parameter leaves this one without effect.
bool is_ignored(const ParameterInfo& parameter, const Step& step, const EffectInfo& effect) {
    const auto chooser = std::ranges::find(effect.parameters, parameter.when, &ParameterInfo::name);
    if (chooser == effect.parameters.end()) return false;
    const auto text = step.values.find(parameter.when);
    return std::ranges::count(parameter.when_choices,
                              text != step.values.end()
                                  ? text->second
                                  : spell_value(*chooser, chooser->initial)) == 0;
}

void edit_values(Step& step, const EffectInfo& effect, std::optional<double> seconds) {
    const StepLinks links = links_of(step, effect);
    for (const ParameterInfo& parameter : effect.parameters) {
        if (links.layers.contains(parameter.name) || is_ignored(parameter, step, effect)) continue;
        ImGui::PushID(parameter.name.c_str());
        edit_keyed(step, parameter, seconds);
        ImGui::PopID();
    }
}

/// Returns true if it has moved or removed the step.
bool step_menu(Chain& chain, int index, Rewiring& rewiring) {
    if (ImGui::Button("...", {ImGui::GetFrameHeight() * 1.3F, 0})) ImGui::OpenPopup("step");
    tooltip("Move, reset or remove");
    if (!ImGui::BeginPopup("step")) return false;
    const Chain before = chain;
    for (const int upper : {index - 1, index}) {
        const bool has_room = upper >= 0 && upper + 1 < std::ssize(chain);
        const std::string reason = has_room ? rewiring.reason_against_swap(upper) : "";
        if (ImGui::MenuItem(upper < index ? "Move up" : "Move down", nullptr, false,
                            has_room && reason.empty()))
            std::swap(chain[upper], chain[upper + 1]);
        tooltip(reason);
    }
    if (ImGui::MenuItem("Reset")) rewiring.reset(index);
    if (ImGui::MenuItem("Remove")) rewiring.remove(index);
    ImGui::EndPopup();
    return chain != before;
}

/// What a closed step says of its links, after its name.
std::string summary_of(const Step& step, const EffectInfo& effect) {
    const StepLinks links = links_of(step, effect);
    std::vector<std::string> parts;
    if (!links.as.empty() && links.as != effect.name) parts.push_back("as " + links.as);
    if (!links.from.empty()) parts.push_back("from " + links.from);
    if (!links.mask.empty()) parts.emplace_back("masked");
    return join(parts, ", ");
}

/// In the header that was drawn last, between its name and its menu.
void draw_summary(const std::string& name, const std::string& summary) {
    const ImVec2 low = ImGui::GetItemRectMin();
    const ImVec2 high = ImGui::GetItemRectMax();
    const float left = low.x + ImGui::GetTreeNodeToLabelSpacing() +
                       ImGui::CalcTextSize(name.c_str()).x + 1.2F * ImGui::GetFontSize();
    const float room = high.x - 1.6F * ImGui::GetFrameHeight() - left;
    if (room < 2 * ImGui::GetFontSize()) return;
    ImGui::GetWindowDrawList()->AddText({left, low.y + ImGui::GetStyle().FramePadding.y}, quiet,
                                        shortened(summary, room).c_str());
}

bool matches(const std::string& name, const std::string& search) {
    return std::ranges::all_of(words(search), [&](std::string_view word) {
        return lower_case(name).find(lower_case(word)) != std::string::npos;
    });
}

}  // namespace

void ChainEditor::browser(Chain& chain, const Sources& sources) {
    const float em = ImGui::GetFontSize();
    if (ImGui::IsWindowAppearing()) ImGui::SetKeyboardFocusHere();
    ImGui::SetNextItemWidth(18 * em);
    const bool entered = text_input("##search", "Search", search_);
    ImGui::BeginChild("names", {18 * em, 20 * em});
    bool added = false;
    for (const std::string& reference : addable_) {
        const std::string name =
            is_path(reference) ? Path(reference).filename().string() : reference;
        if (!matches(name, search_)) continue;
        if (ImGui::Selectable(fmt::format("{}##{}", name, reference).c_str()) ||
            (entered && !added)) {
            Rewiring(chain, describer(sources))
                .bind_missing_layers(scene::add_step(chain, {reference}), sources.layers);
            added = true;
        }
        if (const auto effect =
                ImGui::IsItemHovered() ? find_effect(sources, reference) : std::nullopt)
            tooltip(effect->description);
    }
    ImGui::EndChild();
    if (sources.add_folder && ImGui::Button("Add a folder...", {18 * em, 0})) {
        added = true;
        sources.add_folder();
    }
    if (added) ImGui::CloseCurrentPopup();
}

void ChainEditor::draw(Chain& chain, bool deformers, const Sources& sources) {
    ImGui::PushID(deformers ? 1 : 0);
    // Open built-ins would push the user's own effect out of view.
    const auto is_own = [](const Step& step) { return is_path(step.effect); };
    const bool has_own = std::ranges::any_of(chain, is_own);
    std::map<std::string, int> uses;
    Rewiring rewiring(chain, describer(sources));
    for (int i = 0; i < std::ssize(chain); ++i) {
        Step& step = chain[i];
        std::optional<EffectInfo> found = find_effect(sources, step.effect);
        const bool loaded = found.has_value();
        if (found) {
            drop_stale_values(step, *found);
            last_good_.insert_or_assign(step.effect, std::move(*found));
        }
        const auto known = last_good_.find(step.effect);
        const EffectInfo* effect = known != last_good_.end() ? &known->second : nullptr;
        ImGui::PushID(fmt::format("{} {}", step.effect, uses[step.effect]++).c_str());
        ImGui::Checkbox("##on", &step.enabled);
        ImGui::SameLine();
        const bool is_curve = effect != nullptr && effect->role == EffectInfo::Role::tone_curve;
        const bool starts_open = is_own(step) || (!has_own && ((!deformers && i == 0) || is_curve));
        const bool open = ImGui::CollapsingHeader(
            Path(step.effect).stem().c_str(),
            allow_overlap | (starts_open ? ImGuiTreeNodeFlags_DefaultOpen : 0));
        if (loaded) draw_summary(Path(step.effect).stem(), summary_of(step, *effect));
        tooltip(loaded ? effect->description : "This file has an error.");
        ImGui::SameLine(ImGui::GetCursorPosX() + ImGui::GetContentRegionAvail().x -
                        ImGui::GetFrameHeight() * 1.3F);
        bool moved = step_menu(chain, i, rewiring);
        if (open && effect != nullptr && !moved) {
            edit_values(step, *effect, sources.seconds);
            moved = !deformers &&
                    LinkRows(chain, rewiring, sources.layers).draw(i, *effect, sources.seconds);
        }
        ImGui::PopID();
        if (moved) break;
    }
    if (ImGui::Button(deformers ? "Add a deformer" : "Add an effect", {-1, 0})) {
        addable_ = sources.addable(deformers);
        search_.clear();
        ImGui::OpenPopup("add");
    }
    if (ImGui::BeginPopup("add")) {
        browser(chain, sources);
        ImGui::EndPopup();
    }
    ImGui::PopID();
}

}  // namespace baton::ui
