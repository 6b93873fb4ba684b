// Reads the frames of a video file, in any order. Errors name the file.
#pragma once

#include "media/video/clip.hpp"
#include "media/video/colours.hpp"

namespace baton::video {

/// Which of an interlaced frame's rows are shown first.
enum class Fields { none, top, bottom };

struct MovieInfo {
    Path path;
    Timeline timeline{};
    Size size{};     ///< Upright, as all its frames are given.
    Ratio aspect{};  ///< Of a pixel, width over height.
    Colours colours{};
    bool has_alpha = false;
    bool has_samples = false;  ///< It is planar YUV, which `Movie::samples` can give.
    bool has_subtitles = false;
    double start = 0;  ///< The second at which its earliest stream starts.
    /// The nits of the display that it was mastered on, and of its brightest pixel; 0 if unknown.
    double display_peak = 0;
    int content_peak = 0;
    Fields fields = Fields::none;
    std::string time_code{};
    std::vector<double> joins{};  ///< As in `MendedTimes`, in seconds.
    std::vector<std::string> notes{};
};

class Movie {
public:
    /// Goes through the file once, without decoding, so that one which is cut short fails here.
    explicit Movie(const Path& path);
    ~Movie();

    [[nodiscard]] const MovieInfo& info() const;
    io::Picture picture(int index, const io::Reading& reading);
    /// Y, Cb, Cr and alpha in the place of RGBA, top row first. Chroma is repeated, not filtered,
    /// so that the encoder's averages give it back exactly.
    void samples(int index, Image& into);

private:
    class Decoder;
    std::unique_ptr<Decoder> decoder_;
};

}  // namespace baton::video
