// What each codec and container can hold.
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
    Size subsampling{2, 2};
    bool has_eight_bits = true;
};

const Codec& codec_named(std::string_view name) {
    static constexpr std::array<Codec, 6> codecs{{
        {"h264", "libx264", "mp4 mov matroska", 18, 51},
        {"h265", "libx265", "mp4 mov matroska", 20, 51},
        {"av1", "libaom-av1", "mp4 matroska webm", 24, 63},
        {"vp9", "libvpx-vp9", "mp4 matroska webm", 22, 63},
        {"prores", "prores_ks", "mov matroska", -1, -1, {2, 1}, false},
        {"ffv1", "ffv1", "matroska", -1, -1, {1, 1}},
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

}  // namespace

bool is_movie_file(const Path& path) {
    return !container_of(path).empty();
}

Target target_for(const Path& path, const Options& asked, const MovieInfo* source) {
    Target target{.path = path, .live = asked.live};
    if (source != nullptr) {
        if (source->colours.space().transfer == Transfer::srgb) target.colours = source->colours;
        target.aspect = source->aspect;
        target.fields = source->fields;
        target.rows = source->size.height;
        target.sound = source->path;
        target.joins = source->joins;
        if (source->display_peak > 0) target.display_peak = source->display_peak;
        target.content_peak = source->content_peak;
    }
    const std::map<std::string, Colours> spaces{{"srgb", {}},
                                                {"p3", {12, 13, 1}},
                                                {"rec2020", {9, 14, 9}},
                                                {"pq", {9, 16, 9}},
                                                {"hlg", {9, 18, 9}}};
    if (!asked.space.empty() && !spaces.contains(asked.space))
        bad_usage("{}: video cannot be {}; it can be srgb, p3, rec2020, pq or hlg", path.string(),
                  asked.space);
    if (!asked.space.empty()) target.colours = spaces.at(asked.space);
    const bool hdr = target.colours.space().is_hdr();
    const std::string container = container_of(path);
    target.codec = !asked.codec.empty()  ? asked.codec
                   : container == "webm" ? "vp9"
                   : hdr                 ? "h265"
                                         : "h264";
    const Codec& codec = codec_named(target.codec);
    if (!is_one_of(container, codec.containers))
        bad_usage("{}: this kind of file cannot hold {}; an .mkv can", path.string(), codec.name);
    const bool deep = hdr || !codec.has_eight_bits;
    const int bits = asked.bits.value_or(deep ? 10 : 8);
    if (bits != 10 && (bits != 8 || deep))
        bad_usage("{}: this video can have {} bits, not {}", path.string(), deep ? "10" : "8 or 10",
                  bits);
    target.quality = asked.quality.value_or(codec.quality);
    if (asked.quality && codec.worst < 0) bad_usage("{} has one quality", codec.name);
    if (target.quality > codec.worst)
        bad_usage("the quality of {} is from 0, the best, to {}", codec.name, codec.worst);
    target.encoder = codec.encoder;
    target.container = container;

    // The file has no alpha, so its picture is the one over black.
    target.format = {bits > 8 ? Format::rgba16 : Format::rgba8, target.colours.space(),
                     Alpha::premultiplied};
    target.format.top_row_first = true;
    target.format.bits = bits > 8 ? bits : 0;
    YCbCr& planes = target.format.ycbcr.emplace(
        YCbCr{.matrix = target.colours.ycbcr_matrix(), .subsampling = codec.subsampling});
    planes.interlaced = target.fields != Fields::none && codec.subsampling.height == 2;
    // Chroma stays where the source has it, unless no tag could say so.
    const std::optional<YCbCr> before = source != nullptr ? source->format.ycbcr : std::nullopt;
    if (before && std::max(before->siting[0], before->siting[1]) < 1)
        planes.siting = before->siting;
    return target;
}

void settle_fields(Target& target, Size size) {
    YCbCr& planes = target.format.ycbcr.value();
    if (target.fields == Fields::none ||
        (is_one_of(target.codec, "h264 prores ffv1") && size.height == target.rows &&
         size.height % (2 * planes.subsampling.height) == 0))
        return;
    target.fields = Fields::none;
    planes.interlaced = false;
    target.notes.emplace_back(
        "warning: the source is interlaced and this video cannot be, so motion will look combed; "
        "deinterlace it first");
}

std::unique_ptr<Encoder> make_encoder(const Target& target, Size size) {
    if (target.live) return media::ffmpeg().make_encoder(target, size, target.path, [] {});
    const auto file = std::make_shared<PendingFile>(target.path);
    return media::ffmpeg().make_encoder(target, size, file->path(), [file] { file->publish(); });
}

}  // namespace baton::video
