// A movie or a run of numbered pictures, as frames on a timeline.
#pragma once

#include <future>

#include "media/pictures/picture.hpp"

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
    std::vector<int> numbers{};  ///< Of numbered pictures. A movie's frames count from 0.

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

class Movie;

class Clip {
public:
    /// `fps` is for numbered pictures.
    Clip(const std::string& reference, io::Reading reading, std::optional<double> fps);
    ~Clip();

    /// Meanwhile the next one is read on another thread.
    io::Picture picture(int index);
    [[nodiscard]] const Timeline& timeline() const { return timeline_; }
    /// Null for numbered pictures.
    [[nodiscard]] const Movie* movie() const { return movie_.get(); }
    /// Such as the gaps in the numbers.
    [[nodiscard]] const std::vector<std::string>& notes() const { return notes_; }

private:
    io::Picture read(int index);

    io::Reading reading_;
    Timeline timeline_;
    std::unique_ptr<Movie> movie_;
    std::vector<std::string> files_;
    std::vector<std::string> notes_;
    int ahead_index_ = -1;
    std::future<io::Picture> ahead_;
};

}  // namespace baton::video
