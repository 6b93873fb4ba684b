// Movies and runs of numbered pictures, in libbaton_media. FFmpeg is loaded for the first movie.
#pragma once

#include <future>

#include "baton/pictures.hpp"

#pragma GCC visibility push(default)
namespace baton::video {

struct Ratio {
    int over = 1;
    int under = 1;
    [[nodiscard]] double value() const { return static_cast<double>(over) / under; }
};
/// 23.976 and its kin become the fractions of 1001 that they stand for.
Ratio rate_of(double fps);
/// The nearest with small terms.
Ratio aspect_of(double pixel);

/// When each frame is shown.
struct Timeline {
    Ratio tick;  ///< In seconds.
    Ratio rate;  ///< The usual number of frames in a second.
    /// One for each frame, and then the end of the last.
    std::vector<std::int64_t> ticks{};
    std::vector<int> numbers{};  ///< A sequence's file numbers. Movies count from 0.

    [[nodiscard]] int count() const { return static_cast<int>(ticks.size()) - 1; }
    /// From the first frame. `count()` gives the end.
    [[nodiscard]] double seconds(int index) const {
        return static_cast<double>(ticks.at(index) - ticks[0]) * tick.over / tick.under;
    }
    [[nodiscard]] int number(int index) const {
        return numbers.empty() ? index : numbers.at(index);
    }
    /// The first frame that has this number or a higher one; `count()` if there is none.
    [[nodiscard]] int index_of(int number) const;
    /// The frame that is showing then, or the nearest.
    [[nodiscard]] int index_at(double seconds) const;
};

/// A movie's colour tags, in the numbers of ITU-T H.273. The default is Rec.709.
struct Colours {
    int primaries = 1;
    int transfer = 1;
    int matrix = 1;

    /// Players show the curves of SDR video as they show sRGB, so baton takes them for that.
    [[nodiscard]] ColourSpace space() const;
    [[nodiscard]] YCbCr::Matrix ycbcr_matrix() const;
};

/// HDR10's metadata. The defaults are those of a usual P3 display.
struct Mastering {
    Primaries display{0.68, 0.32, 0.265, 0.69, 0.15, 0.06, 0.3127, 0.329};
    double darkest = 0.0001;  ///< The display's, in nits.
    double brightest = 1000;
    int content_peak = 0;     ///< The nits of the brightest pixel (MaxCLL); 0 if unknown.
    int content_average = 0;  ///< The mean nits of the brightest frame (MaxFALL); 0 if unknown.
};

struct MovieInfo {
    Path path;
    Timeline timeline{};
    Size size{};     ///< Upright, as all its frames are given.
    Ratio aspect{};  ///< A pixel's width over its height.
    Colours colours{};
    ImageDescription format{};  ///< Planar YCbCr as it is stored, or else RGBA.
    bool has_alpha = false;  ///< False too for a GIF that starts opaque, though `format` has alpha.
    double start = 0;        ///< The second at which its earliest stream starts.
    std::optional<Mastering> mastering{};
    Field first_field = Field::none;  ///< The one that is shown first, if it is interlaced.
    std::string time_code{};
    std::vector<double>
        joins{};  ///< Seconds that are added to its times wherever they start again.
    std::vector<std::string> notes{};
};

/// Reads the frames of a video file, in any order. Errors name the file.
class Movie {
public:
    virtual ~Movie() = default;
    [[nodiscard]] virtual const MovieInfo& info() const = 0;
    /// Upright, and as `MovieInfo::format` says.
    virtual Image frame(int index) = 0;
};

/// A movie or a run of numbered pictures, as frames on a timeline. A movie is read through once
/// when it is opened, without decoding, so that one which is cut short fails at once.
class Clip {
public:
    /// `fps` is for numbered pictures.
    Clip(const std::string& reference, media::Reading reading, std::optional<double> fps);
    ~Clip();

