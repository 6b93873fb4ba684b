// Carries a movie's sound into another container: copied where that may hold it, else encoded anew.
#pragma once

#include "baton/video.hpp"
#include "media/ffmpeg/libav.hpp"

namespace baton::video {

class Sound {
public:
    /// Adds a stream to `out` for each one in the target's source of sound.
    Sound(const Target& target, AVFormatContext& out);

    /// Writes what starts before this second of the output.
    void write_until(double seconds);
    void finish();

    std::vector<std::string> notes;

private:
    struct Track {
        AVStream* out = nullptr;
        Owner<AVCodecContext> decoder{};
        Owner<AVCodecContext> encoder{};
        Owner<SwrContext> resampler{};
        std::optional<std::int64_t> next_sample{};
        std::int64_t shift = 0;  ///< What is added to the source's times, in its ticks.
        std::size_t joins = 0;   ///< How often they have started again.
        std::optional<std::int64_t> last_read{};  ///< The last packet's time in the source.
        std::optional<std::int64_t> last_kept{};  ///< The last kept packet's time in the output.
    };

    void add_encoder(Track& track, const AVStream& in);
    /// Gives `packet_` its time in the output. False if it is too late for that time.
    bool place(Track& track, AVRational tick);
    void fill_gap(Track& track, std::int64_t until);
    void write(Track& track, AVPacket& packet, AVRational tick);
    /// Null is the end, in each.
    void decode(Track& track, const AVPacket* packet);
    void encode(Track& track, const AVFrame* frame);
    void encode_whole_frames(Track& track, bool last);

    Path source_;
    Path destination_;
    double from_;  ///< The source's second that becomes 0.
    bool trim_;
    std::vector<double> joins_;
    Owner<AVFormatContext> in_;
    AVFormatContext& out_;
    std::map<int, Track> tracks_;  ///< By the index of the source's stream.
    Owner<AVPacket> packet_{av_packet_alloc()};
    bool held_ = false;  ///< `packet_` has been read, but its time has not come.
};

}  // namespace baton::video
