#include "media/video/encoder.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/text.hpp"
#include "media/video/planes.hpp"
#include "media/video/sound.hpp"

namespace baton::video {
namespace {

struct Codec {
    std::string_view name;
    std::string_view encoder;
    std::string_view containers;
    int quality;  ///< The default; -1 if there is no choice.
    int worst;
    AVPixelFormat eight_bits;
    AVPixelFormat ten_bits;
};

const Codec& codec_named(std::string_view name) {
    static constexpr std::array<Codec, 6> codecs{{
        {"h264", "libx264", "mp4 mov matroska", 18, 51, AV_PIX_FMT_YUV420P, AV_PIX_FMT_YUV420P10},
        {"h265", "libx265", "mp4 mov matroska", 20, 51, AV_PIX_FMT_YUV420P, AV_PIX_FMT_YUV420P10},
        {"av1", "libaom-av1", "mp4 matroska webm", 24, 63, AV_PIX_FMT_YUV420P,
         AV_PIX_FMT_YUV420P10},
        {"vp9", "libvpx-vp9", "mp4 matroska webm", 22, 63, AV_PIX_FMT_YUV420P,
         AV_PIX_FMT_YUV420P10},
        {"prores", "prores_ks", "mov matroska", -1, -1, AV_PIX_FMT_NONE, AV_PIX_FMT_YUV422P10},
        {"ffv1", "ffv1", "matroska", -1, -1, AV_PIX_FMT_YUV444P, AV_PIX_FMT_YUV444P10},
    }};
    const auto* const found = std::ranges::find(codecs, name, &Codec::name);
    if (found == codecs.end()) bad_usage("'{}' is not one of the codecs {}", name, codec_names);
    return *found;
}

/// FFmpeg's name for it, or empty.
std::string container_of(const Path& path) {
    const std::string extension = lower_case(path.extension().string());
    if (is_one_of(extension, ".mp4 .m4v")) return "mp4";
    if (extension == ".mkv") return "matroska";
    return is_one_of(extension, ".mov .webm") ? extension.substr(1) : "";
}

template <class Data>
void add_side_data(AVStream& stream, AVPacketSideDataType type, const Data& data) {
#if LIBAVFORMAT_VERSION_MAJOR >= 61
    void* room =
        av().av_packet_side_data_new(&stream.codecpar->coded_side_data,
                                     &stream.codecpar->nb_coded_side_data, type, sizeof data, 0)
            ->data;
#else
    void* room = av().av_stream_new_side_data(&stream, type, sizeof data);
#endif
    std::memcpy(room, &data, sizeof data);
}

}  // namespace

bool is_movie_file(const Path& path) {
    return !container_of(path).empty();
}

Target target_for(const Path& path, const Wishes& wishes, const MovieInfo* source) {
    Target target{.path = path, .live = wishes.live};
    if (source != nullptr) {
        if (source->colours.space().curve == io::Curve::srgb)
            target.colours = {source->colours.primaries, source->colours.transfer,
                              source->colours.matrix};
        target.aspect = source->aspect;
        target.fields = source->fields;
        target.rows = source->size.height;
        target.sound = source->path;
        target.joins = source->joins;
        if (source->display_peak > 0) target.display_peak = source->display_peak;
        target.content_peak = source->content_peak;
    }
    const std::map<std::string, Colours> spaces{{"srgb", {}},
                                                {"p3", {12, 13, 1}},
                                                {"rec2020", {9, 14, 9}},
                                                {"pq", {9, 16, 9}},
                                                {"hlg", {9, 18, 9}}};
    if (!wishes.space.empty() && !spaces.contains(wishes.space))
        bad_usage("{}: video cannot be {}; it can be srgb, p3, rec2020, pq or hlg", path.string(),
                  wishes.space);
    if (!wishes.space.empty()) target.colours = spaces.at(wishes.space);
    const bool hdr = target.colours.space().is_hdr();
    const std::string container = container_of(path);
    target.codec = !wishes.codec.empty() ? wishes.codec
                   : container == "webm" ? "vp9"
                   : hdr                 ? "h265"
                                         : "h264";
    const Codec& codec = codec_named(target.codec);
    if (!is_one_of(container, codec.containers))
        bad_usage("{}: this kind of file cannot hold {}; an .mkv can", path.string(), codec.name);
    const bool deep = hdr || codec.eight_bits == AV_PIX_FMT_NONE;
    const int bits = target.colours.bits = wishes.bits.value_or(deep ? 10 : 8);
    if (bits != 10 && (bits != 8 || deep))
        bad_usage("{}: this video can have {} bits, not {}", path.string(), deep ? "10" : "8 or 10",
                  bits);
    target.quality = wishes.quality.value_or(codec.quality);
    if (wishes.quality && codec.worst < 0) bad_usage("{} has one quality", codec.name);
    if (target.quality > codec.worst)
        bad_usage("the quality of {} is from 0, the best, to {}", codec.name, codec.worst);
    return target;
}

class Encoder::Stream {
public:
    Stream(const Target& target, Size size) : target_(target) {
        const Path& path = target.live ? target.path : file_.emplace(target.path).path();
        AVFormatContext* made = nullptr;
        const std::string url = "file:" + path.string();
        check(av().avformat_alloc_output_context2(&made, nullptr, container_of(target.path).c_str(),
                                                  url.c_str()));
        out_.reset(made);
        open_codec(size);
        stream_ = av().avformat_new_stream(made, nullptr);
        check(av().avcodec_parameters_from_context(stream_->codecpar, codec_.get()));
        stream_->time_base = codec_->time_base;
        stream_->avg_frame_rate = codec_->framerate;
        stream_->sample_aspect_ratio = codec_->sample_aspect_ratio;
        if (!target.time_code.empty())
            av().av_dict_set(&stream_->metadata, "timecode", target.time_code.c_str(), 0);
        // Apple's players take only this tag.
        if (target.codec == "h265" && container_of(target.path) != "matroska")
            stream_->codecpar->codec_tag = MKTAG('h', 'v', 'c', '1');
        if (target.colours.transfer == AVCOL_TRC_SMPTE2084) describe_display();
        if (!target.sound.empty()) {
            sound_.emplace(target, *made);
            notes.insert(notes.end(), sound_->notes.begin(), sound_->notes.end());
        }
        Dictionary options;
        if (target.live) {
            // In fragments, each of which has its own index and goes to the disk at once.
            options.set("movflags", "+empty_moov+default_base_moof+write_colr");
            options.set("frag_duration", "250000");
            options.set("flush_packets", "1");
        } else {
            options.set("movflags", "+faststart+write_colr");
        }
        check(av().avio_open(&made->pb, url.c_str(), AVIO_FLAG_WRITE));
        check(av().avformat_write_header(made, &options.entries));
    }

