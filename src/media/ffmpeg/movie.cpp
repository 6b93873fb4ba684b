// Reads movies.

#include <algorithm>
#include <cmath>
#include <cstring>
#include <span>

#include "core/format.hpp"
#include "media/ffmpeg/planes.hpp"
#include "media/ffmpeg/times.hpp"

namespace baton::video {
namespace {

template <class Data>
const Data* side_data(const AVStream& stream, AVPacketSideDataType type) {
#if LIBAVFORMAT_VERSION_MAJOR >= 61
    const AVPacketSideData* found = av_packet_side_data_get(
        stream.codecpar->coded_side_data, stream.codecpar->nb_coded_side_data, type);
    return found != nullptr ? reinterpret_cast<const Data*>(found->data) : nullptr;
#else
    return reinterpret_cast<const Data*>(av_stream_get_side_data(&stream, type, nullptr));
#endif
}

/// From the container, or else from the frame.
template <class Data>
const Data* side_data(const AVStream& stream, AVPacketSideDataType type, const AVFrame& frame,
                      AVFrameSideDataType in_frame) {
    if (const Data* found = side_data<Data>(stream, type)) return found;
    const AVFrameSideData* found = av_frame_get_side_data(&frame, in_frame);
    return found != nullptr ? reinterpret_cast<const Data*>(found->data) : nullptr;
}

/// As in EXIF, from a display matrix, to the nearest quarter turn.
int orientation_of(const std::int32_t* m) {
    if (m == nullptr) return 1;
    if (std::abs(std::int64_t{m[0]}) >= std::abs(std::int64_t{m[1]}))
        return m[4] >= 0 ? (m[0] >= 0 ? 1 : 2) : (m[0] >= 0 ? 4 : 3);
    return m[1] > 0 ? (m[3] > 0 ? 5 : 6) : (m[3] > 0 ? 8 : 7);
}

/// What is not tagged is guessed from the size, as players do.
Colours colours_of(const AVFrame& frame, const AVPixFmtDescriptor& layout) {
    const auto known = [](int code, int guess) { return code == 0 || code == 2 ? guess : code; };
    const bool large = frame.width >= 1280 || frame.height > 576;
    const bool rgb = (layout.flags & (AV_PIX_FMT_FLAG_RGB | AV_PIX_FMT_FLAG_PAL)) != 0;
    const int usual = frame.color_primaries == AVCOL_PRI_BT2020 ? 9 : large || rgb ? 1 : 6;
    return {
        .primaries = known(frame.color_primaries, frame.colorspace == AVCOL_SPC_BT2020_NCL ? 9 : 1),
        .transfer = known(frame.color_trc, 1),
        .matrix = known(frame.colorspace, usual)};
}

bool has_full_range(const AVFrame& frame, const AVPixFmtDescriptor& layout) {
    return frame.color_range == AVCOL_RANGE_JPEG ||
           std::string_view(layout.name).starts_with("yuvj");
}

/// Describes the frame once it is upright. What is not planar YCbCr becomes RGBA.
ImageDescription description_of(const AVFrame& frame, const AVPixFmtDescriptor& layout,
                                const Colours& colours, int orientation) {
    const int bits = layout.comp[0].depth;
    ImageDescription format(
        bits > 8 ? Format::rgba16 : Format::rgba8, colours.space(),
        (layout.flags & AV_PIX_FMT_FLAG_ALPHA) != 0 ? Alpha::straight : Alpha::opaque);
    format.top_row_first = true;
    if ((layout.flags & ~AV_PIX_FMT_FLAG_ALPHA) != AV_PIX_FMT_FLAG_PLANAR ||
        layout.comp[2].plane != 2 || layout.comp[0].shift != 0)
        return format;

    format.bits = bits > 8 ? bits : 0;
    YCbCr& planes =
        format.ycbcr.emplace(YCbCr{colours.ycbcr_matrix(),
                                   has_full_range(frame, layout),
                                   {1 << layout.log2_chroma_w, 1 << layout.log2_chroma_h}});
    // Without a tag, JPEG's chroma is in the middle of its block, and any other at the left.
    const int place = frame.chroma_location != AVCHROMA_LOC_UNSPECIFIED ? frame.chroma_location
                      : planes.full_range                               ? AVCHROMA_LOC_CENTER
                                                                        : AVCHROMA_LOC_LEFT;
    planes.siting = {place % 2 == 1 ? 0 : 0.5, place <= AVCHROMA_LOC_CENTER ? 0.5
                                               : place <= AVCHROMA_LOC_TOP  ? 0
                                                                            : 1};
    planes.has_alpha = format.alpha != Alpha::opaque;
    planes.interlaced = orientation == 1 && has_field_chroma(frame);
    if (orientation > 4) {
        std::swap(planes.subsampling.width, planes.subsampling.height);
        std::swap(planes.siting[0], planes.siting[1]);
    }
    if (orientation % 4 >= 2) planes.siting[0] = 1 - planes.siting[0];
    if (orientation % 4 == 3 || orientation % 4 == 0) planes.siting[1] = 1 - planes.siting[1];
    return format;
}

/// One of every `count` rows of a frame.
struct Field {
    Field(const AVFrame& frame, int first, int count) {
        for (std::size_t i = 0; i < planes.size() && frame.data[i] != nullptr; ++i) {
            planes[i] = frame.data[i] + std::ptrdiff_t{first} * frame.linesize[i];
            pitches[i] = count * frame.linesize[i];
        }
    }

