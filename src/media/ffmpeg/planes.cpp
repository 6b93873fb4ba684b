#include "media/ffmpeg/planes.hpp"

#include <algorithm>
#include <cstring>

namespace baton::video {
namespace {

/// RGB of any layout, as four words for each pixel. Each keeps its own number of bits.
void read_rgb(const AVFrame& frame, Image& image) {
    const AVPixFmtDescriptor& layout = layout_of(frame);
    std::array<const std::uint8_t*, 4> planes{frame.data[0], frame.data[1], frame.data[2],
                                              frame.data[3]};
    auto* to = reinterpret_cast<std::uint16_t*>(image.pixels.data());
    std::vector<std::uint16_t> samples(frame.width);
    for (int y = 0; y < frame.height; ++y, to += 4 * samples.size()) {
        for (int c = 0; c < 4; ++c) {
            if (c < layout.nb_components)
                av_read_image_line(samples.data(), planes.data(), frame.linesize, &layout, 0, y, c,
                                   frame.width, 0);
            if (c >= layout.nb_components)
                std::ranges::fill(samples, (1 << layout.comp[0].depth) - 1);
            for (std::size_t x = 0; x < samples.size(); ++x) to[4 * x + c] = samples[x];
        }
    }
}

template <class Sample>
void write_rgb(AVFrame& frame, const Sample* from) {
    const AVPixFmtDescriptor& layout = layout_of(frame);
    // FFmpeg adds each sample's bits to those that are there.
    for (const AVBufferRef* buffer : frame.buf) {
        if (buffer != nullptr) std::memset(buffer->data, 0, buffer->size);
    }
    std::vector<std::uint16_t> samples(frame.width);
    for (int y = 0; y < frame.height; ++y, from += 4 * samples.size()) {
        for (int c = 0; c < layout.nb_components; ++c) {
            for (std::size_t x = 0; x < samples.size(); ++x) samples[x] = from[4 * x + c];
            av_write_image_line(samples.data(), frame.data, frame.linesize, &layout, 0, y, c,
                                frame.width);
        }
    }
}

}  // namespace

bool is_deep_rgb(const AVPixFmtDescriptor& layout) {
    constexpr auto kinds = AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_FLOAT | AV_PIX_FMT_FLAG_BAYER;
    return (layout.flags & kinds) == AV_PIX_FMT_FLAG_RGB && layout.comp[0].depth > 8 &&
           layout.comp[0].depth <= 16;
}

bool has_full_range(const AVFrame& frame) {
    const AVPixFmtDescriptor& layout = layout_of(frame);
    // Grey is taken for full unless it says otherwise, as FFmpeg takes it.
    if (layout.nb_components < 3) return frame.color_range != AVCOL_RANGE_MPEG;
    return frame.color_range == AVCOL_RANGE_JPEG ||
           std::string_view(layout.name).starts_with("yuvj");
}

AVPixelFormat planar_format(Size subsampling, int bits, bool has_alpha) {
    const auto [across, down] = subsampling;
    if (down > 2 && across != 4) return AV_PIX_FMT_NONE;
    // As in 4:2:0, the digits are the samples of chroma in a block's first four pixels and in its
    // second four.
    return av_get_pix_fmt(fmt::format("yuv{}4{}{}p{}", has_alpha ? "a" : "", 4 / across,
                                      down > 1 ? 0 : 4 / across,
                                      bits > 8 ? std::to_string(bits) : "")
                              .c_str());
}

AVPixelFormat encoded_format(const ImageDescription& format) {
    const int bits = format == Format::rgba8 ? 8 : format.bits > 0 ? format.bits : 16;
    if (format.ycbcr)
        return planar_format(format.ycbcr->subsampling, bits, format.ycbcr->has_alpha);
    const bool has_alpha = format.alpha == Alpha::straight;
    if (bits == 8) return has_alpha ? AV_PIX_FMT_RGB32 : AV_PIX_FMT_0RGB32;
    return av_get_pix_fmt(fmt::format("gbr{}p{}", has_alpha ? "a" : "", bits).c_str());
}

Field first_field_of(const AVFrame& frame) {
#ifdef AV_FRAME_FLAG_INTERLACED
    const bool interlaced = (frame.flags & AV_FRAME_FLAG_INTERLACED) != 0;
    const bool top = (frame.flags & AV_FRAME_FLAG_TOP_FIELD_FIRST) != 0;
#else
    const bool interlaced = frame.interlaced_frame != 0;
    const bool top = frame.top_field_first != 0;
#endif
    return !interlaced ? Field::none : top ? Field::top : Field::bottom;
}

void set_first_field(AVFrame& frame, Field field) {
#ifdef AV_FRAME_FLAG_INTERLACED
    if (field != Field::none) frame.flags |= AV_FRAME_FLAG_INTERLACED;
    if (field == Field::top) frame.flags |= AV_FRAME_FLAG_TOP_FIELD_FIRST;
#else
    frame.interlaced_frame = field != Field::none ? 1 : 0;
    frame.top_field_first = field == Field::top ? 1 : 0;
#endif
}

bool has_field_chroma(const AVFrame& frame) {
    return first_field_of(frame) != Field::none && frame.height % 4 == 0 &&
           layout_of(frame).log2_chroma_h == 1;
}

Image image_of(const AVFrame& frame, const ImageDescription& format, int orientation) {
    const Size size =
        orientation > 4 ? Size{frame.height, frame.width} : Size{frame.width, frame.height};
    Image image{size, format, {}};
    image.pixels.reserve(byte_count(format, size));
    ImageDescription samples = format.storage;
    if (format.ycbcr) samples.packing = {1};
    for (int index = 0; index < (format.ycbcr ? PixelLayout(format).channels : 1); ++index) {
        Size own = format.ycbcr ? plane_size(*format.ycbcr, size, index) : size;
        if (orientation > 4) std::swap(own.width, own.height);
        Image plane = Image::zeroed(own, samples);
        const int row = static_cast<int>(plane.pixels.size()) / own.height;
        if (!format.ycbcr && format == Format::rgba16) {
            read_rgb(frame, plane);
        } else {
            av_image_copy_plane(reinterpret_cast<std::uint8_t*>(plane.pixels.data()), row,
                                frame.data[index], frame.linesize[index], row, own.height);
        }
        plane = oriented(std::move(plane), orientation);
        image.pixels.insert(image.pixels.end(), plane.pixels.begin(), plane.pixels.end());
    }
    return image;
}

void fill_frame(AVFrame& frame, const std::byte* planes, Size size,
                const ImageDescription& format) {
    if (!format.ycbcr && format == Format::rgba8)
        return write_rgb(frame, reinterpret_cast<const std::uint8_t*>(planes));
    if (!format.ycbcr) return write_rgb(frame, reinterpret_cast<const std::uint16_t*>(planes));
    const std::size_t sample = PixelLayout(format).channel_bytes;
    for (int index = 0; index < PixelLayout(format).channels; ++index) {
        const Size own = plane_size(format.ycbcr.value(), size, index);
        const Size padded = plane_size(*format.ycbcr, {frame.width, frame.height}, index);
        const std::size_t length = own.width * sample;
        for (std::ptrdiff_t y = 0; y < padded.height; ++y) {
            std::uint8_t* row = frame.data[index] + y * frame.linesize[index];
            std::memcpy(row, planes + std::min<std::size_t>(y, own.height - 1) * length, length);
            if (padded.width > own.width) std::memcpy(row + length, row + length - sample, sample);
        }
        planes += own.height * length;
    }
}

}  // namespace baton::video
