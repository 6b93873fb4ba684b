// A chain's steps with their values, and the browser that adds one.
#pragma once

#include <functional>
#include <map>

#include "baton/reflection.hpp"

namespace baton::ui {

class ChainEditor {
public:
    struct Sources {
        std::function<EffectInfo(const std::string&)> describe;  ///< It may throw.
        std::function<std::vector<std::string>(bool deformers)> addable;
        std::function<void()> add_folder{};  ///< Optional.
        std::optional<double> seconds{};     ///< Without a time, no keys can be set.
        std::set<std::string> layers{};      ///< The names of the pictures that the chain is given.
    };

    void draw(Chain& chain, bool deformers, const Sources& sources);

private:
    void browser(Chain& chain, const Sources& sources);

    /// Each effect as it last loaded, so that its sliders stay while its file has an error.
    std::map<std::string, EffectInfo> last_good_;
    std::string search_;
    std::vector<std::string> addable_;
};

}  // namespace baton::ui
