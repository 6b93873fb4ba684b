#include "media/ffmpeg/tracks.hpp"

#include <cmath>

#include "core/text.hpp"
#include "media/ffmpeg/tags.hpp"

namespace baton::video {
namespace {

constexpr std::uint32_t telemetry_tag = MKTAG('g', 'p', 'm', 'd');

/// FFmpeg would put more into some containers than players take from them.
bool may_hold(const AVOutputFormat& container, const AVCodecParameters& track) {
    const std::string_view kind = container.name;
    const std::string_view name = avcodec_get_name(track.codec_id);
    if (track.codec_type == AVMEDIA_TYPE_ATTACHMENT) return kind == "matroska";
    if (track.codec_type == AVMEDIA_TYPE_DATA)
        return track.codec_tag == telemetry_tag && is_one_of(kind, "mp4 mov");
    if (track.codec_id == AV_CODEC_ID_NONE) return false;
    if (kind == "webm") return is_one_of(name, "opus vorbis webvtt");
    if (kind == "mp4") return is_one_of(name, "aac mp3 ac3 eac3 alac opus mov_text dvd_subtitle");
    if (kind == "mov" && !name.starts_with("pcm_"))
        return is_one_of(name, "aac mp3 ac3 eac3 alac mov_text");
    return name != "mov_text" &&
           avformat_query_codec(&container, track.codec_id, FF_COMPLIANCE_NORMAL) == 1;
}

/// True for what the new file makes again by itself: the tracks of time code and of chapters.
bool is_made_again(const AVFormatContext& file, const AVStream& track) {
    const std::uint32_t tag = track.codecpar->codec_tag;
    return track.codecpar->codec_type == AVMEDIA_TYPE_DATA &&
           (tag == MKTAG('t', 'm', 'c', 'd') ||
            (tag == MKTAG('t', 'e', 'x', 't') && file.nb_chapters > 0));
}

std::string name_of(const AVStream& track) {
    const AVCodecParameters& own = *track.codecpar;
    if ((track.disposition & AV_DISPOSITION_ATTACHED_PIC) != 0) return "the cover art";
    if (own.codec_type == AVMEDIA_TYPE_ATTACHMENT)
        return "the attached file " + tag_of(track.metadata, "filename");
    std::array<char, AV_FOURCC_MAX_STRING_SIZE> tag{};
    const bool is_known = own.codec_id != AV_CODEC_ID_NONE && own.codec_id != AV_CODEC_ID_BIN_DATA;
    return fmt::format("{} track {} ({})",
                       own.codec_type == AVMEDIA_TYPE_AUDIO      ? "sound"
                       : own.codec_type == AVMEDIA_TYPE_SUBTITLE ? "subtitle"
                       : own.codec_type == AVMEDIA_TYPE_VIDEO    ? "video"
                                                                 : "data",
                       track.index,
                       is_known ? avcodec_get_name(own.codec_id)
                                : av_fourcc_make_string(tag.data(), own.codec_tag));
}

}  // namespace

Tracks::Tracks(const Target& target, AVFormatContext& in, AVFormatContext& out)
    : target_(target), in_(in), out_(out) {
    // A muxer numbers its tracks as its streams, so those that are no tracks go last.
    for (const bool attached : {false, true}) {
        for (AVStream* each : streams_of(in)) {
            const bool is_cover = (each->disposition & AV_DISPOSITION_ATTACHED_PIC) != 0;
            if (attached != (is_cover || each->codecpar->codec_type == AVMEDIA_TYPE_ATTACHMENT))
                continue;
            const bool is_wanted = each != main_video(in) && !is_made_again(in, *each) &&
                                   (target.keeps_metadata ||
                                    !(is_cover || each->codecpar->codec_type == AVMEDIA_TYPE_DATA));
            if (is_wanted && !(is_cover ? add_cover(*each) : add_track(*each)))
                losses.push_back(name_of(*each) + " is left out");
            if (!tracks_.contains(each->index)) each->discard = AVDISCARD_ALL;
        }
    }
}

AVStream& Tracks::add_stream(const AVStream& like) {
    AVStream& stream = *avformat_new_stream(&out_, nullptr);
    stream.time_base = like.time_base;
    stream.disposition = like.disposition;
    copy_track_tags(like, stream, target_);
    return stream;
}

bool Tracks::add_track(const AVStream& in) {
    const AVCodecParameters& own = *in.codecpar;
    const std::string_view container = out_.oformat->name;
    // A second video would be the picture without the effects, which may be what they hide.
    if (own.codec_type == AVMEDIA_TYPE_VIDEO ||
        (own.codec_type == AVMEDIA_TYPE_AUDIO && own.sample_rate == 0))
        return false;
    Track track{.shift = -std::llround(target_.start / av_q2d(in.time_base))};
    if (may_hold(*out_.oformat, own)) {
        track.out = &add_stream(in);
        check(avcodec_parameters_copy(track.out->codecpar, &own), target_.source, "copy a track");
        if (own.codec_tag != telemetry_tag) track.out->codecpar->codec_tag = 0;
    } else {
        if (own.codec_type == AVMEDIA_TYPE_AUDIO)
            track.recoder =
                sound_recoder(in, container == "webm" ? "libopus" : "aac", target_.source);
        if (own.codec_type == AVMEDIA_TYPE_SUBTITLE)
            track.recoder = subtitle_recoder(in,
                                             container == "webm"       ? "webvtt"
                                             : container == "matroska" ? "subrip"
                                                                       : "mov_text",
                                             target_.source);
        if (!track.recoder) return false;
        const AVCodecContext& encoder = *track.recoder->encoder;
        track.out = &add_stream(in);
        track.out->time_base = encoder.time_base;
        check(avcodec_parameters_from_context(track.out->codecpar, &encoder), target_.source,
              "encode a track");
        // Other formats of subtitles have nothing that the new one lacks.
        if (own.codec_type == AVMEDIA_TYPE_AUDIO || own.codec_id == AV_CODEC_ID_ASS)
            losses.push_back(
                fmt::format("{} becomes {}", name_of(in), avcodec_get_name(encoder.codec_id)));
    }
    if (own.codec_type != AVMEDIA_TYPE_ATTACHMENT) tracks_[in.index] = std::move(track);
    return true;
}

bool Tracks::add_cover(const AVStream& in) {
    const std::string_view container = out_.oformat->name;
    const AVPacket& picture = in.attached_pic;
    const bool is_png = in.codecpar->codec_id == AV_CODEC_ID_PNG;
    if (!is_one_of(container, "mp4 matroska") || picture.size == 0 ||
        (!is_png && in.codecpar->codec_id != AV_CODEC_ID_MJPEG))
        return false;
    AVStream& out = add_stream(in);
    if (container == "mp4") {
        check(avcodec_parameters_copy(out.codecpar, in.codecpar), target_.source, "copy the cover");
        out.codecpar->codec_tag = 0;
        AVPacket& packet = *covers_.emplace_back(av_packet_clone(&picture));
        packet.stream_index = out.index;
        packet.pts = packet.dts = 0;
        return true;
    }
    // Matroska's covers are attached files.
    out.disposition = 0;
    out.codecpar->codec_type = AVMEDIA_TYPE_ATTACHMENT;
    out.codecpar->codec_id = in.codecpar->codec_id;
    out.codecpar->extradata =
        static_cast<std::uint8_t*>(av_mallocz(picture.size + AV_INPUT_BUFFER_PADDING_SIZE));
    out.codecpar->extradata_size = picture.size;
    std::memcpy(out.codecpar->extradata, picture.data, picture.size);
    av_dict_set(&out.metadata, "filename", is_png ? "cover.png" : "cover.jpg",
                AV_DICT_DONT_OVERWRITE);
    av_dict_set(&out.metadata, "mimetype", is_png ? "image/png" : "image/jpeg", 0);
    return true;
}

bool Tracks::place(Track& track, AVRational tick) {
    AVPacket& packet = *packet_;
    // Where recordings were joined, time starts again, and the tracks move as the pictures do.
    if (std::exchange(track.last_read, packet.pts) > packet.pts &&
        track.joins < target_.joins.size())
        track.shift = std::llround((target_.joins[track.joins++] - target_.start) / av_q2d(tick));
    packet.pts += track.shift;
    if (packet.dts != AV_NOPTS_VALUE) packet.dts += track.shift;
    if (track.last_kept > packet.pts || (track.joins > 0 && track.last_kept == packet.pts))
        return false;
    track.last_kept = packet.pts;
    return true;
}

bool Tracks::trim(const Track& track, AVRational tick) {
    AVPacket& packet = *packet_;
    std::int64_t end = packet.pts + packet.duration;
    if (target_.length && static_cast<double>(packet.pts) * av_q2d(tick) >= *target_.length)
        return false;
    if (track.out->codecpar->codec_type != AVMEDIA_TYPE_SUBTITLE) {
        // Only these can say that sound before 0 is not to be played.
        const bool has_edits = is_one_of(out_.oformat->name, "mp4 mov");
        return packet.pts >= 0 || (!target_.length && (has_edits || end >= 0));
    }
    if (packet.pts < 0 && end <= 0) return false;
    if (target_.length)
        end = std::min<std::int64_t>(end, std::llround(*target_.length / av_q2d(tick)));
    packet.pts = packet.dts = std::max<std::int64_t>(packet.pts, 0);
    packet.duration = end - packet.pts;
    return true;
}

void Tracks::pass_on(Track& track, AVPacket* packet, AVRational tick) {
    const auto write = [&](AVPacket& made) {
        av_packet_rescale_ts(&made, track.recoder ? track.recoder->encoder->time_base : tick,
                             track.out->time_base);
        made.stream_index = track.out->index;
        // MP4 and MOV cannot have two subtitles that start at once.
        if (track.out->codecpar->codec_id == AV_CODEC_ID_MOV_TEXT && track.last_written >= made.pts)
            made.pts = made.dts = *track.last_written + 1;
        track.last_written = made.pts;
        check(av_interleaved_write_frame(&out_, &made), target_.path, "write");
    };
    if (track.recoder) return track.recoder->recode(packet, write);
    if (packet != nullptr) write(*packet);
}

void Tracks::write_until(double seconds) {
    for (const Owner<AVPacket>& cover : std::exchange(covers_, {}))
        check(av_interleaved_write_frame(&out_, cover.get()), target_.path, "write the cover");
    while (!tracks_.empty() && (held_ || av_read_frame(&in_, packet_.get()) >= 0)) {
        AVPacket& packet = *packet_;
        const auto track = tracks_.find(packet.stream_index);
        const AVRational tick = in_.streams[packet.stream_index]->time_base;
        if (track != tracks_.end() && packet.pts != AV_NOPTS_VALUE && packet.size > 0 &&
            (held_ || place(track->second, tick))) {
            held_ = static_cast<double>(packet.pts) * av_q2d(tick) >= seconds;
            if (held_) return;
            if (trim(track->second, tick)) pass_on(track->second, &packet, tick);
        }
        av_packet_unref(&packet);
    }
}

void Tracks::finish() {
    // A track may be stored some seconds behind another that has passed the end.
    write_until(target_.length.value_or(HUGE_VAL) + 10);
    for (auto& [index, track] : tracks_) pass_on(track, nullptr, {});
}

}  // namespace baton::video
