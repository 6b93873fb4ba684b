#include "media/ffmpeg/description.hpp"

#include "media/ffmpeg/planes.hpp"

namespace baton::video {
namespace {

/// From the container, or else from the frame.
template <class Data>
const Data* side_data(const AVStream& stream, AVPacketSideDataType type, const AVFrame& frame,
                      AVFrameSideDataType in_frame) {
    if (const auto own = side_data_of(stream, type); !own.empty())
        return reinterpret_cast<const Data*>(own.data());
    const AVFrameSideData* found = av_frame_get_side_data(&frame, in_frame);
    return found != nullptr ? reinterpret_cast<const Data*>(found->data) : nullptr;
}

/// As in EXIF, from a display matrix, to the nearest quarter turn.
int orientation_of(const std::int32_t* m) {
    if (m == nullptr) return 1;
    if (std::abs(std::int64_t{m[0]}) >= std::abs(std::int64_t{m[1]}))
        return m[4] >= 0 ? (m[0] >= 0 ? 1 : 2) : (m[0] >= 0 ? 4 : 3);
    return m[1] > 0 ? (m[3] > 0 ? 5 : 6) : (m[3] > 0 ? 8 : 7);
}

/// What is not tagged is guessed from the size, as players do.
Colours colours_of(const AVFrame& frame, const AVPixFmtDescriptor& layout) {
    const auto known = [](int code, int guess) { return code == 0 || code == 2 ? guess : code; };
    const bool large = frame.width >= 1280 || frame.height > 576;
    const bool rgb = (layout.flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL)) != 0;
    const int usual = frame.color_primaries == AVCOL_PRI_BT2020 ? 9 : large || rgb ? 1 : 6;
    return {
        .primaries = known(frame.color_primaries, frame.colorspace == AVCOL_SPC_BT2020_NCL ? 9 : 1),
        .transfer = known(frame.color_trc, 1),
        .matrix = known(frame.colorspace, usual)};
}

/// Describes the frame once it is upright. What is not YCbCr becomes RGBA.
ImageDescription description_of(const AVFrame& frame, const AVPixFmtDescriptor& layout,
                                const Colours& colours, int orientation) {
    const int bits = layout.comp[0].depth;
    ImageDescription format(
        bits > 8 ? Format::rgba16 : Format::rgba8, colours.space(),
        (layout.flags & AV_PIX_FMT_FLAG_ALPHA) != 0 ? Alpha::straight : Alpha::opaque);
    format.top_row_first = true;
    format.bits = bits > 8 && bits < 16 ? bits : 0;
    constexpr auto not_ycbcr = AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL | AV_PIX_FMT_FLAG_FLOAT;
    const Size block{1 << layout.log2_chroma_w, 1 << layout.log2_chroma_h};
    if ((layout.flags & not_ycbcr) != 0 || layout.nb_components < 3 ||
        planar_format(block, bits, format.alpha != Alpha::opaque) == AV_PIX_FMT_NONE) {
        // Only RGB is copied as it is. The scaler makes 8 or 16 bits of the rest.
        if (!is_deep_rgb(layout)) format.bits = 0;
        return format;
    }

    YCbCr& planes =
        format.ycbcr.emplace(YCbCr{colours.ycbcr_matrix(), has_full_range(frame), block});
    // Without a tag, JPEG's chroma is in the middle of its block, and any other at the left.
    const int place = frame.chroma_location != AVCHROMA_LOC_UNSPECIFIED ? frame.chroma_location
                      : planes.full_range                               ? AVCHROMA_LOC_CENTER
                                                                        : AVCHROMA_LOC_LEFT;
    planes.siting = {place % 2 == 1 ? 0 : 0.5, place <= AVCHROMA_LOC_CENTER ? 0.5
                                               : place <= AVCHROMA_LOC_TOP  ? 0
                                                                            : 1};
    planes.has_alpha = format.alpha != Alpha::opaque;
    planes.interlaced = orientation == 1 && has_field_chroma(frame);
    if (orientation > 4) {
        std::swap(planes.subsampling.width, planes.subsampling.height);
        std::swap(planes.siting[0], planes.siting[1]);
    }
    if (orientation % 4 >= 2) planes.siting[0] = 1 - planes.siting[0];
    if (orientation % 4 == 3 || orientation % 4 == 0) planes.siting[1] = 1 - planes.siting[1];
    return format;
}

std::optional<Mastering> mastering_of(const AVStream& stream, const AVFrame& first) {
    const auto* display =
        side_data<AVMasteringDisplayMetadata>(stream, AV_PKT_DATA_MASTERING_DISPLAY_METADATA, first,
                                              AV_FRAME_DATA_MASTERING_DISPLAY_METADATA);
    const auto* content = side_data<AVContentLightMetadata>(
        stream, AV_PKT_DATA_CONTENT_LIGHT_LEVEL, first, AV_FRAME_DATA_CONTENT_LIGHT_LEVEL);
    if (display == nullptr && content == nullptr) return std::nullopt;
    Mastering found;
    for (std::size_t i = 0; display != nullptr && display->has_primaries != 0 && i < 8; ++i)
        found.display[i] =
            av_q2d(i < 6 ? display->display_primaries[i / 2][i % 2] : display->white_point[i % 2]);
    if (display != nullptr && display->has_luminance != 0 && av_q2d(display->max_luminance) >= 5) {
        found.darkest = av_q2d(display->min_luminance);
        found.brightest = std::min(av_q2d(display->max_luminance), 10000.0);
    }
    if (content != nullptr) {
        found.content_peak = static_cast<int>(std::min(content->MaxCLL, 10000U));
        found.content_average = static_cast<int>(std::min(content->MaxFALL, 10000U));
    }
    return found;
}

}  // namespace