    std::array<std::uint8_t*, 4> planes{};
    std::array<int, 4> pitches{};
};

}  // namespace

Owner<AVFormatContext> open_container(const Path& path) {
    Dictionary options;
    options.set("protocol_whitelist", "file");
    AVFormatContext* opened = nullptr;
    const int code =
        avformat_open_input(&opened, ("file:" + path.string()).c_str(), nullptr, &options.entries);
    Owner<AVFormatContext> file(opened);
    if (code < 0 || avformat_find_stream_info(opened, nullptr) < 0) {
        bad_input(
            "{}: this clip is cut short, damaged, not on this machine, or of a kind that FFmpeg "
            "cannot read",
            path.string());
    }
    return file;
}

Owner<AVCodecContext> open_decoder(const AVStream& stream, const Path& path) {
    const AVCodecID id = stream.codecpar->codec_id;
    // WebM has its alpha beside the frames, where only libvpx looks.
    const AVCodec* codec = nullptr;
    if (tag_of(stream.metadata, "alpha_mode") == "1" &&
        (id == AV_CODEC_ID_VP8 || id == AV_CODEC_ID_VP9))
        codec = avcodec_find_decoder_by_name(id == AV_CODEC_ID_VP8 ? "libvpx" : "libvpx-vp9");
    if (codec == nullptr) codec = avcodec_find_decoder(id);
    if (codec == nullptr) {
        bad_input("{}: FFmpeg has no decoder for its codec, {}", path.string(),
                  avcodec_get_name(id));
    }
    Owner<AVCodecContext> decoder(avcodec_alloc_context3(codec));
    check(avcodec_parameters_to_context(decoder.get(), stream.codecpar), path, "decode");
    decoder->pkt_timebase = stream.time_base;
    decoder->thread_count = 0;
    check(avcodec_open2(decoder.get(), codec, nullptr), path, "decode");
    return decoder;
}

class Decoder : public Movie {
public:
    explicit Decoder(const Path& path) : info_{path}, file_(open_container(path)) {
        choose_stream();
        check_size(stream().codecpar->width, stream().codecpar->height, path.string());
        scan();
        rewind();
        describe(decoded(0));
    }

    [[nodiscard]] const MovieInfo& info() const override { return info_; }

