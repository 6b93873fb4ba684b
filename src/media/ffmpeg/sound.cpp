// Encodes sound anew, at its own rate and with its own channels where the codec has those.
#include <algorithm>
#include <bit>

#include "media/ffmpeg/recoders.hpp"

namespace baton::video {
namespace {

/// The track's own layout, and then those that are nearest to it.
std::vector<AVChannelLayout> layouts_for(const AVChannelLayout& own) {
    std::vector<AVChannelLayout> layouts;
    const auto add = [&](std::uint64_t mask) {
        av_channel_layout_from_mask(&layouts.emplace_back(), mask);
    };
    if (own.order == AV_CHANNEL_ORDER_NATIVE) {
        // AAC and Opus call the surround pair "back" where there is only one.
        constexpr std::uint64_t sides = AV_CH_SIDE_LEFT | AV_CH_SIDE_RIGHT;
        constexpr std::uint64_t backs = AV_CH_BACK_LEFT | AV_CH_BACK_RIGHT;
        if ((own.u.mask & (sides | backs | AV_CH_BACK_CENTER)) == sides)
            add(own.u.mask ^ sides ^ backs);
        add(own.u.mask);
    }
    av_channel_layout_default(&layouts.emplace_back(), own.nb_channels);
    // Each of these has all the speakers of some layouts that Opus lacks.
    for (const std::uint64_t mask : {AV_CH_LAYOUT_5POINT1_BACK, AV_CH_LAYOUT_7POINT1}) {
        if (own.order == AV_CHANNEL_ORDER_NATIVE && own.nb_channels <= std::popcount(mask))
            add(mask);
    }
    return layouts;
}

Owner<AVCodecContext> open_sound_encoder(const AVCodec& codec, const AVCodecParameters& source) {
    for (const AVChannelLayout& layout : layouts_for(source.ch_layout)) {
        for (const int rate : {source.sample_rate, 48000}) {
            Owner<AVCodecContext> encoder(avcodec_alloc_context3(&codec));
            encoder->ch_layout = layout;
            encoder->sample_fmt =
                codec.id == AV_CODEC_ID_OPUS ? AV_SAMPLE_FMT_FLT : AV_SAMPLE_FMT_FLTP;
            encoder->sample_rate = codec.id == AV_CODEC_ID_OPUS ? 48000 : rate;
            encoder->bit_rate = 96000L * layout.nb_channels;
            encoder->time_base = {1, encoder->sample_rate};
            encoder->flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
            if (avcodec_open2(encoder.get(), &codec, nullptr) >= 0) return encoder;
        }
    }
    return nullptr;
}

class SoundRecoder : public Recoder {
public:
    explicit SoundRecoder(Path path) : path_(std::move(path)) {}

    void recode(const AVPacket* packet, const Output& write) override {
        if (avcodec_send_packet(decoder.get(), packet) < 0 && packet != nullptr) return;
        const Owner<AVFrame> frame(av_frame_alloc());
        while (avcodec_receive_frame(decoder.get(), frame.get()) >= 0) {
            const std::int64_t start = av_rescale_q(frame->best_effort_timestamp,
                                                    decoder->pkt_timebase, encoder->time_base);
            if (!resampler_) next_sample_ = start;
            if (resampler_ && frame->best_effort_timestamp != AV_NOPTS_VALUE)
                fill_gap(start, write);
            follow(*frame);
            // With no room for output, the resampler keeps what it is given.
            check(swr_convert(resampler_.get(), nullptr, 0,
                              const_cast<const std::uint8_t**>(frame->extended_data),
                              frame->nb_samples));
            encode_whole_frames(false, write);
        }
        if (packet != nullptr) return;
        if (resampler_) encode_whole_frames(true, write);
        encode(nullptr, write);
    }

private:
    void check(int code) const { video::check(code, path_, "convert its sound"); }

    /// A broadcast's sound changes between stereo and 5.1 as its programmes do.
    void follow(const AVFrame& frame) {
        const std::array kind{frame.ch_layout.nb_channels, frame.format, frame.sample_rate};
        if (std::exchange(kind_, kind) == kind) return;
        SwrContext* made = nullptr;
        AVChannelLayout layout = frame.ch_layout;
        swr_alloc_set_opts2(&made, &encoder->ch_layout, encoder->sample_fmt, encoder->sample_rate,
                            &layout, static_cast<AVSampleFormat>(frame.format), frame.sample_rate,
                            0, nullptr);
        resampler_.reset(made);
        check(made != nullptr ? swr_init(made) : AVERROR(EINVAL));
    }

    /// Players that count samples need silence there. Beyond a minute, only the times skip it.
    void fill_gap(std::int64_t until, const Output& write) {
        const int rate = encoder->sample_rate;
        const std::int64_t gap = until - next_sample_ - swr_get_delay(resampler_.get(), rate);
        if (gap < rate / 50) return;
        const std::int64_t silent = std::min(gap, std::int64_t{60} * rate);
        check(swr_inject_silence(resampler_.get(), static_cast<int>(silent * kind_[2] / rate)));
        encode_whole_frames(false, write);
        next_sample_ += gap - silent;
    }

    void encode_whole_frames(bool last, const Output& write) {
        const int length = encoder->frame_size;
        // An input of null would drain the resampler's filter, which only the end may do.
        std::array<const std::uint8_t*, 64> nothing{};
        while (last || swr_get_delay(resampler_.get(), encoder->sample_rate) >= 2L * length) {
            const Owner<AVFrame> frame(av_frame_alloc());
            frame->format = encoder->sample_fmt;
            frame->sample_rate = encoder->sample_rate;
            frame->nb_samples = length;
            check(av_channel_layout_copy(&frame->ch_layout, &encoder->ch_layout));
            check(av_frame_get_buffer(frame.get(), 0));
            frame->nb_samples = swr_convert(resampler_.get(), frame->extended_data, length,
                                            last ? nullptr : nothing.data(), 0);
            if (frame->nb_samples <= 0) return;
            frame->pts = std::exchange(next_sample_, next_sample_ + frame->nb_samples);
            encode(frame.get(), write);
            if (frame->nb_samples < length) return;
        }
    }

    void encode(const AVFrame* frame, const Output& write) {
        check(avcodec_send_frame(encoder.get(), frame));
        const Owner<AVPacket> packet(av_packet_alloc());
        while (avcodec_receive_packet(encoder.get(), packet.get()) >= 0) write(*packet);
    }

    Path path_;
    Owner<SwrContext> resampler_;
    std::array<int, 3> kind_{};  ///< The channels, format and rate that the resampler takes.
    std::int64_t next_sample_ = 0;
};

}  // namespace

std::unique_ptr<Recoder> sound_recoder(const AVStream& track, const char* encoder,
                                       const Path& path) {
    const AVCodec* codec = avcodec_find_encoder_by_name(encoder);
    if (codec == nullptr || avcodec_find_decoder(track.codecpar->codec_id) == nullptr)
        return nullptr;
    auto recoder = std::make_unique<SoundRecoder>(path);
    recoder->encoder = open_sound_encoder(*codec, *track.codecpar);
    if (!recoder->encoder) return nullptr;
    recoder->decoder = open_decoder(track, path);
    return recoder;
}

}  // namespace baton::video
