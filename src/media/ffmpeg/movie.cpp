// Decodes a movie's frames, in any order.

#include <algorithm>
#include <span>

#include "core/format.hpp"
#include "media/ffmpeg/description.hpp"
#include "media/ffmpeg/fitter.hpp"
#include "media/ffmpeg/packet_index.hpp"
#include "media/ffmpeg/planes.hpp"
#include "media/ffmpeg/times.hpp"

namespace baton::video {
namespace {

bool is_opaque(const Image& image) {
    for (std::size_t i = 0; i < image.size.area(); ++i) {
        if (stored_pixel(image, i)[3] < 1) return false;
    }
    return true;
}

class Decoder : public Movie {
public:
    explicit Decoder(const Path& path) : info_{path}, packets_(index_packets(info_)) {
        if (packets_.needs_decoding) time_by_decoding();
        rewind();
        const AVFrame& first = decoded(0);
        orientation_ = describe_movie(*file_, stream(), first, info_);
        fitter_.emplace(first, info_);
        // A GIF is always decoded with alpha.
        if (stream().codecpar->codec_id == AV_CODEC_ID_GIF) info_.has_alpha = !is_opaque(frame(0));
    }

    [[nodiscard]] const MovieInfo& info() const override { return info_; }

    Image frame(int index) final {
        return image_of(fitter_.value().fit(decoded(index)), info_.format, orientation_);
    }

private:
    /// Good until the next call.
    const AVFrame& decoded(int index) {
        const std::vector<std::int64_t>& ticks = info_.timeline.ticks;
        const std::int64_t wanted = packets_.are_timed ? ticks.at(index) : index;
        const auto after = std::ranges::upper_bound(packets_.key_frames, wanted);
        const bool back = index < index_;
        if (packets_.are_timed && after != packets_.key_frames.begin() &&
            (back || *(after - 1) > ticks[index_ + 1])) {
            seek(*(after - 1), wanted);
        } else if (back) {
            rewind();
        }
        while (!(position_ >= wanted) && advance()) {
        }
        if (!position_) bad_input("{}: none of its frames can be decoded", info_.path.string());
        index_ = index;
        return *frame_;
    }

    [[nodiscard]] AVStream& stream() const { return *file_->streams[packets_.stream]; }

    /// Only decoding tells a frame with no time of its own from a packet that shows nothing.
    void time_by_decoding() {
        rewind();
        std::vector<std::optional<std::int64_t>> stated;
        while (advance()) {
            const std::int64_t time = frame_->best_effort_timestamp;
            // Beyond this, sums of times could overflow.
            const bool is_sane = time > -(std::int64_t{1} << 50) && time < std::int64_t{1} << 50;
            stated.push_back(is_sane ? std::optional(time) : std::nullopt);
        }
        std::vector<std::int64_t>& ticks = info_.timeline.ticks;
        if (stated.empty() || std::ranges::equal(stated, std::span(ticks).first(ticks.size() - 1)))
            return;
        RepairedTimes repaired = repair_times(stated, packets_.usual_length);
        packets_.are_timed = false;
        ticks = std::move(repaired.ticks);
        for (const std::int64_t shift : repaired.joins)
            info_.joins.push_back(static_cast<double>(shift) * info_.timeline.tick.value());
        if (repaired.repeats || !repaired.joins.empty())
            info_.notes.push_back(fmt::format(
                "warning: {}: its times repeat or start again, so some frames get new ones",
                info_.path.string()));
    }

    void rewind() {
        file_ = open_container(info_.path);
        codec_ = open_decoder(stream(), info_.path);
        position_.reset();
    }

    /// Some containers seek by guesswork, and may land too late.
    void seek(std::int64_t key_frame, std::int64_t wanted) {
        avcodec_flush_buffers(codec_.get());
        position_.reset();
        if (av_seek_frame(file_.get(), packets_.stream, key_frame, AVSEEK_FLAG_BACKWARD) < 0 ||
            !advance() || position_ > wanted)
            rewind();
    }

    /// False at the end, where the last frame stays.
    bool advance() {
        Owner<AVFrame> next(av_frame_alloc());
        int code = 0;
        while ((code = avcodec_receive_frame(codec_.get(), next.get())) == AVERROR(EAGAIN)) {
            av_packet_unref(packet_.get());
            const bool more = av_read_frame(file_.get(), packet_.get()) >= 0;
            // An empty packet repeats a frame, and a decoder would take it for the end.
            if (more && (packet_->stream_index != packets_.stream || packet_->size == 0)) continue;
            code = avcodec_send_packet(codec_.get(), more ? packet_.get() : nullptr);
            // Before the first key frame, a packet may refer to frames that are not there.
            if (code < 0 && (position_ || !more)) break;
        }
        // The last packet of a stream that was cut may be damaged. The frame before it stays.
        if (code < 0 && position_ && packets_.is_cut_short && avio_feof(file_->pb) != 0)
            return false;
        if (code == AVERROR_EOF) return false;
        check(code, info_.path, fmt::format("decode the frames after {}", index_));
        const bool timed = packets_.are_timed && next->best_effort_timestamp != AV_NOPTS_VALUE;
        position_ = timed ? next->best_effort_timestamp : position_.value_or(-1) + 1;
        apply_container(*file_, stream(), *next);
        frame_ = std::move(next);
        return true;
    }

    MovieInfo info_;
    PacketIndex packets_;
    int orientation_ = 1;
    Owner<AVFormatContext> file_;
    Owner<AVCodecContext> codec_;
    Owner<AVPacket> packet_{av_packet_alloc()};
    Owner<AVFrame> frame_;
    std::optional<Fitter> fitter_;
    std::optional<std::int64_t> position_;  ///< The tick of `frame_`.
    int index_ = 0;                         ///< The frame that was last asked for.
};

}  // namespace

std::unique_ptr<Movie> open_movie(const Path& path) {
    return std::make_unique<Decoder>(path);
}

}  // namespace baton::video