    [[nodiscard]] Owner<AVFrame> blank() const {
        Owner<AVFrame> frame(av().av_frame_alloc());
        frame->format = codec_->pix_fmt;
        frame->width = codec_->width;
        frame->height = codec_->height;
        frame->sample_aspect_ratio = codec_->sample_aspect_ratio;
        frame->color_primaries = codec_->color_primaries;
        frame->color_trc = codec_->color_trc;
        frame->colorspace = codec_->colorspace;
        frame->color_range = codec_->color_range;
        set_fields(*frame, target_.fields);
        check(av().av_frame_get_buffer(frame.get(), 0));
        return frame;
    }

    void write(AVFrame& frame, std::int64_t tick, std::int64_t end) {
        frame.pts = tick;
        lengths_[tick] = end - tick;
        ++frames_;
        end_ = static_cast<double>(end) * target_.tick.value();
        encode(&frame);
    }

    void finish() {
        encode(nullptr);
        if (sound_) sound_->write_until(target_.part ? end_ : HUGE_VAL);
        if (sound_) sound_->finish();
        check(av().av_write_trailer(out_.get()));
        check(av().avio_closep(&out_->pb));
        if (file_) file_->publish();
    }

    std::vector<std::string> notes;

private:
    void check(int code) const { video::check(code, target_.path, "write"); }

