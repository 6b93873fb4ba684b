#include "demo/ui/recorder.hpp"

#include "core/error.hpp"
#include "demo/ui/screenshots.hpp"
#include "media/pictures/screenshot.hpp"

namespace baton::ui {
namespace {

constexpr std::size_t most_waiting = 6;
constexpr int usual_length = 16;  // In ticks, which are milliseconds.

}  // namespace

void Recorder::start() {
    if (busy()) bad_usage("the last recording is still being saved");
    const std::string stem = media::new_screenshot_stem();
    path_ = stem + ".mp4";
    for (int attempt = 2; exists(path_); ++attempt) path_ = fmt::format("{}-{}.mp4", stem, attempt);
    recording_ = true;
    taken_ = left_out_ = 0;
}

void Recorder::take(std::array<int, 2> corner, Size size) {
    if (!recording_ || size.empty()) return;
    if (taken_ == 0) clock_.lap();
    const auto tick = static_cast<std::int64_t>(clock_.elapsed());
    if (taken_ > 0 && tick < last_tick_ + usual_length / 2) return;
    if (waiting_.size() >= most_waiting) {
        ++left_out_;
        return;
    }
    spare_.remove_if([&](const Frame& frame) { return frame.size != size; });
    if (spare_.empty()) spare_.push_back({gl::MappedBuffer(4 * size.area()), size});
    waiting_.splice(waiting_.end(), spare_, spare_.begin());
    Frame& frame = waiting_.back();
    read_back_buffer(frame.pixels, size, corner);
    frame.copied = gl::make_fence();
    frame.tick = last_tick_ = tick;
    ++taken_;
}

void Recorder::encode_next() {
    const auto is_copied = [](const Frame& frame) {
        return glClientWaitSync(frame.copied.get(), 0, 0) != GL_TIMEOUT_EXPIRED;
    };
    while (!waiting_.empty() && is_copied(waiting_.front()))
        encoding_.splice(encoding_.end(), waiting_, waiting_.begin());
    if (encoding_.empty()) return;
    work_ = std::async(std::launch::async, [this] {
        for (const Frame& frame : encoding_) {
            if (!encoder_) {
                video::Target target = video::target_for(path_, {.live = true});
                target.tick = {1, 1000};
                target.rate = {60, 1};
                encoder_ = video::make_encoder(target, frame.size);
            }
            encoder_->write(frame.pixels.host, frame.size, Format::rgba8, frame.tick,
                            frame.tick + usual_length);
        }
    });
}

std::optional<std::string> Recorder::poll() {
    if (!busy() ||
        (work_.valid() && work_.wait_for(std::chrono::seconds(0)) != std::future_status::ready))
        return {};
    spare_.splice(spare_.end(), encoding_);
    try {
        if (work_.valid()) work_.get();
    } catch (const Error& error) {
        *this = {};
        throw Error(
            error.kind(),
            fmt::format("{}; the recording has ended, and its file holds what was written before",
                        error.what()));
    } catch (...) {
        *this = {};
        throw;
    }
    if (recording_ || !waiting_.empty()) {
        encode_next();
    } else if (encoder_) {
        work_ = std::async(std::launch::async, [this] { std::exchange(encoder_, {})->finish(); });
    } else {
        spare_.clear();
        const Path path = absolute(std::exchange(path_, {}));
        if (taken_ > 0)
            return fmt::format("recorded {} frames, and left out {}, in {}", taken_, left_out_,
                               path.string());
    }
    return {};
}

}  // namespace baton::ui
