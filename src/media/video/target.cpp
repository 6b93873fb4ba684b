// What each codec and container can hold.
#include <fmt/ranges.h>
#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "media/pictures/ffmpeg.hpp"

namespace baton::video {
namespace {

struct Codec {
    std::string_view name;
    std::string_view encoder;
    std::string_view containers;
    int quality;  ///< The default; -1 if there is no choice.
    int worst;
    std::string_view depths = "8 10 12";
    std::string_view alpha_in{};  ///< The containers in which it can have alpha.
};

const Codec& codec_named(std::string_view name) {
    static constexpr std::array<Codec, 6> codecs{{
        {"h264", "libx264", "mp4 mov matroska", 18, 51, "8 10"},
        {"h265", "libx265", "mp4 mov matroska", 20, 51},
        {"av1", "libaom-av1", "mp4 matroska webm", 24, 63},
        {"vp9", "libvpx-vp9", "mp4 matroska webm", 22, 63, "8 10 12", "matroska webm"},
        {"prores", "prores_ks", "mov matroska", -1, -1, "10", "mov matroska"},
        {"ffv1", "ffv1", "matroska", -1, -1, "8 10 12 16", "matroska"},
    }};
    const auto* const found = std::ranges::find(codecs, name, &Codec::name);
    if (found == codecs.end()) bad_usage("'{}' is not one of the codecs {}", name, codec_names);
    return *found;
}

/// FFmpeg's name for it, or empty.
std::string container_of(const Path& path) {
    const std::string extension = lower_case(path.extension().string());
    if (is_one_of(extension, ".mp4 .m4v")) return "mp4";
    if (extension == ".mkv") return "matroska";
    return is_one_of(extension, ".mov .webm") ? extension.substr(1) : "";
}

const Codec& choose_codec(const Path& path, const Options& asked, const media::Origin& origin) {
    const std::string container = container_of(path);
    const Codec& codec = codec_named(!asked.codec.empty()  ? asked.codec
                                     : container == "webm" ? "vp9"
                                     : origin.has_alpha && container != "mp4" && !asked.quality &&
                                             asked.bits.value_or(10) == 10
                                         ? (container == "mov" ? "prores" : "ffv1")
                                     : is_one_of(asked.space, "pq hlg") ? "h265"
                                                                        : "h264");
    if (!is_one_of(container, codec.containers))
        bad_usage("{}: this kind of file cannot hold {}; an .mkv can", path.string(), codec.name);
    return codec;
}

Colours choose_colours(const Path& path, const Codec& codec, const Options& asked,
                       const Source& source) {
    const std::map<std::string, Colours> spaces{{"srgb", {}},
                                                {"p3", {12, 13, 1}},
                                                {"rec2020", {9, 14, 9}},
                                                {"pq", {9, 16, 9}},
                                                {"hlg", {9, 18, 9}}};
    if (!asked.space.empty() && !spaces.contains(asked.space))
        bad_usage("{}: video cannot be {}; it can be srgb, p3, rec2020, pq or hlg", path.string(),
                  asked.space);
    if (!asked.space.empty()) return spaces.at(asked.space);
    const ColourSpace& had = source.origin.space;
    if (had.is_hdr() && (codec.name == "h264" || asked.bits == 8)) return {};
    // With the source's own tags, players that ignore them show both alike.
    if (source.movie != nullptr && source.movie->colours.space() == had &&
        (had.transfer != Transfer::linear || codec.name == "ffv1"))
        return source.movie->colours;
    if (had.is_hdr()) return spaces.at(had.transfer == Transfer::pq ? "pq" : "hlg");
    if (source.origin.is_float || !is_wide(had.primaries)) return {};
    return spaces.at(named_space("p3", true) == ColourSpace{had.primaries} ? "p3" : "rec2020");
}

/// The fewest that hold the source's, or else the most that the codec has.
int choose_bits(const Target& target, const Codec& codec, const Options& asked,
                const Source& source) {
    std::vector<int> depths;
    for (const std::string_view each : words(codec.depths))
        depths.push_back(static_cast<int>(to_integer(each).value_or(8)));
    if (target.colours.space().is_hdr()) std::erase(depths, 8);
    if (asked.bits && std::ranges::count(depths, *asked.bits) == 0)
        bad_usage("{}: this video can have {} bits, not {}", target.path.string(),
                  fmt::join(depths, " or "), *asked.bits);
    if (asked.bits) return *asked.bits;
    int wanted = source.origin.bits;
    // Few players take H.264 with more than 8 bits, and VP9 has alpha only with 8.
    if (codec.name == "h264" || (codec.name == "vp9" && source.origin.has_alpha &&
                                 is_one_of(target.container, codec.alpha_in)))
        wanted = 8;
    // Nor do they take 12, which only a movie of that depth asks for.
    if (source.movie == nullptr && codec.name != "ffv1") wanted = std::min(wanted, 10);
    const auto enough = std::ranges::lower_bound(depths, wanted);
    return enough == depths.end() ? depths.back() : *enough;
}

/// Nothing for RGB, which only FFV1 keeps as it is.
std::optional<YCbCr> choose_planes(const Target& target, const Source& source, bool has_alpha) {
    const std::optional<YCbCr> had =
        source.movie != nullptr ? source.movie->format.ycbcr : std::nullopt;
    if (target.codec == "ffv1" && !had) return std::nullopt;
    YCbCr planes{.matrix = target.colours.ycbcr_matrix(),
                 .full_range = had && had->full_range && target.codec != "prores",
                 .has_alpha = has_alpha};
    // No tag says that chroma lies on the last pixel of its block.
    const bool has_tag = had && std::max(had->siting[0], had->siting[1]) < 1;
    if (target.codec == "prores") {
        const bool is_full = source.movie != nullptr && (!had || had->subsampling == Size{1, 1});
        planes.subsampling = {has_alpha || is_full ? 1 : 2, 1};
    } else if (target.codec == "ffv1") {
        // Effects give each pixel a colour of its own.
        const bool stays = has_tag && !source.is_changed &&
                           (had->subsampling.width < 4 || source.origin.bits == 8);
        planes.subsampling = stays ? had->subsampling : Size{1, 1};
    } else if (target.codec != "h264" && had && !has_alpha && had->subsampling.area() < 4) {
        planes.subsampling = {had->subsampling == Size{2, 1} ? 2 : 1, 1};
    }
    const bool can_tag = is_one_of(target.codec, "h264 h265 ffv1") ||
                         (target.codec == "vp9" && target.container != "mp4");
    if (has_tag && can_tag) planes.siting = had->siting;
    planes.interlaced = target.first_field != Field::none && planes.subsampling.height == 2;
    return planes;
}

void name_losses(Target& target, const Source& source, int bits, bool has_alpha) {
    const media::Origin& origin = source.origin;
    if (origin.has_alpha && !has_alpha)
        target.losses.emplace_back(
            "the alpha is left out, and the picture is over black (prores, ffv1 and 8-bit vp9 keep "
            "it)");
    if (origin.bits > bits && origin.bits <= 16)
        target.losses.push_back(
            bits == 8
                ? fmt::format("its {} bits are dithered to 8 (--bits 10 keeps more)", origin.bits)
                : fmt::format("its {} bits become {}", origin.bits, bits));
    if (origin.has_unused_gain_map) target.losses.emplace_back("the HDR gain map is left out");
    const std::optional<YCbCr> had =
        source.movie != nullptr ? source.movie->format.ycbcr : std::nullopt;
    if (had && target.format.ycbcr &&
        had->subsampling.area() < target.format.ycbcr->subsampling.area())
        target.losses.emplace_back("its chroma becomes 4:2:0");
}

}  // namespace

bool is_movie_file(const Path& path) {
    return !container_of(path).empty();
}

Target target_for(const Path& path, const Options& asked, const Source& source) {
    const Codec& codec = choose_codec(path, asked, source.origin);
    Target target{.path = path,
                  .codec = std::string(codec.name),
                  .encoder = std::string(codec.encoder),
                  .container = container_of(path),
                  .quality = asked.quality.value_or(codec.quality),
                  .live = asked.live,
                  .colours = choose_colours(path, codec, asked, source),
                  .keeps_metadata = asked.metadata};
    if (asked.quality && codec.worst < 0) bad_usage("{} has one quality", codec.name);
    if (target.quality > codec.worst)
        bad_usage("the quality of {} is from 0, the best, to {}", codec.name, codec.worst);
    const ColourSpace space = target.colours.space();
    if (const MovieInfo* movie = source.movie) {
        target.aspect = movie->aspect;
        target.first_field = movie->first_field;
        target.source = movie->path;
        target.joins = movie->joins;
        if (space.is_hdr()) target.mastering = movie->mastering;
    } else {
        target.aspect = aspect_of(source.origin.aspect);
    }
    // A source in HDR10 that has none stays without, since baton cannot know its display.
    if (space.transfer == Transfer::pq && !target.mastering && source.origin.space != space)
        target.mastering.emplace();

    const int bits = choose_bits(target, codec, asked, source);
    const bool has_alpha = source.origin.has_alpha && is_one_of(target.container, codec.alpha_in) &&
                           (codec.name != "vp9" || bits == 8);
    // Without alpha, the picture is the one over black.
    target.format = {bits > 8 ? Format::rgba16 : Format::rgba8, space,
                     has_alpha ? Alpha::straight : Alpha::premultiplied};
    target.format.top_row_first = true;
    target.format.bits = bits > 8 && bits < 16 ? bits : 0;
    target.format.ycbcr = choose_planes(target, source, has_alpha);
    name_losses(target, source, bits, has_alpha);
    return target;
}

void settle_fields(Target& target, Size size) {
    std::optional<YCbCr>& planes = target.format.ycbcr;
    if (target.first_field == Field::none ||
        (is_one_of(target.codec, "h264 prores ffv1") &&
         size.height % (planes ? 2 * planes->subsampling.height : 2) == 0))
        return;
    target.first_field = Field::none;
    if (planes) planes->interlaced = false;
    target.losses.emplace_back(
        "the source is interlaced and this video cannot be, so motion will look combed "
        "(deinterlace it first)");
}

std::unique_ptr<Encoder> make_encoder(const Target& target, Size size) {
    if (target.live) return media::ffmpeg().make_encoder(target, size, target.path, [] {});
    const auto file = std::make_shared<PendingFile>(target.path);
    return media::ffmpeg().make_encoder(target, size, file->path(), [file] { file->publish(); });
}

}  // namespace baton::video
