#include "demo/scene/chains.hpp"

#include "baton/preset.hpp"
#include "core/error.hpp"
#include "core/files.hpp"

#include <algorithm>

namespace baton::scene {

Chain default_chain(std::string_view name) {
    const std::string file = fmt::format("media/defaults/{}.toml", name);
    return parse_preset(std::string(embedded(file)), file).effects.value();
}

Chain hdr_chain(double peak) {
    Chain chain = default_chain("hdr_video");
    chain.at(0).values["white"] = fmt::format("{:.4g}", std::max(peak / 203, 1.0));
    return chain;
}

EffectInfo::Role role_of(const Step& step) {
    try {
        return describe_effect(step.effect).role;
    } catch (const Error&) {
        return EffectInfo::Role::none;
    }
}

int add_step(Chain& chain, Step step) {
    const auto is_last = [](const Step& each) { return role_of(each) == EffectInfo::Role::last; };
    auto place = chain.end();
    if (!is_last(step)) place = std::find_if_not(chain.rbegin(), chain.rend(), is_last).base();
    place = chain.insert(place, std::move(step));
    return static_cast<int>(place - chain.begin());
}

}  // namespace baton::scene
