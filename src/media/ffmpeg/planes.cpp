#include "media/ffmpeg/planes.hpp"

#include <algorithm>
#include <cstring>

namespace baton::video {
namespace {

const AVPixFmtDescriptor& layout_of(const AVFrame& frame) {
    return *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
}

}  // namespace

Fields fields_of(const AVFrame& frame) {
#ifdef AV_FRAME_FLAG_INTERLACED
    const bool interlaced = (frame.flags & AV_FRAME_FLAG_INTERLACED) != 0;
    const bool top = (frame.flags & AV_FRAME_FLAG_TOP_FIELD_FIRST) != 0;
#else
    const bool interlaced = frame.interlaced_frame != 0;
    const bool top = frame.top_field_first != 0;
#endif
    return !interlaced ? Fields::none : top ? Fields::top : Fields::bottom;
}

void set_fields(AVFrame& frame, Fields fields) {
#ifdef AV_FRAME_FLAG_INTERLACED
    if (fields != Fields::none) frame.flags |= AV_FRAME_FLAG_INTERLACED;
    if (fields == Fields::top) frame.flags |= AV_FRAME_FLAG_TOP_FIELD_FIRST;
#else
    frame.interlaced_frame = fields != Fields::none ? 1 : 0;
    frame.top_field_first = fields == Fields::top ? 1 : 0;
#endif
}

bool has_field_chroma(const AVFrame& frame) {
    return fields_of(frame) != Fields::none && frame.height % 4 == 0 &&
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
        av_image_copy_plane(reinterpret_cast<std::uint8_t*>(plane.pixels.data()), row,
                            frame.data[index], frame.linesize[index], row, own.height);
        plane = oriented(std::move(plane), orientation);
        image.pixels.insert(image.pixels.end(), plane.pixels.begin(), plane.pixels.end());
    }
    return image;
}

void fill_frame(AVFrame& frame, const std::byte* planes, Size size,
                const ImageDescription& format) {
    const std::size_t sample = PixelLayout(format).channel_bytes;
    for (int index = 0; index < 3; ++index) {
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
