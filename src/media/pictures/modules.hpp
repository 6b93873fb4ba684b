// The modules that link a large library each. One is loaded when a file first needs it.
#pragma once

#include "core/module.hpp"
#include "media/pictures/raster.hpp"

namespace baton::media {

/// HEIC and AVIF, through libheif.
struct HeifModule {
    static constexpr std::string_view module_name = "heif";
    Decoder decode;
};

/// JPEG XL, through libjxl.
struct JxlModule {
    static constexpr std::string_view module_name = "jxl";
    Decoder decode;
};

/// What EXIF and XMP must say of the picture that is being written.
struct PictureFacts {
    Size size;
    bool is_srgb = true;
    std::function<std::string()> thumbnail;  ///< Makes a small JPEG.
};

/// EXIF, XMP and IPTC, through Exiv2. Each function throws if they are damaged.
struct MetadataModule {
    static constexpr std::string_view module_name = "metadata";

    /// Adds those three from a whole file, where `to` lacks them.
    void (*read)(std::string_view file, Metadata& to);
    /// Adds the texts and the resolution that its EXIF has, where it lacks them. Removes what the
    /// XMP
    /// says of attachments such as a gain map, since no output has those.
    void (*summarise)(Metadata& metadata);
    /// Rewrites or removes what is no longer true of the picture.
    Metadata (*correct)(Metadata metadata, const PictureFacts& facts);
    /// A JPEG or TIFF file, with those three added.
    std::string (*embed)(const std::string& file, const Metadata& metadata);
    /// The numbers of a property such as "hdrgm:Gamma". Empty if it is absent.
    std::vector<double> (*numbers_in_xmp)(const std::string& xmp, const std::string& property);
};

}  // namespace baton::media
