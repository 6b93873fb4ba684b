#include "media/ffmpeg/packet_index.hpp"

#include <algorithm>
#include <bit>
extern "C" {
#include <libavutil/opt.h>
#include <libavutil/parseutils.h>
}

namespace baton::video {
namespace {

/// What the packets of the video track, and a few facts of the others, add up to.
struct Packets {
    std::vector<std::int64_t> ticks;
    std::vector<std::int64_t> key_frames;
    std::int64_t count = 0;
    std::int64_t end = std::numeric_limits<std::int64_t>::min();
    double end_of_any = 0;  ///< In seconds, among all tracks.
    bool restarts = false;
    bool ends_badly = false;
    std::vector<Owner<AVPacket>> last_group;  ///< From the last key frame on, unless that is far.
};

Packets read_packets(AVFormatContext& file, const AVStream& stream, std::int64_t usual) {
    Packets all;
    std::int64_t last_dts = std::numeric_limits<std::int64_t>::min();
    const Owner<AVPacket> packet(av_packet_alloc());
    int code = 0;
    for (; (code = av_read_frame(&file, packet.get())) >= 0; av_packet_unref(packet.get())) {
        const AVPacket& p = *packet;
        const bool timed = p.pts != AV_NOPTS_VALUE;
        if (timed) {
            all.end_of_any =
                std::max(all.end_of_any, static_cast<double>(p.pts + p.duration) *
                                             av_q2d(file.streams[p.stream_index]->time_base));
        }
        all.ends_badly = (p.flags & AV_PKT_FLAG_CORRUPT) != 0;
        if (p.stream_index != stream.index) continue;
        const bool is_shown = (p.flags & AV_PKT_FLAG_DISCARD) == 0;
        if (timed && is_shown && (p.pts >= all.end || all.ticks.empty()))
            all.end = p.pts + (p.duration > 0 ? p.duration : usual);
        // An empty packet only makes the frame before it last longer.
        if (p.size == 0) continue;
        const bool is_key = (p.flags & AV_PKT_FLAG_KEY) != 0;
        if (is_key || all.last_group.size() > 300) all.last_group.clear();
        if (is_key || !all.last_group.empty()) all.last_group.emplace_back(av_packet_clone(&p));
        if (p.dts != AV_NOPTS_VALUE) all.restarts |= std::exchange(last_dts, p.dts) > p.dts;
        if (timed && is_key) all.key_frames.push_back(p.pts);
        all.count += is_shown ? 1 : 0;
        if (timed && is_shown) all.ticks.push_back(p.pts);
    }
    all.ends_badly |= code != AVERROR_EOF;
    return all;
}

/// True if the file has all the bytes that its Matroska segment claims.
bool has_whole_segment(const Path& path) {
    const std::string head = read_head(path, 4096);
    const std::size_t at = head.find("\x18\x53\x80\x67");
    if (at == std::string::npos || at + 12 > head.size()) return false;
    // The count of zeros before the first 1 says how many further bytes the number has.
    const auto lead = static_cast<std::uint8_t>(head[at + 4]);
    const int more = std::min(std::countl_zero(lead), 7);
    std::uint64_t length = lead & 0x7fU >> more;
    for (int i = 1; i <= more; ++i)
        length = length << 8U | static_cast<std::uint8_t>(head[at + 4 + i]);
    return at + 5 + more + length <= file_size(path);
}

/// Matroska says how long it is, AVI how many frames it has, and MP4 where each one lies.
bool is_shorter_than_stated(const AVFormatContext& file, AVStream& stream, const Packets& all,
                            double frame_seconds, const Path& path) {
    const std::string_view kind = file.iformat->name;
    if (kind.starts_with("matroska"))
        return all.end_of_any <
                   static_cast<double>(file.duration) / AV_TIME_BASE - 0.05 - frame_seconds &&
               !has_whole_segment(path);
    if (kind == "avi")
        return all.end_of_any > 0 && all.end_of_any < static_cast<double>(stream.nb_frames - 4) *
                                                          av_q2d(stream.time_base);
    const std::uintmax_t length = file_size(path);
    for (int i = 0; i < avformat_index_get_entries_count(&stream); ++i) {
        const AVIndexEntry& entry = *avformat_index_get_entry(&stream, i);
        if (std::cmp_greater(entry.pos + entry.size, length)) return true;
    }
    return false;
}

/// For a stream that states no length: true if it ends inside one of its packets or frames.
bool ends_early(AVFormatContext& file, const AVStream& stream, const Packets& all,
                const Path& path) {
    std::int64_t unit = 0;
    if (av_opt_get_int(&file, "ts_packetsize", AV_OPT_SEARCH_CHILDREN, &unit) >= 0 && unit > 0 &&
        file_size(path) % unit != 0)
        return true;
    if (all.ends_badly || all.last_group.empty()) return all.ends_badly;
    // With threads, a decoder would report a packet's damage some packets later.
    const Owner<AVCodecContext> decoder = open_decoder(stream, path, 1);
    const Owner<AVFrame> frame(av_frame_alloc());
    for (const Owner<AVPacket>& packet : all.last_group) {
        const bool is_last = packet == all.last_group.back();
        if (is_last) decoder->err_recognition = AV_EF_EXPLODE;
        if (avcodec_send_packet(decoder.get(), packet.get()) < 0 && is_last) return true;
        if (is_last) avcodec_send_packet(decoder.get(), nullptr);
        while (avcodec_receive_frame(decoder.get(), frame.get()) >= 0) {
            if (is_last && frame->pts == packet->pts && frame->decode_error_flags != 0) return true;
        }
    }
    return false;
}

/// The tick at which the container says that the track ends. A frame's own length cannot say that
/// the last one is held where frames are stored out of order, or in Matroska.
std::int64_t stated_end(const AVFormatContext& file, const AVStream& stream) {
    const std::string_view kind = file.iformat->name;
    if (kind.starts_with("mov") && stream.duration > 0 && stream.start_time != AV_NOPTS_VALUE)
        return stream.start_time + stream.duration;
    std::int64_t microseconds = 0;
    if (!kind.starts_with("matroska") ||
        av_parse_time(&microseconds, tag_of(stream.metadata, "DURATION").c_str(), 1) < 0)
        return std::numeric_limits<std::int64_t>::min();
    return av_rescale_q(std::min(microseconds, file.duration), {1, AV_TIME_BASE}, stream.time_base);
}

AVStream& video_track(const AVFormatContext& file, const Path& path) {
    AVStream* found = main_video(file);
    if (found == nullptr) {
        const bool has_sound = std::ranges::any_of(streams_of(file), [](const AVStream* each) {
            return each->codecpar->codec_type == AVMEDIA_TYPE_AUDIO;
        });
        bad_input("{}: it has {}no pictures", path.string(), has_sound ? "only sound, and " : "");
    }
    check_size(found->codecpar->width, found->codecpar->height, path.string());
    return *found;
}

}  // namespace

PacketIndex index_packets(MovieInfo& info) {
    const Owner<AVFormatContext> file = open_container(info.path);
    AVStream& stream = video_track(*file, info.path);
    const std::string_view kind = file->iformat->name;
    const AVRational tick = stream.time_base;
    AVRational rate = av_guess_frame_rate(file.get(), &stream, nullptr);
    if (rate.num <= 0 || rate.den <= 0) rate = {25, 1};
    PacketIndex index{
        .stream = stream.index,
        .usual_length = std::max<std::int64_t>(av_rescale_q(1, av_inv_q(rate), tick), 1)};
    Packets all = read_packets(*file, stream, index.usual_length);

    const bool states_length =
        kind.starts_with("mov") || kind.starts_with("matroska") || kind == "avi";
    if (all.count == 0 ||
        (states_length &&
         (all.ends_badly ||
          is_shorter_than_stated(*file, stream, all, av_q2d(av_inv_q(rate)), info.path))))
        bad_input("{}: the file is cut short", info.path.string());
    index.is_cut_short = !states_length && ends_early(*file, stream, all, info.path);
    if (index.is_cut_short)
        info.notes.push_back(
            fmt::format("warning: {}: the stream is cut short, so its last frame may be damaged",
                        info.path.string()));

    index.key_frames = std::move(all.key_frames);
    std::ranges::sort(index.key_frames);
    std::vector<std::int64_t>& ticks = all.ticks;
    std::ranges::sort(ticks);
    // A bare stream has no times, and AVI has none for frames that are stored out of order.
    index.are_timed =
        2 * std::ssize(ticks) >= all.count && (kind != "avi" || stream.codecpar->video_delay == 0);
    // Where each field has a packet, only the first has a time.
    const bool has_all = std::ssize(ticks) == all.count || 2 * std::ssize(ticks) == all.count;
    index.needs_decoding = index.are_timed && (!has_all || all.restarts ||
                                               std::ranges::adjacent_find(ticks) != ticks.end());
    ticks.erase(std::unique(ticks.begin(), ticks.end()), ticks.end());
    if (index.are_timed) {
        const std::int64_t stated = stated_end(*file, stream);
        ticks.push_back(std::max(stated > all.end + index.usual_length / 2 ? stated : all.end,
                                 ticks.back() + 1));
        if (file->start_time != AV_NOPTS_VALUE)
            info.start = static_cast<double>(file->start_time) / AV_TIME_BASE;
    } else {
        ticks.clear();
        for (std::int64_t i = 0; i <= all.count; ++i) ticks.push_back(i);
    }
    info.timeline = {index.are_timed ? Ratio{tick.num, tick.den} : Ratio{rate.den, rate.num},
                     {rate.num, rate.den},
                     std::move(ticks)};
    return index;
}

}  // namespace baton::video
