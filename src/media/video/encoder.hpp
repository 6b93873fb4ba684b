// Writes a video file. It appears, or replaces an older one, only when it is whole. A live
// recording is written in place instead, and can be played however early it ends.
#pragma once

#include "media/video/movie.hpp"

namespace baton::video {

constexpr std::string_view codec_names = "h264 h265 av1 vp9 prores ffv1";

/// True for the extensions that `Encoder` writes.
bool is_movie_file(const Path& path);

struct Wishes {
    std::string codec{};
    std::optional<int> quality{};  ///< The codec's constant rate factor; lower is better.
    std::optional<int> bits{};
    std::string space{};
    bool live = false;  ///< A recording, as an MP4.
};

struct Target {
    Path path;
    std::string codec{};
    int quality = 0;
    bool live = false;
    Colours colours{};
    Ratio tick{};  ///< In seconds.
    Ratio rate{};
    Ratio aspect{};
    double display_peak = 1000;  ///< In nits, for HDR10.
    int content_peak = 0;
    Fields fields = Fields::none;
    int rows = 0;  ///< Of the frames that have those fields.
    std::string time_code{};

    Path sound{};                 ///< The movie to take it from,
    double start = 0;             ///< and its second at tick 0.
    std::int64_t delay = 0;       ///< The tick of the first frame, if the sound starts earlier.
    std::vector<double> joins{};  ///< That movie's.
    bool part = false;            ///< The sound is cut to the frames.
};
/// An SDR source keeps its tags, so that players which ignore them show both alike. Throws `usage`
/// if the wishes cannot be met.
Target target_for(const Path& path, const Wishes& wishes, const MovieInfo* source = nullptr);

class Encoder {
public:
    Encoder(const Target& target, Size size);
    ~Encoder();

    /// Takes what `write_samples` makes, top row first. A frame is shown from `tick` until `end`.
    void write(const Image& samples, std::int64_t tick, std::int64_t end);
    /// Takes sRGB bytes, bottom row first, of any size.
    void write_rgba(const void* pixels, Size size, std::int64_t tick, std::int64_t end);
    void finish();
    /// What could not be kept.
    [[nodiscard]] std::vector<std::string> notes() const;

private:
    class Stream;
    std::unique_ptr<Stream> stream_;
};

}  // namespace baton::video
