#include "baton/video.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "core/fields.hpp"
#include "core/text.hpp"
#include "media/pictures/ffmpeg.hpp"

namespace baton::video {

namespace {

/// A render's data window may change from frame to frame, and all frames must have one size.
Overscan overscan_of(const std::vector<std::string>& references) {
    Overscan most;
    for (const std::string& reference : references) {
        const Path path = media::parse_reference(reference).path;
        if (!media::is_exr(read_head(path, 4))) continue;
        const Overscan own = media::exr_overscan(path);
        for (const auto side :
             {&Overscan::left, &Overscan::bottom, &Overscan::right, &Overscan::top})
            most.*side = std::max(most.*side, own.*side);
    }
    return most;
}

/// The brightest that its metadata promises, in nits. HLG's is fixed by the display that baton
/// assumes.
double peak_of(const MovieInfo& movie, const ColourSpace& space) {
    if (space.transfer != Transfer::pq || !movie.mastering) return media::Origin{}.peak;
    return movie.mastering->content_peak > 0 ? movie.mastering->content_peak
                                             : movie.mastering->brightest;
}

}  // namespace

Ratio rate_of(double fps) {
    const double whole = std::round(fps * 1.001);
    if (whole >= 12 && whole <= 240 && std::abs(whole / 1.001 - fps) < 0.005)
        return {static_cast<int>(whole) * 1000, 1001};
    const auto thousandths = static_cast<int>(std::lround(fps * 1000));
    const int common = std::gcd(thousandths, 1000);
    return {thousandths / common, 1000 / common};
}

Ratio aspect_of(double pixel) {
    return pixel == 1 ? Ratio{} : media::ffmpeg().nearest_ratio(pixel);
}

int Timeline::index_of(int number) const {
    if (numbers.empty()) return std::clamp(number, 0, count());
    return static_cast<int>(std::ranges::lower_bound(numbers, number) - numbers.begin());
}

int Timeline::index_at(double seconds) const {
    const auto after = std::ranges::upper_bound(
        ticks, seconds / tick.value() + 1e-3, {},
        [&](std::int64_t each) { return static_cast<double>(each - ticks[0]); });
    const int shown = std::clamp(static_cast<int>(after - ticks.begin()) - 1, 0, count() - 1);
    // Matroska rounds each time to a millisecond, and so may the clip that `seconds` came from.
    const double until_next = this->seconds(shown + 1) - seconds;
    const bool is_due = until_next < std::min(0.002, seconds - this->seconds(shown));
    return is_due && shown + 1 < count() ? shown + 1 : shown;
}

Clip::Clip(const std::string& reference, media::Reading reading, std::optional<double> fps)
    : reading_(std::move(reading)) {
    const std::map<int, std::string> files = media::numbered_files(reference);
    if (files.empty()) {
        const media::Reference named = media::parse_reference(reference);
        if (named.raw) reading_.space = "raw";
        movie_ = media::ffmpeg().open_movie(named.path);
        timeline_ = movie_->info().timeline;
        notes_ = movie_->info().notes;
        hold_first();
        return;
    }
    const Ratio rate = rate_of(fps.value_or(24));
    timeline_ = {{rate.under, rate.over}, rate};
    std::vector<std::string> gaps;
    for (const auto& [number, file] : files) {
        const int expected = files_.empty() ? number : timeline_.numbers.back() + 1;
        if (number == expected + 1) gaps.push_back(std::to_string(expected));
        if (number > expected + 1) gaps.push_back(fmt::format("{} to {}", expected, number - 1));
        timeline_.numbers.push_back(number);
        timeline_.ticks.push_back(number - files.begin()->first);
        files_.push_back(file);
    }
    timeline_.ticks.push_back(timeline_.ticks.back() + 1);
    if (gaps.size() > 9) {
        gaps[8] = fmt::format("and {} more gaps", gaps.size() - 8);
        gaps.resize(9);
    }
    if (!gaps.empty())
        notes_ = {fmt::format("warning: {}: missing frames: {}", reference, join(gaps, ", "))};
    const media::Numbered name = media::parse_numbered(reference).value();
    const std::string negative =
        fmt::format("{}{:0{}}{}", name.before, -1, name.digits, name.after);
    if (std::error_code missing; exists(media::parse_reference(negative).path, missing))
        notes_.push_back(fmt::format("warning: {}: frames below 0 are left out", reference));
    if (reading_.overscan) reading_.overscan = overscan_of(files_);
    hold_first();
}

void Clip::hold_first() {
    held_ = read(held_index_ = 0);
    origin_ = held_.origin;
}

Clip::~Clip() = default;

media::Picture Clip::read(int index) {
    if (!movie_) return media::read_picture(files_.at(index), reading_);
    Image image = movie_->frame(index);
    if (!reading_.space.empty())
        image.format.space = reading_.space == "raw" ? linear_space : named_space(reading_.space);
    image.format.alpha = reading_.alpha.value_or(image.format.alpha);
    const MovieInfo& info = movie_->info();
    const ColourSpace space = space_of(image.format);
    media::Origin origin{
        .bits = image.format == Format::rgba8 ? 8
                : image.format.bits > 0       ? image.format.bits
                                              : 16,
        .has_alpha = reading_.alpha ? is_coverage(*reading_.alpha) : info.has_alpha,
        .space = space,
        .peak = peak_of(info, space),
        .aspect = info.aspect.value()};
    return {std::move(image), std::move(origin)};
}

Field Clip::field_at(double seconds) const {
    const Field first = movie_ ? movie_->info().first_field : Field::none;
    const int index = timeline_.index_at(seconds);
    // The margin is for the rounding of a time that is exactly between two frames.
    const double middle = std::lerp(timeline_.seconds(index), timeline_.seconds(index + 1), 0.49);
    if (first == Field::none || seconds < middle) return first;
    return first == Field::top ? Field::bottom : Field::top;
}

media::Picture Clip::picture(int index, Field field) {
    if (index != held_index_ && field == Field::none) {
        held_index_ = -1;
        held_ = {};
        return read_ahead(index);
    }
    if (index != held_index_) held_ = read_ahead(index);
    held_index_ = index;
    media::Picture picture = held_;
    if (field != Field::none) picture.image = picture_of_field(std::move(picture.image), field);
    return picture;
}

media::Picture Clip::read_ahead(int index) {
    std::future<media::Picture> ahead = std::move(ahead_);
    const bool guessed = ahead.valid() && ahead_index_ == index;
    if (ahead.valid()) ahead.wait();
    media::Picture found = guessed ? ahead.get() : read(index);
    ahead_index_ = index + 1;
    if (ahead_index_ < timeline_.count())
        ahead_ = std::async(std::launch::async, &Clip::read, this, ahead_index_);
    return found;
}

}  // namespace baton::video