    Image frame(int index) override {
        const AVFrame& found = decoded(index);
        const AVPixelFormat wanted = info_.format.ycbcr              ? stored_format_
                                     : info_.format == Format::rgba8 ? AV_PIX_FMT_RGBA
                                                                     : AV_PIX_FMT_RGBA64;
        const bool fits = Size{found.width, found.height} == stored_ && found.format == wanted;
        return image_of(fits ? found : *converted(found, wanted), info_.format, orientation_);
    }

private:
    /// Good until the next call.
    const AVFrame& decoded(int index) {
        const std::vector<std::int64_t>& ticks = info_.timeline.ticks;
        const std::int64_t wanted = timed_ ? ticks.at(index) : index;
        const auto after = std::ranges::upper_bound(key_frames_, wanted);
        const bool back = index < index_;
        if (timed_ && after != key_frames_.begin() && (back || *(after - 1) > ticks[index_ + 1])) {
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

    /// With the size of the first frame, in `format`. The rows are padded.
    Owner<AVFrame> converted(const AVFrame& from, AVPixelFormat format) {
        const int fields = has_field_chroma(from) && stored_.height % 4 == 0 ? 2 : 1;
        const std::array<int, 5> kind{from.width, from.height, from.format, format, fields};
        if (std::exchange(scaled_kind_, kind) != kind) {
            scaler_.reset(sws_getContext(
                from.width, from.height / fields, static_cast<AVPixelFormat>(from.format),
                stored_.width, stored_.height / fields, format,
                SWS_BICUBIC | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT, nullptr, nullptr, nullptr));
            if (!scaler_) bad_input("{}: its pixel format cannot be read", info_.path.string());
            const int* matrix = sws_getCoefficients(info_.colours.matrix);
            const int range = full_range_ ? 1 : 0;
            sws_setColorspaceDetails(scaler_.get(), matrix, range, matrix, range, 0, 1 << 16,
                                     1 << 16);
        }
        Owner<AVFrame> to(av_frame_alloc());
        to->format = format;
        to->width = stored_.width;
        to->height = stored_.height;
        check(av_frame_get_buffer(to.get(), 0), info_.path, "decode");
        for (int field = 0; field < fields; ++field) {
            const Field in(from, field, fields);
            const Field out(*to, field, fields);
            sws_scale(scaler_.get(), in.planes.data(), in.pitches.data(), 0, from.height / fields,
                      out.planes.data(), out.pitches.data());
        }
        return to;
    }

    [[nodiscard]] AVStream& stream() const { return *file_->streams[stream_index_]; }

    void choose_stream() {
        bool sound = false;
        for (const AVStream* each : std::span(file_->streams, file_->nb_streams)) {
            const AVMediaType type = each->codecpar->codec_type;
            sound |= type == AVMEDIA_TYPE_AUDIO;
            info_.has_subtitles |= type == AVMEDIA_TYPE_SUBTITLE;
            if (type == AVMEDIA_TYPE_VIDEO && stream_index_ < 0 &&
                (each->disposition & AV_DISPOSITION_ATTACHED_PIC) == 0)
                stream_index_ = each->index;
        }
        if (stream_index_ < 0)
            bad_input("{}: it has {}no pictures", info_.path.string(),
                      sound ? "only sound, and " : "");
    }

    [[noreturn]] void cut_short() const {
        bad_input("{}: the file is cut short", info_.path.string());
    }

    void scan() {
        const std::string_view kind = file_->iformat->name;
        const AVRational tick = stream().time_base;
        AVRational rate = av_guess_frame_rate(file_.get(), &stream(), nullptr);
        if (rate.num <= 0 || rate.den <= 0) rate = {25, 1};
        const std::int64_t usual = std::max<std::int64_t>(av_rescale_q(1, av_inv_q(rate), tick), 1);
        std::vector<std::int64_t> ticks;
        std::int64_t packets = 0;
        std::int64_t end = std::numeric_limits<std::int64_t>::min();
        double end_of_any = 0;
        std::int64_t last_dts = std::numeric_limits<std::int64_t>::min();
        bool restarts = false;
        bool broken = false;
        int code = 0;
        for (; (code = av_read_frame(file_.get(), packet_.get())) >= 0;
             av_packet_unref(packet_.get())) {
            const AVPacket& p = *packet_;
            const bool timed = p.pts != AV_NOPTS_VALUE;
            if (timed) {
                end_of_any =
                    std::max(end_of_any, static_cast<double>(p.pts + p.duration) *
                                             av_q2d(file_->streams[p.stream_index]->time_base));
            }
            broken = (p.flags & AV_PKT_FLAG_CORRUPT) != 0;
            if (p.stream_index != stream_index_) continue;
            if (p.dts != AV_NOPTS_VALUE) restarts |= std::exchange(last_dts, p.dts) > p.dts;
            if (timed && (p.flags & AV_PKT_FLAG_KEY) != 0) key_frames_.push_back(p.pts);
            if ((p.flags & AV_PKT_FLAG_DISCARD) != 0) continue;
            ++packets;
            if (timed) ticks.push_back(p.pts);
            if (timed && (p.pts >= end || ticks.size() == 1))
                end = p.pts + (p.duration > 0 ? p.duration : usual);
        }
        // Matroska says how long it is, AVI how many frames it has, and MP4 where each one lies.
        const double promised = static_cast<double>(file_->duration) / AV_TIME_BASE;
        if (broken || code != AVERROR_EOF || packets == 0 ||
            (kind.starts_with("matroska") &&
             end_of_any < promised - 0.05 - av_q2d(av_inv_q(rate))) ||
            (kind == "avi" && end_of_any > 0 &&
             end_of_any < static_cast<double>(stream().nb_frames - 4) * av_q2d(tick)))
            cut_short();
        for (int i = 0; kind.starts_with("mov") && i < avformat_index_get_entries_count(&stream());
             ++i) {
            const AVIndexEntry& entry = *avformat_index_get_entry(&stream(), i);
            if (std::cmp_greater(entry.pos + entry.size, file_size(info_.path))) cut_short();
        }
        std::ranges::sort(key_frames_);
        std::ranges::sort(ticks);
        // A bare stream has no times, and AVI has none for frames that are stored out of order.
        timed_ = 2 * std::ssize(ticks) >= packets &&
                 (kind != "avi" || stream().codecpar->video_delay == 0);
        // Where each field has a packet, only the first has a time.
        const bool has_all = std::ssize(ticks) == packets || 2 * std::ssize(ticks) == packets;
        const bool is_orderly =
            has_all && !restarts && std::ranges::adjacent_find(ticks) == ticks.end();
        ticks.erase(std::unique(ticks.begin(), ticks.end()), ticks.end());
        if (timed_) {
            ticks.push_back(std::max(end, ticks.back() + 1));
            if (file_->start_time != AV_NOPTS_VALUE)
                info_.start = static_cast<double>(file_->start_time) / AV_TIME_BASE;
        } else {
            ticks.clear();
            for (std::int64_t i = 0; i <= packets; ++i) ticks.push_back(i);
        }
        info_.timeline = {timed_ ? Ratio{tick.num, tick.den} : Ratio{rate.den, rate.num},
                          {rate.num, rate.den},
                          std::move(ticks)};
        if (timed_ && !is_orderly) time_by_decoding(usual);
    }

    /// Only decoding tells a frame with no time of its own from a packet that shows nothing.
    void time_by_decoding(std::int64_t usual) {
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
        RepairedTimes repaired = repair_times(stated, usual);
        timed_ = false;
        ticks = std::move(repaired.ticks);
        for (const std::int64_t shift : repaired.joins)
            info_.joins.push_back(static_cast<double>(shift) * info_.timeline.tick.value());
        if (repaired.repeats || !repaired.joins.empty())
            info_.notes.push_back(fmt::format(
                "warning: {}: its times repeat or start again, so some frames get new ones",
                info_.path.string()));
    }

    void describe(const AVFrame& first) {
        stored_ = {first.width, first.height};
        stored_format_ = static_cast<AVPixelFormat>(first.format);
        const AVPixFmtDescriptor& layout = *av_pix_fmt_desc_get(stored_format_);
        orientation_ = orientation_of(side_data<std::int32_t>(stream(), AV_PKT_DATA_DISPLAYMATRIX,
                                                              first, AV_FRAME_DATA_DISPLAYMATRIX));
        const AVRational aspect =
            av_guess_sample_aspect_ratio(file_.get(), &stream(), frame_.get());
        if (aspect.num > 0) info_.aspect = {aspect.num, aspect.den};
        info_.size = stored_;
        if (orientation_ > 4) {
            std::swap(info_.size.width, info_.size.height);
            std::swap(info_.aspect.over, info_.aspect.under);
        }
        info_.colours = colours_of(first, layout);
        if (orientation_ == 1) info_.fields = fields_of(first);
        info_.time_code = tag_of(stream().metadata, "timecode");
        if (info_.time_code.empty()) info_.time_code = tag_of(file_->metadata, "timecode");
        info_.format = description_of(first, layout, info_.colours, orientation_);
        full_range_ = has_full_range(first, layout);
        if (const auto* display = side_data<AVMasteringDisplayMetadata>(
                stream(), AV_PKT_DATA_MASTERING_DISPLAY_METADATA, first,
                AV_FRAME_DATA_MASTERING_DISPLAY_METADATA))
            info_.display_peak = display->has_luminance != 0 ? av_q2d(display->max_luminance) : 0;
        if (const auto* content =
                side_data<AVContentLightMetadata>(stream(), AV_PKT_DATA_CONTENT_LIGHT_LEVEL, first,
                                                  AV_FRAME_DATA_CONTENT_LIGHT_LEVEL))
            info_.content_peak = static_cast<int>(content->MaxCLL);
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
        if (av_seek_frame(file_.get(), stream_index_, key_frame, AVSEEK_FLAG_BACKWARD) < 0 ||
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
            if (more && packet_->stream_index != stream_index_) continue;
            code = avcodec_send_packet(codec_.get(), more ? packet_.get() : nullptr);
            // Before the first key frame, a packet may refer to frames that are not there.
            if (code < 0 && (position_ || !more)) break;
        }
        if (code == AVERROR_EOF) return false;
        check(code, info_.path, fmt::format("decode the frames after {}", index_));
        const bool timed = timed_ && next->best_effort_timestamp != AV_NOPTS_VALUE;
        position_ = timed ? next->best_effort_timestamp : position_.value_or(-1) + 1;
        frame_ = std::move(next);
        return true;
    }

    MovieInfo info_;
    Size stored_;
    AVPixelFormat stored_format_ = AV_PIX_FMT_NONE;
    int orientation_ = 1;
    bool full_range_ = false;
    Owner<AVFormatContext> file_;
    Owner<AVCodecContext> codec_;
    Owner<AVPacket> packet_{av_packet_alloc()};
    Owner<AVFrame> frame_;
    Owner<SwsContext> scaler_;
    std::array<int, 5> scaled_kind_{};
    std::vector<std::int64_t> key_frames_;
    std::optional<std::int64_t> position_;  ///< The tick of `frame_`.
    int stream_index_ = -1;
    int index_ = 0;  ///< The frame that was last asked for.
    bool timed_ = false;
};

std::unique_ptr<Movie> open_movie(const Path& path) {
    return std::make_unique<Decoder>(path);
}

}  // namespace baton::video
