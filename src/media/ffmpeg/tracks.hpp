// Carries a movie's other tracks into a new file: sound, subtitles, covers and attached files.
#pragma once

#include "media/ffmpeg/recoders.hpp"

namespace baton::video {

/// Each track is copied where the container may hold it, or else encoded anew, or else left out.
class Tracks {
public:
    /// Adds the streams to `out`. Both files must outlive this.
    Tracks(const Target& target, AVFormatContext& in, AVFormatContext& out);

    /// Writes what starts before this second of the output.
    void write_until(double seconds);
    void finish();

    std::vector<std::string> losses;

private:
    struct Track {
        AVStream* out = nullptr;
        std::unique_ptr<Recoder> recoder{};
        std::int64_t shift = 0;  ///< What is added to the source's times, in its ticks.
        std::size_t joins = 0;   ///< How often they have started again.
        std::optional<std::int64_t> last_read{};     ///< The last packet's time in the source.
        std::optional<std::int64_t> last_kept{};     ///< The last kept packet's time in the output.
        std::optional<std::int64_t> last_written{};  ///< In the output's own ticks.
    };

    AVStream& add_stream(const AVStream& like);
    /// These two return false if the file cannot have it.
    bool add_track(const AVStream& in);
    bool add_cover(const AVStream& in);
    /// Gives `packet_` its time in the output. False if it is too late for that time.
    bool place(Track& track, AVRational tick);
    /// Cuts `packet_` to the output's span, if it is a subtitle. False if it is not wanted.
    bool trim(const Track& track, AVRational tick);
    void pass_on(Track& track, AVPacket* packet, AVRational tick);

    const Target& target_;
    AVFormatContext& in_;
    AVFormatContext& out_;
    std::map<int, Track> tracks_;          ///< By the index of the source's stream.
    std::vector<Owner<AVPacket>> covers_;  ///< Those that are still to be written.
    Owner<AVPacket> packet_{av_packet_alloc()};
    bool held_ = false;  ///< `packet_` has been read, but its time has not come.
};

}  // namespace baton::video
