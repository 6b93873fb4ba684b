// Edits of a chain that keep its links whole. It knows nothing of ImGui.
#pragma once

#include <functional>

#include "baton/links.hpp"

namespace baton::ui {

/// Drops the values and keyframes of parameters that the effect's file no longer has, which would
/// block every reload.
void drop_stale_values(Step& step, const EffectInfo& effect);

class Rewiring {
public:
    /// `describe` gives nothing for an effect that does not load. The chain must outlive this.
    using Describe = std::function<std::optional<EffectInfo>(const std::string&)>;
    Rewiring(Chain& chain, Describe describe) : chain_(chain), describe_(std::move(describe)) {}

    [[nodiscard]] StepLinks links(int step) const {
        return links_of(chain_[step], effect_of(step));
    }
    /// Why the step cannot change places with the one after it; empty if it can.
    [[nodiscard]] std::string reason_against_swap(int step) const;

    /// The name of the step's result. It gets one if it has none. Step -1 is the frame.
    std::string name_of(int step);
    /// Sets one of the step's own keys. An empty text removes it.
    void set(int step, std::string_view key, const std::string& text);
    /// A step that would get its own mask as its input gets the mask's input instead.
    void set_mask(int step, const std::string& name);
    /// Puts `matte` before the step, on the step's own input, as its mask.
    void add_mask(int step, Step matte);
    /// Binds the frame to each layer that the step needs, and that `outside` does not name.
    void bind_missing_layers(int step, const std::set<std::string>& outside);
    /// All but its name, its input and its layers go back to their defaults.
    void reset(int step);
    /// Whatever read the step reads its input instead, and whatever it masked is not masked.
    void remove(int step);

private:
    [[nodiscard]] EffectInfo effect_of(int step) const {
        return describe_(chain_[step].effect).value_or(EffectInfo{});
    }
    std::string input_of(int step);

    Chain& chain_;
    Describe describe_;
};

}  // namespace baton::ui
