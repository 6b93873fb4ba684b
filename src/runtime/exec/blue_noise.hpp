// The tile of blue noise that effects can bind.
#pragma once

#include <span>

namespace baton::runtime {

/// `plan::blue_noise_side` squared values, evenly spaced within 0..1. It tiles, and is the same on
/// every machine. The first call takes a few milliseconds.
std::span<const float> blue_noise();

}  // namespace baton::runtime
