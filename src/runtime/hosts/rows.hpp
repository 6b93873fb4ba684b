// Host memory whose rows are further apart than their length, or in the other order.
#pragma once

#include "baton/pipeline.hpp"
#include "core/format.hpp"

namespace baton::runtime {

/// The caller's own bytes if they are packed already; else a copy in `spare`. Throws if the stride
/// is less than a row.
std::span<const std::byte> packed(HostRows<const void> rows, Size size,
                                  const ImageDescription& pixels, bool flip,
                                  std::vector<std::byte>& spare);

/// Where to write packed pixels for `rows`; and then, unless that was `rows` itself, their copy.
std::span<std::byte> room_for(HostRows<void> rows, Size size, const ImageDescription& pixels,
                              std::vector<std::byte>& spare);
void unpack(std::span<const std::byte> from, HostRows<void> rows, Size size,
            const ImageDescription& pixels);

}  // namespace baton::runtime
