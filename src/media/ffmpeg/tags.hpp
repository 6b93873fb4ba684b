// Carries what a movie says of itself into a new file: tags, chapters and the marks of 360° and 3D.
#pragma once

#include "media/ffmpeg/libav.hpp"

namespace baton::video {

/// All but those that describe how the track was encoded.
void copy_track_tags(const AVStream& from, AVStream& to, const Target& target);

/// The tags and chapters of the file, and the tags and marks of its video, which is the first
/// stream of `to`. Its other streams must be there. Adds to the muxer's options, and returns the
/// losses.
std::vector<std::string> copy_movie_tags(const AVFormatContext& from, AVFormatContext& to,
                                         const Target& target, Dictionary& options);

}  // namespace baton::video
