// Numbers in binary headers.
#pragma once

#include <cstdint>
#include <string_view>

namespace baton::io {

/// An unsigned number of up to four bytes. It is zero if they are not all there.
inline std::size_t number_at(std::string_view bytes, std::size_t at, std::size_t length,
                             bool big_endian = false) {
    if (at > bytes.size() || length > bytes.size() - at) return 0;
    std::size_t value = 0;
    for (std::size_t i = 0; i < length; ++i) {
        value =
            value << 8U | static_cast<unsigned char>(bytes[at + (big_endian ? i : length - 1 - i)]);
    }
    return value;
}

}  // namespace baton::io
