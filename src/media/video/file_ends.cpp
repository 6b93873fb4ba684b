// The render loop's source and sinks for files.
#include <algorithm>
#include <thread>

#include "baton/media.hpp"
#include "core/error.hpp"
#include "core/files.hpp"

namespace baton::media {

std::optional<SourceFrame> ClipSource::next() {
    if (!next_) return {};
    SourceFrame frame = *std::exchange(next_, range_.after(*next_));
    Picture picture = clip_.picture(std::max(frame.index, 0), frame.field);
    if (picture.image.format != format_)
        bad_input("frame {} has another format than the first", frame.time.index);
    image_ = std::move(picture.image);
    frame.size = image_.size;
    frame.pixels = image_.pixels.data();
    frame.metadata = picture.origin;
    return frame;
}

Image PictureSink::write(Image result, const SourceFrame& frame) {
    while (pending_.size() >= std::clamp(std::thread::hardware_concurrency(), 2U, 4U)) {
        std::future<void> oldest = std::move(pending_.front());
        pending_.pop_front();
        oldest.get();
    }
    if (const auto* origin = std::any_cast<Origin>(&frame.metadata)) target_.origin = *origin;
    pending_.push_back(std::async(
        std::launch::async,
        [image = std::move(result), path = name_(frame.index), target = target_]() mutable {
            write_file(path, encode_picture(std::move(image), target));
        }));
    return {};
}

void PictureSink::finish(bool) {
    for (std::future<void>& each : std::exchange(pending_, {})) each.get();
}

Image MovieSink::write(Image result, const SourceFrame& frame) {
    if (!encoder_) {
        encoder_ = video::make_encoder(target_, result.size);
        std::vector<std::string> losses = target_.losses;
        losses.insert(losses.end(), encoder_->losses.begin(), encoder_->losses.end());
        if (!losses.empty()) note_(warning_of(target_.path, losses));
    }
    if (pending_.valid()) pending_.get();
    std::swap(result, encoding_);
    pending_ = std::async(std::launch::async, [this, index = frame.index] {
        encoder_->write(encoding_.pixels.data(), encoding_.size, encoding_.format,
                        target_.delay + range_.tick(index), target_.delay + range_.tick(index + 1));
    });
    return result;
}

void MovieSink::finish(bool complete) {
    if (pending_.valid()) pending_.get();
    if (encoder_ && complete) encoder_->finish();
}

Preset open_preset(const std::string& reference, NativeCode native) {
    return is_png_file(reference) ? parse_preset(embedded_preset(reference), reference, native)
                                  : load_preset(reference, native);
}

}  // namespace baton::media