    void open_codec(Size size) {
        const Codec& kind = codec_named(target_.codec);
        const AVCodec* encoder =
            av().avcodec_find_encoder_by_name(std::string(kind.encoder).c_str());
        if (encoder == nullptr)
            unavailable("this FFmpeg lacks {}, so choose another codec", kind.encoder);
        codec_.reset(av().avcodec_alloc_context3(encoder));
        AVCodecContext& c = *codec_;
        c.pix_fmt = target_.colours.bits > 8 ? kind.ten_bits : kind.eight_bits;
        const AVPixFmtDescriptor& layout = *av().av_pix_fmt_desc_get(c.pix_fmt);
        c.width = size.width + size.width % (1 << layout.log2_chroma_w);
        c.height = size.height + size.height % (1 << layout.log2_chroma_h);
        if (Size{c.width, c.height} != size) {
            notes.push_back(
                fmt::format("{} needs even sides, so the edge is repeated to make {}x{}", kind.name,
                            c.width, c.height));
        }
        if (target_.fields != Fields::none)
            keep_fields(kind.name, size.height % (2 << layout.log2_chroma_h) == 0);
        c.time_base = {target_.tick.over, target_.tick.under};
        c.framerate = {target_.rate.over, target_.rate.under};
        c.sample_aspect_ratio = {target_.aspect.over, target_.aspect.under};
        c.color_primaries = static_cast<AVColorPrimaries>(target_.colours.primaries);
        c.color_trc = static_cast<AVColorTransferCharacteristic>(target_.colours.transfer);
        c.colorspace = static_cast<AVColorSpace>(target_.colours.matrix);
        c.color_range = AVCOL_RANGE_MPEG;
        c.flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
        c.bit_rate = 0;
        c.thread_count = 0;
        // An encoder ignores the options that it does not have.
        Dictionary options;
        if (target_.quality >= 0) options.set("crf", std::to_string(target_.quality));
        if (target_.live) {
            options.set("preset", "superfast");
            // No frame waits inside the encoder, where a kill would lose it.
            options.set("tune", "zerolatency");
        }
        if (kind.name == "prores") options.set("profile", "hq");
        options.set("row-mt", "1");
        options.set("cpu-used", kind.name == "av1" ? "6" : "3");
        std::string x265 = "log-level=none";
        if (c.color_trc == AVCOL_TRC_SMPTE2084) {
            x265 += fmt::format(
                ":hdr10=1:max-cll={},0:master-display=G(13250,34500)B(7500,3000)R(34000,16000)WP("
                "15635,16450)L({},1)",
                target_.content_peak, std::llround(1e4 * target_.display_peak));
        }
        options.set("x265-params", x265);
        video::check(av().avcodec_open2(&c, encoder, &options.entries), target_.path,
                     fmt::format("encode {}x{} as {}", c.width, c.height, kind.name));
    }

    void keep_fields(std::string_view codec, bool has_whole_fields) {
        if (!is_one_of(codec, "h264 prores ffv1") || codec_->height != target_.rows ||
            !has_whole_fields) {
            target_.fields = Fields::none;
            notes.emplace_back(
                "warning: the source is interlaced and this video cannot be, so motion will look "
                "combed; deinterlace it first");
            return;
        }
        codec_->flags |= AV_CODEC_FLAG_INTERLACED_DCT;
        // FFmpeg's own program says these for fields that are stored woven together.
        codec_->field_order = target_.fields == Fields::top ? AV_FIELD_TB : AV_FIELD_BT;
    }

