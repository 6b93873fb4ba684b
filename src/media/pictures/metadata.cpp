// Carries EXIF, XMP, IPTC and the resolution from one picture to another.
#include <algorithm>
#include <cmath>

#include "media/pictures/modules.hpp"

namespace baton::media {
namespace {

/// Each pixel is the mean of those that it covers. It is at most 160 pixels a side.
Image thumbnail_of(const Image& image) {
    const std::size_t step = (std::max(image.size.width, image.size.height) + 159) / 160;
    const auto fewer = [&](int side) { return static_cast<int>((side + step - 1) / step); };
    Image small = Image::zeroed({fewer(image.size.width), fewer(image.size.height)}, Format::rgba8);
    std::vector<Pixel> sums(small.size.area());
    for (std::size_t i = 0; i < image.size.area(); ++i) {
        Pixel& sum =
            sums[i / image.size.width / step * small.size.width + i % image.size.width / step];
        const Pixel pixel = stored_pixel(image, i);
        sum = {sum[0] + pixel[0], sum[1] + pixel[1], sum[2] + pixel[2], sum[3] + 1};
    }
    for (std::size_t i = 0; i < sums.size(); ++i) {
        const auto [r, g, b, count] = sums[i];
        store_pixel(small, i, {r / count, g / count, b / count, 1});
    }
    return small;
}

}  // namespace

void read_metadata(std::string_view file, Raster& raster) {
    Metadata& metadata = raster.metadata;
    try {
        if (raster.has_more_metadata) module_table<MetadataModule>().read(file, metadata);
        if (!metadata.exif.empty() || !metadata.xmp.empty())
            module_table<MetadataModule>().summarise(metadata);
    } catch (const Error& error) {
        metadata.exif = metadata.xmp = metadata.iptc = "";
        raster.warnings.push_back(fmt::format("EXIF and XMP are left out: {}", error.what()));
    }
    const auto is_sane = [](double dots) { return dots >= 1 && dots <= 65535; };
    if (metadata.dots_per_inch && !std::ranges::all_of(*metadata.dots_per_inch, is_sane))
        metadata.dots_per_inch.reset();
    if (metadata.dots_per_inch && raster.orientation > 4)
        std::ranges::reverse(*metadata.dots_per_inch);
}

Metadata metadata_for(const Image& image, const Target& target) {
    const Metadata& had = target.origin.metadata;
    if (!target.keeps_metadata) return {.dots_per_inch = had.dots_per_inch};
    // A PNG has a place of its own for the texts.
    if (had.exif.empty() && had.xmp.empty() && (had.texts.empty() || target.extension == ".png"))
        return had;
    PictureFacts facts{image.size, target.space == srgb_space, {}};
    if (target.extension == ".jpg")
        facts.thumbnail = [&] { return bare_jpeg(thumbnail_of(image), 80); };
    return module_table<MetadataModule>().correct(had, facts);
}

std::string with_metadata(std::string file, const Metadata& metadata) {
    if (metadata.exif.empty() && metadata.xmp.empty() && metadata.iptc.empty()) return file;
    return module_table<MetadataModule>().embed(file, metadata);
}

}  // namespace baton::media
