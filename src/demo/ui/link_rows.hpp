// The rows that every step of pixels has in the panel: its strength, its input and its mask.
#pragma once

#include "demo/ui/rewiring.hpp"

namespace baton::ui {

class LinkRows {
public:
    /// `outside` has the names of the layers that the chain is given. All must outlive this.
    LinkRows(Chain& chain, Rewiring& rewiring, const std::set<std::string>& outside)
        : chain_(chain), rewiring_(rewiring), outside_(outside) {}

    /// Returns true if it has added a step to the chain.
    bool draw(int step, const EffectInfo& effect, std::optional<double> seconds);

private:
    /// The items of an open menu of images, after one for no link. Gives the name that is chosen.
    std::optional<std::string> pick(int step, const std::string& now, const char* unlinked);
    void strength(int step, const EffectInfo& effect, std::optional<double> seconds);
    bool mask(int step);

    Chain& chain_;
    Rewiring& rewiring_;
    const std::set<std::string>& outside_;
};

}  // namespace baton::ui
