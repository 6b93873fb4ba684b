// libplacebo as a peer. Its headers are optional for the build, and it is loaded only here.
#pragma once

#include "bench/bench.hpp"

namespace baton::bench {

/// Peak detection, tone mapping and dithering from RGBA16F to RGBA8, in the current GL context.
/// With `delayed`, a frame uses the last one's peak, which saves a pass. Throws `unavailable` if
/// libplacebo is absent.
void time_placebo(Row& row, Size size, bool delayed);

}  // namespace baton::bench
