// Numbers in binary headers.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace baton::media {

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

/// The other way, over bytes that are there.
inline void put_number(std::string& bytes, std::size_t at, std::size_t length, std::size_t value,
                       bool big_endian = false) {
    for (std::size_t i = 0; i < length; ++i)
        bytes[at + (big_endian ? length - 1 - i : i)] = static_cast<char>(value >> (8 * i));
}

/// A callback for stb_image_write.
inline void append_to_string(void* string, void* data, int size) {
    static_cast<std::string*>(string)->append(static_cast<char*>(data), size);
}

}  // namespace baton::media
