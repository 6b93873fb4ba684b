#include <algorithm>

#include "emit/emit.hpp"

namespace baton::emit {

std::optional<std::vector<GlUnit>> units_of(const lang::Entry& entry, const GlLimits& limits) {
    using Kind = GlUnit::Kind;
    const auto is_written = [&](const lang::VariablePtr& memory) {
        return entry.function->written.contains(memory.get());
    };
    // A buffer that is only read gets a block if the written ones leave any.
    auto spare = limits.storage - std::ranges::count_if(entry.memories, [&](const auto& memory) {
                     return memory->type.is_array() && is_written(memory);
                 });
    GlLimits used{0, 0, 0};
    std::vector<GlUnit> units;
    for (const lang::VariablePtr& memory : entry.memories) {
        const auto format = static_cast<Format>(memory->tag);
        if (!memory->type.is_array()) {
            units.push_back(is_written(memory) ? GlUnit{Kind::image, used.images++, format}
                                               : GlUnit{Kind::texture, used.textures++, format});
        } else if (is_written(memory) || spare-- > 0) {
            units.push_back({Kind::storage, used.storage++});
        } else {
            units.push_back({.kind = Kind::texels,
                             .index = used.textures++,
                             .element_bytes = static_cast<int>(memory->type.part(0).bytes())});
        }
    }
    const bool fits = used.storage <= limits.storage && used.textures <= limits.textures &&
                      used.images <= limits.images;
    return fits ? std::optional(units) : std::nullopt;
}

}  // namespace baton::emit
