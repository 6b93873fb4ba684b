// Between FFmpeg's frames and images whose planes follow each other.
#pragma once

#include "media/ffmpeg/libav.hpp"

namespace baton::video {

Fields fields_of(const AVFrame& frame);
void set_fields(AVFrame& frame, Fields fields);
/// True if each field has rows of chroma of its own, for two of its rows each.
bool has_field_chroma(const AVFrame& frame);

/// Planar YCbCr, or RGBA, turned as the EXIF orientation says. `format` describes the result.
Image image_of(const AVFrame& frame, const ImageDescription& format, int orientation);
/// Copies planar YCbCr. The edges are repeated into any padding that the frame has.
void fill_frame(AVFrame& frame, const std::byte* planes, Size size, const ImageDescription& format);

}  // namespace baton::video
