#include "compiler/plan/colour.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

namespace baton::plan {
namespace {

/// Bounds grow a little with each operation, and that much is only rounding.
double most_for(Limit limit) {
    return limit == Limit::halves ? 1.0002 * half_max : FLT_MAX;
}

}  // namespace

Limit limit_of(Format format) {
    return channel_of(format) == Channel::half     ? Limit::halves
           : channel_of(format) == Channel::unorm8 ? Limit::bytes
                                                   : Limit::finite;
}

std::vector<int> channels_to_sanitise(const passes::Range& range, Limit limit) {
    std::vector<int> channels;
    for (int c = 0; c < std::ssize(range); ++c) {
        if (limit == Limit::bytes || !range[c].within(-most_for(limit), most_for(limit)))
            channels.push_back(c);
    }
    return channels;
}

passes::Range sanitised(passes::Range range, Limit limit) {
    const double most = limit == Limit::bytes ? 1 : limit == Limit::halves ? half_max : FLT_MAX;
    for (passes::Interval& each : range) {
        // An infinity comes down to the largest half, which may be below the other end.
        if (each.nan) each = joined(each, {});
        each = {std::clamp<double>(each.low, -most, std::min<double>(most, half_max)),
                std::clamp<double>(each.high, -std::min<double>(most, half_max), most), false,
                true};
        if (limit == Limit::bytes) each = {0, 1, false, true};
    }
    return range;
}

passes::Range converted(passes::Range range, Space from, Space to) {
    const auto curve = to == Space::display ? srgb_encode : srgb_decode;
    for (int c = 0; c < 3 && converts(from, to); ++c) {
        const double low = curve(range[c].low);
        const double high = curve(range[c].high);
        range[c] = {low - 1e-5 * std::abs(low), high + 1e-5 * std::abs(high), range[c].nan, true};
    }
    return range;
}

}  // namespace baton::plan
