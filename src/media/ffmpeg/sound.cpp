#include "media/ffmpeg/sound.hpp"

#include <cmath>
#include <span>

#include "core/text.hpp"

namespace baton::video {
namespace {

constexpr int sample_rate = 48000;

/// FFmpeg would put more into some containers than players take from them.
bool may_hold(const AVOutputFormat& container, AVCodecID codec) {
    const std::string_view kind = container.name;
    const std::string_view name = avcodec_get_name(codec);
    if (kind == "webm") return is_one_of(name, "opus vorbis");
    if (kind == "mp4") return is_one_of(name, "aac mp3 ac3 eac3 alac opus");
    if (kind == "mov" && !name.starts_with("pcm_")) return is_one_of(name, "aac mp3 ac3 eac3 alac");
    return avformat_query_codec(&container, codec, FF_COMPLIANCE_NORMAL) == 1;
}

}  // namespace

Sound::Sound(const Target& target, AVFormatContext& out)
    : source_(target.sound),
      destination_(target.path),
      from_(target.start),
      trim_(target.part),
      joins_(target.joins),
      in_(open_container(source_)),
      out_(out) {
    for (AVStream* in : std::span(in_->streams, in_->nb_streams)) {
        if (in->codecpar->codec_type != AVMEDIA_TYPE_AUDIO || in->codecpar->sample_rate == 0) {
            in->discard = AVDISCARD_ALL;
            continue;
        }
        Track& track = tracks_[in->index];
        track.out = avformat_new_stream(&out, nullptr);
        track.shift = -std::llround(from_ / av_q2d(in->time_base));
        track.out->time_base = in->time_base;
        track.out->disposition = in->disposition;
        av_dict_copy(&track.out->metadata, in->metadata, 0);
        if (may_hold(*out.oformat, in->codecpar->codec_id)) {
            check(avcodec_parameters_copy(track.out->codecpar, in->codecpar), source_,
                  "copy the sound");
            track.out->codecpar->codec_tag = 0;
        } else {
            add_encoder(track, *in);
        }
    }
}

void Sound::add_encoder(Track& track, const AVStream& in) {
    const bool opus = std::string_view(out_.oformat->name) == "webm";
    const AVCodec* codec = avcodec_find_encoder_by_name(opus ? "libopus" : "aac");
    if (codec == nullptr) unavailable("this FFmpeg has no encoder for {}", opus ? "Opus" : "AAC");
    notes.push_back(fmt::format("{} cannot hold {} sound, so that becomes {}",
                                destination_.string(), avcodec_get_name(in.codecpar->codec_id),
                                avcodec_get_name(codec->id)));
    track.decoder = open_decoder(in, source_);
    track.encoder.reset(avcodec_alloc_context3(codec));
    AVCodecContext& encoder = *track.encoder;
    av_channel_layout_default(&encoder.ch_layout, in.codecpar->ch_layout.nb_channels);
    encoder.sample_fmt = opus ? AV_SAMPLE_FMT_FLT : AV_SAMPLE_FMT_FLTP;
    encoder.sample_rate = sample_rate;
    encoder.bit_rate = 96000 * encoder.ch_layout.nb_channels;
    encoder.time_base = track.out->time_base = {1, sample_rate};
    encoder.flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
    check(avcodec_open2(&encoder, codec, nullptr), source_,
          fmt::format("make {} of its {} channels of sound (an .mkv takes them as they are)",
                      avcodec_get_name(codec->id), encoder.ch_layout.nb_channels));
    check(avcodec_parameters_from_context(track.out->codecpar, &encoder), source_,
          "encode its sound");
}

void Sound::write(Track& track, AVPacket& packet, AVRational tick) {
    av_packet_rescale_ts(&packet, tick, track.out->time_base);
    packet.stream_index = track.out->index;
    check(av_interleaved_write_frame(&out_, &packet), destination_, "write the sound");
}

bool Sound::place(Track& track, AVRational tick) {
    AVPacket& packet = *packet_;
    // Where recordings were joined, time starts again, and the sound moves as the pictures do.
    if (std::exchange(track.last_read, packet.pts) > packet.pts && track.joins < joins_.size())
        track.shift = std::llround((joins_[track.joins++] - from_) / av_q2d(tick));
    packet.pts += track.shift;
    if (packet.dts != AV_NOPTS_VALUE) packet.dts += track.shift;
    if (track.last_kept > packet.pts || (track.joins > 0 && track.last_kept == packet.pts))
        return false;
    track.last_kept = packet.pts;
    return true;
}

void Sound::write_until(double seconds) {
    // Only these can say that sound before 0 is not to be played.
    const bool has_edits = is_one_of(out_.oformat->name, "mp4 mov");
    while (!tracks_.empty() && (held_ || av_read_frame(in_.get(), packet_.get()) >= 0)) {
        AVPacket& packet = *packet_;
        const auto track = tracks_.find(packet.stream_index);
        const AVRational tick = in_->streams[packet.stream_index]->time_base;
        if (track != tracks_.end() && packet.pts != AV_NOPTS_VALUE &&
            (held_ || place(track->second, tick))) {
            held_ = static_cast<double>(packet.pts) * av_q2d(tick) >= seconds;
            if (held_) return;
            if (packet.pts >= 0 || (!trim_ && (has_edits || packet.pts + packet.duration >= 0)))
                track->second.encoder ? decode(track->second, &packet)
                                      : write(track->second, packet, tick);
        }
        av_packet_unref(&packet);
    }
}

/// Players that count samples need silence there. Beyond a minute, only the times skip it.
void Sound::fill_gap(Track& track, std::int64_t until) {
    const std::int64_t gap =
        until - track.next_sample.value() - swr_get_delay(track.resampler.get(), sample_rate);
    if (gap < sample_rate / 50) return;
    const std::int64_t silent = std::min<std::int64_t>(gap, std::int64_t{60} * sample_rate);
    check(swr_inject_silence(track.resampler.get(),
                             static_cast<int>(silent * track.decoder->sample_rate / sample_rate)),
          source_, "convert its sound");
    encode_whole_frames(track, false);
    *track.next_sample += gap - silent;
}

void Sound::decode(Track& track, const AVPacket* packet) {
    check(avcodec_send_packet(track.decoder.get(), packet), source_, "decode its sound");
    const Owner<AVFrame> frame(av_frame_alloc());
    while (avcodec_receive_frame(track.decoder.get(), frame.get()) >= 0) {
        const std::int64_t start = av_rescale_q(frame->best_effort_timestamp,
                                                track.decoder->pkt_timebase, {1, sample_rate});
        if (!track.resampler) {
            SwrContext* made = nullptr;
            swr_alloc_set_opts2(&made, &track.encoder->ch_layout, track.encoder->sample_fmt,
                                sample_rate, &frame->ch_layout,
                                static_cast<AVSampleFormat>(frame->format), frame->sample_rate, 0,
                                nullptr);
            track.resampler.reset(made);
            check(made != nullptr ? swr_init(made) : AVERROR(EINVAL), source_, "convert its sound");
            track.next_sample = start;
        } else if (frame->best_effort_timestamp != AV_NOPTS_VALUE) {
            fill_gap(track, start);
        }
        // With no room for output, the resampler keeps what it is given.
        check(
            swr_convert(track.resampler.get(), nullptr, 0,
                        const_cast<const std::uint8_t**>(frame->extended_data), frame->nb_samples),
            source_, "convert its sound");
        encode_whole_frames(track, false);
    }
}

void Sound::encode_whole_frames(Track& track, bool last) {
    const int length = track.encoder->frame_size;
    // An input of null would drain the resampler's filter, which only the end may do.
    std::array<const std::uint8_t*, 64> nothing{};
    while (last || swr_get_delay(track.resampler.get(), sample_rate) >= 2 * length) {
        const Owner<AVFrame> frame(av_frame_alloc());
        frame->format = track.encoder->sample_fmt;
        frame->sample_rate = sample_rate;
        frame->nb_samples = length;
        av_channel_layout_default(&frame->ch_layout, track.encoder->ch_layout.nb_channels);
        check(av_frame_get_buffer(frame.get(), 0), source_, "convert its sound");
        frame->nb_samples = swr_convert(track.resampler.get(), frame->extended_data, length,
                                        last ? nullptr : nothing.data(), 0);
        if (frame->nb_samples <= 0) return;
        frame->pts = *track.next_sample;
        *track.next_sample += frame->nb_samples;
        encode(track, frame.get());
        if (frame->nb_samples < length) return;
    }
}

void Sound::encode(Track& track, const AVFrame* frame) {
    check(avcodec_send_frame(track.encoder.get(), frame), source_, "encode its sound");
    const Owner<AVPacket> packet(av_packet_alloc());
    while (avcodec_receive_packet(track.encoder.get(), packet.get()) >= 0)
        write(track, *packet, {1, sample_rate});
}

void Sound::finish() {
    for (auto& [index, track] : tracks_) {
        if (!track.encoder) continue;
        decode(track, nullptr);
        if (track.resampler) encode_whole_frames(track, true);
        encode(track, nullptr);
    }
}

}  // namespace baton::video
