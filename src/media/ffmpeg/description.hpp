// What a movie says of its pictures: their colours, layout, orientation and fields.
#pragma once

#include "media/ffmpeg/libav.hpp"

namespace baton::video {

/// Gives a decoded frame the container's crop and pixel aspect, and the colour tags that it lacks.
void apply_container(AVFormatContext& file, AVStream& stream, AVFrame& frame);

/// Fills what `info` says of the pictures. Returns the turn that makes them upright, as in EXIF.
int describe_movie(const AVFormatContext& file, const AVStream& stream, const AVFrame& first,
                   MovieInfo& info);

}  // namespace baton::video
