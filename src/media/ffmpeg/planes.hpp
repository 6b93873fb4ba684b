// Between FFmpeg's frames and images whose planes follow each other.
#pragma once

#include "media/ffmpeg/libav.hpp"

namespace baton::video {

inline const AVPixFmtDescriptor& layout_of(const AVFrame& frame) {
    return *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
}
/// True for RGB in integers of more than 8 bits. The scaler would lose the last of them.
bool is_deep_rgb(const AVPixFmtDescriptor& layout);
bool has_full_range(const AVFrame& frame);
/// FFmpeg's format for such planes of YCbCr, in this machine's byte order. It may be none.
AVPixelFormat planar_format(Size subsampling, int bits, bool has_alpha);
/// The format that an encoder takes for images with this description.
AVPixelFormat encoded_format(const ImageDescription& format);

Field first_field_of(const AVFrame& frame);
void set_first_field(AVFrame& frame, Field field);
/// True if each field has rows of chroma of its own, for two of its rows each.
bool has_field_chroma(const AVFrame& frame);

/// Planar YCbCr, or RGBA, turned as the EXIF orientation says. `format` describes the result.
Image image_of(const AVFrame& frame, const ImageDescription& format, int orientation);
/// Copies planar YCbCr, or RGBA. The edges are repeated into any padding that the frame has.
void fill_frame(AVFrame& frame, const std::byte* planes, Size size, const ImageDescription& format);

}  // namespace baton::video
