// Reads a movie through once, without decoding, to learn its frames' times and whether it is whole.
#pragma once

#include "media/ffmpeg/libav.hpp"

namespace baton::video {

struct PacketIndex {
    int stream = 0;
    std::vector<std::int64_t> key_frames{};  ///< Their ticks, in order.
    std::int64_t usual_length = 1;           ///< Of a frame, in ticks.
    bool are_timed = false;                  ///< False if frames can only be counted.
    bool needs_decoding = false;             ///< Some times are missing, repeat or start again.
    bool is_cut_short = false;               ///< Only a stream that states no length opens so.
};

/// Fills the timeline, the start and the notes of `info`, which has its path. Throws if the file is
/// shorter than it says.
PacketIndex index_packets(MovieInfo& info);

}  // namespace baton::video
