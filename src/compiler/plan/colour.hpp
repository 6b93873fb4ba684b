// What happens to pixels between stages: changes of space, and the sanitising of what cannot be
// stored.
#pragma once

#include "compiler/passes/intervals.hpp"
#include "core/format.hpp"

namespace baton::plan {

/// How colour is coded. `data` is never converted. `whole` is data that is an int4, not a float4.
enum class Space { linear, display, data, whole };
/// The space in which an image's stored values are taken as they are.
inline Space working_space(const ImageDescription& description) {
    if (channel_of(description) == Channel::whole) return Space::whole;
    return space_of(description) == srgb_space ? Space::display : Space::linear;
}

/// True if colour is encoded or decoded on the way.
inline bool converts(Space from, Space to) {
    return from != to && from < Space::data && to < Space::data;
}
inline bool changes_type(Space from, Space to) {
    return (from == Space::whole) != (to == Space::whole);
}
inline lang::Type pixel_type(Space space) {
    return space == Space::whole ? lang::ints(4) : lang::floats(4);
}

/// Under each, NaN becomes 0.
enum class Limit {
    finite,  ///< An infinity becomes the largest half.
    halves,  ///< So does anything larger than that.
    bytes,   ///< The nearest of 256 steps from 0 to 1.
};
Limit limit_of(Format format);

/// The channels that the limit might change.
std::vector<int> channels_to_sanitise(const passes::Range& range, Limit limit);
passes::Range sanitised(passes::Range range, Limit limit);
passes::Range converted(passes::Range range, Space from, Space to);
/// For a value under `limit` once it has been converted to `space`. Decoding can leave a half's
/// range.
inline Limit limit_in(Space space, Limit limit) {
    return space == Space::linear && limit == Limit::halves ? limit : Limit::finite;
}

}  // namespace baton::plan