void apply_container(AVFormatContext& file, AVStream& stream, AVFrame& frame) {
    const AVCodecParameters& stated = *stream.codecpar;
    fill_in(frame.color_primaries, stated.color_primaries, AVCOL_PRI_UNSPECIFIED);
    fill_in(frame.color_trc, stated.color_trc, AVCOL_TRC_UNSPECIFIED);
    fill_in(frame.colorspace, stated.color_space, AVCOL_SPC_UNSPECIFIED);
    fill_in(frame.color_range, stated.color_range, AVCOL_RANGE_UNSPECIFIED);
    fill_in(frame.chroma_location, stated.chroma_location, AVCHROMA_LOC_UNSPECIFIED);
    // A transport stream's own aspect is only that of its first frame.
    if (frame.sample_aspect_ratio.num <= 0 || (file.iformat->flags & AVFMT_TS_DISCONT) == 0)
        frame.sample_aspect_ratio = av_guess_sample_aspect_ratio(&file, &stream, &frame);
#if LIBAVCODEC_VERSION_INT >= AV_VERSION_INT(61, 10, 100)
    const std::span crop = side_data_of(stream, AV_PKT_DATA_FRAME_CROPPING);
    if (crop.size() < 16) return;
    const std::string_view sides(reinterpret_cast<const char*>(crop.data()), crop.size());
    frame.crop_top = media::number_at(sides, 0, 4);
    frame.crop_bottom = media::number_at(sides, 4, 4);
    frame.crop_left = media::number_at(sides, 8, 4);
    frame.crop_right = media::number_at(sides, 12, 4);
    av_frame_apply_cropping(&frame, AV_FRAME_CROP_UNALIGNED);
#endif
}

int describe_movie(const AVFormatContext& file, const AVStream& stream, const AVFrame& first,
                   MovieInfo& info) {
    const AVPixFmtDescriptor& layout = layout_of(first);
    const int orientation = orientation_of(side_data<std::int32_t>(
        stream, AV_PKT_DATA_DISPLAYMATRIX, first, AV_FRAME_DATA_DISPLAYMATRIX));
    if (first.sample_aspect_ratio.num > 0)
        info.aspect = {first.sample_aspect_ratio.num, first.sample_aspect_ratio.den};
    info.size = {first.width, first.height};
    if (orientation > 4) {
        std::swap(info.size.width, info.size.height);
        std::swap(info.aspect.over, info.aspect.under);
    }
    info.colours = colours_of(first, layout);
    if (orientation == 1) info.first_field = first_field_of(first);
    info.time_code = tag_of(stream.metadata, "timecode");
    if (info.time_code.empty()) info.time_code = tag_of(file.metadata, "timecode");
    info.format = description_of(first, layout, info.colours, orientation);
    info.has_alpha =
        info.format.alpha != Alpha::opaque && (layout.flags & AV_PIX_FMT_FLAG_PAL) == 0;
    info.mastering = mastering_of(stream, first);
    return orientation;
}

}  // namespace baton::video
