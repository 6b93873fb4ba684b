// Writing pictures: what each kind of file can hold, and the choice of encoder.
#include <fmt/ranges.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/format.hpp"
#include "core/text.hpp"
#include "media/pictures/raster.hpp"

namespace baton::media {
namespace {

struct Kind {
    std::string_view extensions;
    std::string_view depths;
    int floats_from;  ///< Bits.
    /// A file with no alpha takes the premultiplied colour, which is the picture over black.
    Alpha alpha;
    bool has_alpha;
    bool tags_hdr;
    bool has_exif;  ///< And XMP.
    std::string (*encode)(const Image&, const Target&);
};

const Kind& kind_of(std::string_view extension, const Path& path) {
    static constexpr std::array<Kind, 6> kinds{{
        {".png", "8 16", 32, Alpha::straight, true, true, true, encode_png},
        {".jpg .jpeg", "8", 32, Alpha::premultiplied, false, false, true, encode_jpeg},
        {".tif .tiff", "8 16 32", 32, Alpha::straight, true, false, true, encode_tiff},
        {".exr", "16 32", 16, Alpha::premultiplied, true, true, false, encode_exr},
        {".hdr", "32", 32, Alpha::premultiplied, false, false, false, encode_radiance},
        {".pfm", "32", 32, Alpha::premultiplied, false, false, false, encode_pfm},
    }};
    for (const Kind& kind : kinds) {
        if (is_one_of(extension, kind.extensions)) return kind;
    }
    bad_usage(
        "{}: baton writes .png, .jpg, .tif, .exr, .hdr and .pfm pictures, .mp4, .mov, .mkv and "
        ".webm video, .obj meshes, and raw video to '-'",
        path.string());
}

Format stored_format(const Target& target) {
    return target.bits == 8    ? Format::rgba8
           : target.bits == 32 ? Format::rgba32f
           : target.floats     ? Format::rgba16f
                               : Format::rgba16;
}

int usual_bits(const Kind& kind, const PictureOptions& options, const Origin& origin,
               Format frame) {
    const std::vector<std::string_view> depths = words(kind.depths);
    if (depths.size() == 1) return static_cast<int>(to_integer(depths[0]).value_or(8));
    if (kind.floats_from == 16) return options.format.value_or(frame) == Format::rgba16f ? 16 : 32;
    if (options.format == Format::rgba8) return 8;
    if (origin.bits == 32 && depths.back() == "32") return options.space == "srgb" ? 16 : 32;
    // Eight bits would band under these curves.
    if (is_one_of(options.space, "linear acescg pq hlg")) return 16;
    return origin.bits > 8 && origin.bits <= 16 ? 16 : 8;
}

/// The origin's space, as far as it is wider than sRGB and the file can say so.
ColourSpace usual_space(const Kind& kind, const Target& target) {
    const Origin& origin = target.origin;
    const ColourSpace& had = origin.space;
    if (target.floats) {
        // Negative values hold any colour, so only a file of floats has a reason to stay as it is.
        const bool stays =
            (origin.bits == 32 && had.transfer == Transfer::linear) || target.extension == ".hdr";
        return stays && is_wide(had.primaries) && target.extension != ".pfm"
                   ? ColourSpace{had.primaries}
                   : linear_space;
    }
    if (had.is_hdr()) return kind.tags_hdr && target.bits > 8 ? had : srgb_space;
    if (origin.is_float || !is_wide(had.primaries)) return srgb_space;
    return had.transfer == Transfer::linear && target.bits == 8
               ? ColourSpace{had.primaries, Transfer::srgb}
               : had;
}

}  // namespace

Target target_for(const Path& path, const PictureOptions& options, const Origin& origin,
                  Format frame) {
    const Kind& kind = kind_of(lower_case(path.extension().string()), path);
    Target target{.extension = std::string(words(kind.extensions)[0]),
                  .origin = origin,
                  .keeps_metadata = options.metadata};
    target.bits = options.bits.value_or(usual_bits(kind, options, origin, frame));
    if (!is_one_of(std::to_string(target.bits), kind.depths)) {
        bad_usage("{}: a {} file cannot have {} bits; it can have {}", path.string(),
                  target.extension, target.bits, fmt::join(words(kind.depths), " or "));
    }
    target.floats = target.bits >= kind.floats_from;
    target.space = options.space.empty() ? usual_space(kind, target)
                                         : named_space(options.space, target.floats);
    if (target.space.is_hdr() && !kind.tags_hdr) {
        bad_usage("{}: a {} file cannot say that it is {}; write a .png or an .exr", path.string(),
                  target.extension, options.space);
    }
    target.format = {options.format.value_or(stored_format(target)),
                     {},
                     target.floats ? Alpha::premultiplied : kind.alpha};
    if (target.space != (target.floats ? linear_space : srgb_space))
        target.format.space = target.space;
    return target;
}

std::vector<std::string> losses(const Target& target, Size size) {
    const Kind& kind = kind_of(target.extension, {});
    const Origin& origin = target.origin;
    const Metadata& metadata = origin.metadata;
    std::vector<std::string> lost;
    if (origin.exr && target.extension == ".exr") lost = exr_losses(target, size);
    if ((target.extension == ".pfm" && target.space != linear_space) ||
        (target.extension == ".hdr" && target.space.transfer != Transfer::linear))
        lost.push_back(
            fmt::format("a {} file cannot say that it has this colour space", target.extension));
    if (origin.has_alpha && !kind.has_alpha)
        lost.emplace_back("the alpha is left out, and the picture is over black");
    if (origin.bits > 8 && origin.bits <= 16 && kind.depths == "8")
        lost.push_back(fmt::format("its {} bits become 8", origin.bits));
    if (origin.has_unused_gain_map) lost.emplace_back("the HDR gain map is left out");
    if (target.keeps_metadata && !kind.has_exif && !(metadata.exif.empty() && metadata.xmp.empty()))
        lost.emplace_back(
            target.extension == ".exr"
                ? "of the EXIF and XMP, only the date, the copyright and the description stay"
                : "the EXIF and XMP are left out");
    if (target.keeps_metadata && target.extension == ".png" && !metadata.iptc.empty())
        lost.emplace_back("the IPTC record is left out");
    return lost;
}

std::string warning_of(const Path& path, const std::vector<std::string>& losses) {
    return losses.empty() ? "" : fmt::format("warning: {}: {}", path.string(), join(losses, "; "));
}

std::string encode_picture(Image image, const Target& target) {
    ImageDescription stored(stored_format(target), target.space);
    stored.top_row_first = true;
    image = convert(std::move(image), stored);
    return kind_of(target.extension, {}).encode(image, target);
}

}  // namespace baton::media
