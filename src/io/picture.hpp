// Picture files. Errors name the file, and a file that is cut short is never returned as if whole.
#pragma once

#include "baton/image.hpp"
#include "core/files.hpp"

namespace baton::io {

enum class FileKind { picture, model, preset, effect, lut };
/// Decided by content. Throws if the file cannot be read or is of no known kind.
FileKind sniff(const Path& path);

struct Picture {
    Image image;            ///< In the narrowest frame format that holds it exactly.
    bool is_float = false;  ///< Scene light, not display values.
};
Picture read_picture(const Path& path);
Picture decode_picture(std::string bytes, const std::string& name);

/// Throws `usage` unless the extension is one that can be written. True if that holds floats.
bool holds_floats(const Path& path);
/// The bytes of a file with this extension. A PNG also carries `preset`, if there is one.
std::string encode_picture(Image image, const Path& path, const std::string& preset = "");
/// The preset inside a PNG that baton wrote, or empty.
std::string embedded_preset(std::string_view png);

// The formats that have a file of their own.
Image decode_pfm(std::string_view bytes, const std::string& name);
std::string encode_pfm(const Image& image);
Image decode_exr(const std::string& bytes, const std::string& name);
std::string encode_exr(const Image& image);
std::string encode_png(const Image& image, const std::string& preset);

/// A JPEG's EXIF orientation, 1 to 8. It is 1 if there is none or it cannot be read.
int exif_orientation(std::string_view jpeg);
/// Turns an image whose rows are still top first, as that orientation says.
Image oriented(Image image, int orientation);

}  // namespace baton::io
