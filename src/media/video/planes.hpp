// Between FFmpeg's planes of Y, Cb and Cr and the pixels that kernels take and give.
#pragma once

#include "media/video/libav.hpp"
#include "media/video/movie.hpp"

namespace baton::video {

Fields fields_of(const AVFrame& frame);
void set_fields(AVFrame& frame, Fields fields);
/// True if each field has rows of chroma of its own, for two of its rows each.
bool has_field_chroma(const AVFrame& frame);

/// Into an image of the frame's size, in rgba8, or in rgba16 above 8 bits. Chroma is repeated.
void join_planes(const AVFrame& frame, Image& into);
/// Chroma is averaged over its block. The edges are repeated into any padding.
void split_planes(const Image& samples, AVFrame& frame);

}  // namespace baton::video
