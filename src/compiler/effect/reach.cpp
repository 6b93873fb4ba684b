#include "compiler/effect/reach.hpp"

#include <algorithm>

#include "compiler/passes/footprint.hpp"

namespace baton::effect {
namespace {

/// A radius counts only for a block that writes at the layer's own size.
bool has_size_of(const Effect& effect, const Block& block, const Binding& layer) {
    const auto size = [](const Binding& each) {
        return std::tuple(each.size ? each.size->hash : 0, each.downscale, each.level);
    };
    return std::ranges::all_of(block.uses, [&](const auto& use) {
        return !use.second.writes() || size(effect.bindings[use.first]) == size(layer);
    });
}

}  // namespace

void check_reach(Effect& effect, const Code& code) {
    for (const Block& block : code) {
        for (const auto& [index, use] : block.uses) {
            const Binding& layer = effect.bindings[index];
            if (!use.reads_others || !layer.radius || !has_size_of(effect, block, layer)) continue;
            const Size radius{(*layer.radius)[0].pixels, (*layer.radius)[1].pixels};
            for (const auto& [offset, at] : passes::fixed_reads(block.function, index)) {
                if (std::abs(offset.width) <= radius.width &&
                    std::abs(offset.height) <= radius.height)
                    continue;
                const std::string text = fmt::format(
                    "this reads '@{}' at an offset of ({}, {}), which is beyond its radius of "
                    "({}, {}), so the read is moved back to the radius; raise radius=",
                    layer.name, offset.width, offset.height, radius.width, radius.height);
                const Location& place = at.source ? at : block.at;
                effect.mistakes.push_back(diagnostic(place, "error", text));
                effect.warnings.push_back(diagnostic(place, "warning", text));
                break;
            }
        }
    }
}

}  // namespace baton::effect
