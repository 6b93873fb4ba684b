// Encodes sound or subtitles anew, for a container that cannot hold them as they are.
#pragma once

#include "media/ffmpeg/libav.hpp"

namespace baton::video {

class Recoder {
public:
    /// Takes a packet whose times are in the encoder's ticks.
    using Output = std::function<void(AVPacket&)>;

    virtual ~Recoder() = default;
    /// Null is the end. A packet that cannot be decoded is skipped.
    virtual void recode(const AVPacket* packet, const Output& write) = 0;

    Owner<AVCodecContext> decoder;
    Owner<AVCodecContext> encoder;
};

/// Each is null if FFmpeg cannot decode the track, or cannot encode it so. Errors name `path`.
std::unique_ptr<Recoder> sound_recoder(const AVStream& track, const char* encoder,
                                       const Path& path);
std::unique_ptr<Recoder> subtitle_recoder(const AVStream& track, const char* encoder,
                                          const Path& path);

}  // namespace baton::video