    /// HDR10's metadata: a P3 display, as nearly all are.
    void describe_display() {
        const auto share = [](int parts) { return AVRational{parts, 50000}; };
        add_side_data(*stream_, AV_PKT_DATA_MASTERING_DISPLAY_METADATA,
                      AVMasteringDisplayMetadata{{{share(34000), share(16000)},
                                                  {share(13250), share(34500)},
                                                  {share(7500), share(3000)}},
                                                 {share(15635), share(16450)},
                                                 {1, 10000},
                                                 {static_cast<int>(target_.display_peak), 1},
                                                 1,
                                                 1});
        add_side_data(*stream_, AV_PKT_DATA_CONTENT_LIGHT_LEVEL,
                      AVContentLightMetadata{static_cast<unsigned>(target_.content_peak), 0});
    }

    void encode(const AVFrame* frame) {
        check(av().avcodec_send_frame(codec_.get(), frame));
        int code = 0;
        while ((code = av().avcodec_receive_packet(codec_.get(), packet_.get())) >= 0) {
            if (const auto length = lengths_.extract(packet_->pts))
                packet_->duration = length.mapped();
            // So few frames are in order, and x265 leaves their time of decoding unset.
            if (frame == nullptr && frames_ <= 2) packet_->dts = packet_->pts;
            if (sound_)
                sound_->write_until(static_cast<double>(packet_->pts) * target_.tick.value());
            av().av_packet_rescale_ts(packet_.get(), codec_->time_base, stream_->time_base);
            packet_->stream_index = stream_->index;
            check(av().av_interleaved_write_frame(out_.get(), packet_.get()));
        }
        if (code != AVERROR(EAGAIN) && code != AVERROR_EOF) check(code);
    }

    Target target_;
    std::optional<PendingFile> file_;  ///< None if it is live.
    Owner<AVFormatContext> out_;
    Owner<AVCodecContext> codec_;
    Owner<AVPacket> packet_{av().av_packet_alloc()};
    AVStream* stream_ = nullptr;
    std::optional<Sound> sound_;
    std::map<std::int64_t, std::int64_t> lengths_;  ///< Of the frames inside the encoder, by tick.
    std::int64_t frames_ = 0;
    double end_ = 0;
};

Encoder::Encoder(const Target& target, Size size)
    : stream_(std::make_unique<Stream>(target, size)) {}
Encoder::~Encoder() = default;

void Encoder::write(const Image& samples, std::int64_t tick, std::int64_t end) {
    const Owner<AVFrame> frame = stream_->blank();
    if (samples.size.width > frame->width || samples.size.width < frame->width - 1 ||
        samples.size.height > frame->height || samples.size.height < frame->height - 1)
        bad_input("the frames of a video must all have one size");
    split_planes(samples, *frame);
    stream_->write(*frame, tick, end);
}

void Encoder::write_rgba(const void* pixels, Size size, std::int64_t tick, std::int64_t end) {
    const Owner<AVFrame> frame = stream_->blank();
    const Owner<SwsContext> scaler(
        av().sws_getContext(size.width, size.height, AV_PIX_FMT_RGB0, frame->width, frame->height,
                            static_cast<AVPixelFormat>(frame->format),
                            SWS_BILINEAR | SWS_ACCURATE_RND, nullptr, nullptr, nullptr));
    if (!scaler) bad_input("a picture of {}x{} cannot be recorded", size.width, size.height);
    const int* matrix = av().sws_getCoefficients(frame->colorspace);
    av().sws_setColorspaceDetails(scaler.get(), matrix, 1, matrix, 0, 0, 1 << 16, 1 << 16);
    const std::array<const std::uint8_t*, 4> top{static_cast<const std::uint8_t*>(pixels) +
                                                 4 * (size.area() - size.width)};
    const std::array<int, 4> upwards{-4 * size.width};
    av().sws_scale(scaler.get(), top.data(), upwards.data(), 0, size.height, frame->data,
                   frame->linesize);
    stream_->write(*frame, tick, end);
}

void Encoder::finish() {
    stream_->finish();
}

std::vector<std::string> Encoder::notes() const {
    return stream_->notes;
}

}  // namespace baton::video
