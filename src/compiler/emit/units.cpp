#include <algorithm>
#include <set>

#include "compiler/emit/emit.hpp"

namespace baton::emit {

std::optional<std::vector<GlUnit>> units_of(const lang::Entry& entry, const GlLimits& limits) {
    using Kind = GlUnit::Kind;
    const auto is_written = [&](const lang::VariablePtr& memory) {
        return entry.function->written.contains(memory.get());
    };
    std::set<lang::VariablePtr> as_texels;
    GlLimits spare = limits;
    for (const lang::VariablePtr& memory : entry.memories) {
        if (!memory->type.is_array()) --(is_written(memory) ? spare.images : spare.textures);
    }
    for (const lang::VariablePtr& memory : entry.memories) {
        if (!memory->type.is_array()) continue;
        int& left = is_written(memory) ? spare.images : spare.textures;
        // Only pixels are never overrun.
        if (limits.pixels_as_texels && memory->is_never_overrun && left-- > 0) {
            as_texels.insert(memory);
        } else if (is_written(memory)) {
            --spare.storage;
        }
    }
    GlLimits used{0, 0, 0};
    std::vector<GlUnit> units;
    for (const lang::VariablePtr& memory : entry.memories) {
        const auto format = static_cast<Format>(memory->tag);
        const bool written = is_written(memory);
        if (!memory->type.is_array()) {
            units.push_back(written ? GlUnit{Kind::image, used.images++, format}
                                    : GlUnit{Kind::texture, used.textures++, format});
        } else if (!as_texels.contains(memory) && (written || spare.storage-- > 0)) {
            // A buffer that is only read gets a block if the written ones leave any.
            units.push_back({Kind::storage, used.storage++});
        } else {
            units.push_back({.kind = written ? Kind::written_texels : Kind::texels,
                             .index = written ? used.images++ : used.textures++,
                             .element_bytes = static_cast<int>(memory->type.part(0).bytes())});
        }
    }
    const bool fits = used.storage <= limits.storage && used.textures <= limits.textures &&
                      used.images <= limits.images;
    return fits ? std::optional(units) : std::nullopt;
}

}  // namespace baton::emit