    /// Meanwhile the next one is read on another thread. With a field, it is made from that alone.
    media::Picture picture(int index, Field field = Field::none);
    /// The field that is showing then, if the clip is interlaced.
    [[nodiscard]] Field field_at(double seconds) const;
    /// As its first picture has it.
    [[nodiscard]] const media::Origin& origin() const { return origin_; }
    [[nodiscard]] const Timeline& timeline() const { return timeline_; }
    /// Null for numbered pictures.
    [[nodiscard]] const Movie* movie() const { return movie_.get(); }
    /// Such as the gaps in the numbers.
    [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

private:
    void hold_first();
    media::Picture read(int index);
    media::Picture read_ahead(int index);

    media::Reading reading_;
    Timeline timeline_;
    std::unique_ptr<Movie> movie_;
    std::vector<std::string> files_;
    std::vector<std::string> notes_;
    media::Origin origin_;
    int held_index_ = -1;
    media::Picture held_;  ///< The first picture, or the last whose fields were asked for.
    int ahead_index_ = -1;
    std::future<media::Picture> ahead_;
};

constexpr std::string_view codec_names = "h264 h265 av1 vp9 prores ffv1";

/// True for the extensions that `Encoder` writes.
bool is_movie_file(const Path& path);

struct Options {
    std::string codec{};
    std::optional<int> quality{};  ///< The codec's constant rate factor; lower is better.
    std::optional<int> bits{};
    std::string space{};
    bool live = false;     ///< A recording, as an MP4.
    bool metadata = true;  ///< False leaves out the source's tags, such as its date and place.
};

/// What a video is made from.
struct Source {
    media::Origin origin{};
    const MovieInfo* movie = nullptr;
    bool is_changed = true;  ///< False if its frames only pass through.
};

struct Target {
    Path path;
    std::string codec{};
    std::string encoder{};      ///< FFmpeg's name for the codec's encoder.
    std::string container{};    ///< FFmpeg's name for the kind of file.
    ImageDescription format{};  ///< What the encoder takes, and so what the pipeline should give.
    int quality = 0;
    bool live = false;
    Colours colours{};
    Ratio tick{};  ///< In seconds.
    Ratio rate{};
    Ratio aspect{};
    std::optional<Mastering> mastering{};
    Field first_field = Field::none;
    std::string time_code{};
    bool holds_last_frame = false;  ///< That frame is longer or shorter than the one before it.

    Path source{};  ///< The movie whose other tracks, chapters and tags are kept.
    bool keeps_metadata = true;
    double start = 0;                ///< That movie's time at tick 0, in seconds.
    std::int64_t delay = 0;          ///< The tick of the first frame, if the sound starts earlier.
    std::vector<double> joins{};     ///< The joins of that movie.
    std::optional<double> length{};  ///< For a part of that movie, the seconds that it lasts.
    std::vector<std::string> losses{};  ///< What the source has and the file will not, as clauses.
};
/// By default it keeps the source's depth, range, alpha and colours, as far as the codec can. Only
/// H.264 is 8-bit SDR unless more is asked. Throws `usage` if what is asked cannot be met.
Target target_for(const Path& path, const Options& asked, const Source& source = {});

/// Makes the target progressive, which is a loss, if it cannot keep the fields of frames of this
/// size.
void settle_fields(Target& target, Size size);

/// Writes a video file. It appears, or replaces an older one, only when it is whole. A live
/// recording is written in place instead, and can be played however early it ends.
class Encoder {
public:
    virtual ~Encoder() = default;
    /// Takes `Target::format`; or sRGB rgba8 of any size, which FFmpeg scales and converts. The
    /// frame is shown from `tick` until `end`.
    virtual void write(const void* pixels, Size size, const ImageDescription& format,
                       std::int64_t tick, std::int64_t end) = 0;
    virtual void finish() = 0;

    std::vector<std::string> losses;  ///< Beyond those of the target.
};

std::unique_ptr<Encoder> make_encoder(const Target& target, Size size);

}  // namespace baton::video
#pragma GCC visibility pop
