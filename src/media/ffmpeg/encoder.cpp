// Writes movies.

#include <algorithm>
#include <cmath>

#include "media/ffmpeg/planes.hpp"
#include "media/ffmpeg/tags.hpp"
#include "media/ffmpeg/tracks.hpp"

namespace baton::video {
namespace {

void describe_display(AVStream& stream, const Mastering& mastering) {
    AVMasteringDisplayMetadata display{};
    for (std::size_t i = 0; i < mastering.display.size(); ++i) {
        (i < 6 ? display.display_primaries[i / 2] : display.white_point)[i % 2] =
            AVRational{static_cast<int>(std::lround(50000 * mastering.display[i])), 50000};
    }
    display.min_luminance =
        AVRational{static_cast<int>(std::lround(1e4 * mastering.darkest)), 10000};
    display.max_luminance =
        AVRational{static_cast<int>(std::lround(1e4 * mastering.brightest)), 10000};
    display.has_primaries = display.has_luminance = 1;
    add_side_data(stream, AV_PKT_DATA_MASTERING_DISPLAY_METADATA, &display, sizeof display);
    const AVContentLightMetadata content{static_cast<unsigned>(mastering.content_peak),
                                         static_cast<unsigned>(mastering.content_average)};
    add_side_data(stream, AV_PKT_DATA_CONTENT_LIGHT_LEVEL, &content, sizeof content);
}

/// The same for the coded pictures of x264 and x265.
std::string display_text(const Mastering& mastering) {
    const auto point = [&](std::size_t i) {
        return fmt::format("({},{})", std::lround(50000 * mastering.display[i]),
                           std::lround(50000 * mastering.display[i + 1]));
    };
    return fmt::format("G{}B{}R{}WP{}L({},{})", point(2), point(4), point(0), point(6),
                       std::lround(1e4 * mastering.brightest),
                       std::lround(1e4 * mastering.darkest));
}

/// An encoder ignores the options that it does not have.
void choose_options(const Target& target, Dictionary& options) {
    if (target.quality >= 0) options.set("crf", std::to_string(target.quality));
    if (target.live) {
        options.set("preset", "superfast");
        // No frame waits inside the encoder, where a kill would lose it.
        options.set("tune", "zerolatency");
    }
    if (target.codec == "prores")
        options.set("profile", target.format.ycbcr.value().subsampling.width == 1 ? "4444" : "hq");
    options.set("row-mt", "1");
    options.set("cpu-used", target.codec == "av1" ? "6" : "3");
    std::string x265 = "log-level=none";
    // A container has a length only for the frame that is stored last, so that must be shown last.
    if (target.holds_last_frame) {
        options.set("bf", "0");
        x265 += ":bframes=0";
    }
    if (const std::optional<Mastering>& hdr = target.mastering) {
        const std::string levels = fmt::format("{},{}", hdr->content_peak, hdr->content_average);
        x265 += fmt::format(":hdr10=1:max-cll={}:master-display={}", levels, display_text(*hdr));
        options.set("x264-params",
                    fmt::format("cll={}:mastering-display={}", levels, display_text(*hdr)));
    }
    options.set("x265-params", x265);
}

class Stream : public Encoder {
public:
    Stream(const Target& target, Size size, const Path& path, std::function<void()> publish)
        : target_(target), publish_(std::move(publish)) {
        AVFormatContext* made = nullptr;
        const std::string url = "file:" + path.string();
        check(
            avformat_alloc_output_context2(&made, nullptr, target.container.c_str(), url.c_str()));
        out_.reset(made);
        open_codec(size);
        stream_ = avformat_new_stream(made, nullptr);
        check(avcodec_parameters_from_context(stream_->codecpar, codec_.get()));
        stream_->time_base = codec_->time_base;
        stream_->avg_frame_rate = codec_->framerate;
        stream_->sample_aspect_ratio = codec_->sample_aspect_ratio;
        if (!target.time_code.empty())
            av_dict_set(&stream_->metadata, "timecode", target.time_code.c_str(), 0);
        // Apple's players take only this tag.
        if (target.codec == "h265" && target.container != "matroska")
            stream_->codecpar->codec_tag = MKTAG('h', 'v', 'c', '1');
        if (target.mastering) describe_display(*stream_, *target.mastering);
        Dictionary options;
        if (target.live) {
            // In fragments, each of which has its own index and goes to the disk at once.
            options.set("movflags", "+empty_moov+default_base_moof+write_colr");
            options.set("frag_duration", "250000");
            options.set("flush_packets", "1");
        } else {
            options.set("movflags", "+faststart+write_colr");
        }
        if (!target.source.empty()) {
            source_ = open_container(target.source);
            std::ranges::copy(tracks_.emplace(target_, *source_, *made).losses,
                              std::back_inserter(losses));
            std::ranges::copy(copy_movie_tags(*source_, *made, target, options),
                              std::back_inserter(losses));
        }
        check(avio_open(&made->pb, url.c_str(), AVIO_FLAG_WRITE));
        check(avformat_write_header(made, &options.entries));
    }

    [[nodiscard]] Owner<AVFrame> blank() const {
        Owner<AVFrame> frame(av_frame_alloc());
        frame->format = codec_->pix_fmt;
        frame->width = codec_->width;
        frame->height = codec_->height;
        frame->sample_aspect_ratio = codec_->sample_aspect_ratio;
        frame->color_primaries = codec_->color_primaries;
        frame->color_trc = codec_->color_trc;
        frame->colorspace = codec_->colorspace;
        frame->color_range = codec_->color_range;
        frame->chroma_location = codec_->chroma_sample_location;
        set_first_field(*frame, target_.first_field);
        check(av_frame_get_buffer(frame.get(), 0));
        return frame;
    }

    void write(const void* pixels, Size size, const ImageDescription& format, std::int64_t tick,
               std::int64_t end) override {
        const Owner<AVFrame> frame = blank();
        if (format == target_.format) {
            if (size != size_) bad_input("the frames of a video must all have one size");
            fill_frame(*frame, static_cast<const std::byte*>(pixels), size, format);
        } else {
            scale_into(*frame, pixels, size);
        }
        frame->pts = tick;
        lengths_[tick] = end - tick;
        ++frames_;
        encode(frame.get());
    }

    void finish() override {
        encode(nullptr);
        if (tracks_) tracks_->finish();
        check(av_write_trailer(out_.get()));
        check(avio_closep(&out_->pb));
        publish_();
    }

private:
    void check(int code) const { video::check(code, target_.path, "write"); }

    void open_codec(Size size) {
        const AVCodec* encoder = avcodec_find_encoder_by_name(target_.encoder.c_str());
        if (encoder == nullptr)
            unavailable("this FFmpeg lacks {}, so choose another codec", target_.encoder);
        codec_.reset(avcodec_alloc_context3(encoder));
        AVCodecContext& c = *codec_;
        const std::optional<YCbCr>& planes = target_.format.ycbcr;
        // FFV1 takes any size.
        const auto [across, down] =
            planes && target_.codec != "ffv1" ? planes->subsampling : Size{1, 1};
        c.pix_fmt = encoded_format(target_.format);
        if (planes && planes->subsampling != Size{1, 1})
            c.chroma_sample_location = static_cast<AVChromaLocation>(
                (planes->siting[1] == 0 ? AVCHROMA_LOC_TOPLEFT : AVCHROMA_LOC_LEFT) +
                (planes->siting[0] == 0 ? 0 : 1));
        size_ = size;
        c.width = size.width + size.width % across;
        c.height = size.height + size.height % down;
        if (Size{c.width, c.height} != size) {
            losses.push_back(
                fmt::format("{} needs even sides, so the edge is repeated to make {}x{}",
                            target_.codec, c.width, c.height));
        }
        if (target_.first_field != Field::none) {
            c.flags |= AV_CODEC_FLAG_INTERLACED_DCT;
            // FFmpeg's own program says these for fields that are stored woven together.
            c.field_order = target_.first_field == Field::top ? AV_FIELD_TB : AV_FIELD_BT;
        }
        c.time_base = {target_.tick.over, target_.tick.under};
        c.framerate = {target_.rate.over, target_.rate.under};
        c.sample_aspect_ratio = {target_.aspect.over, target_.aspect.under};
        c.color_primaries = static_cast<AVColorPrimaries>(target_.colours.primaries);
        c.color_trc = static_cast<AVColorTransferCharacteristic>(target_.colours.transfer);
        c.colorspace = planes ? static_cast<AVColorSpace>(target_.colours.matrix) : AVCOL_SPC_RGB;
        c.color_range = !planes || planes->full_range ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG;
        c.flags |= AV_CODEC_FLAG_GLOBAL_HEADER;
        c.bit_rate = 0;
        c.thread_count = 0;
        Dictionary options;
        choose_options(target_, options);
        video::check(avcodec_open2(&c, encoder, &options.entries), target_.path,
                     fmt::format("encode {}x{} as {}", c.width, c.height, target_.codec));
    }

    /// From sRGB bytes, bottom row first.
    static void scale_into(AVFrame& frame, const void* pixels, Size size) {
        const Owner<SwsContext> scaler(
            sws_getContext(size.width, size.height, AV_PIX_FMT_RGB0, frame.width, frame.height,
                           static_cast<AVPixelFormat>(frame.format),
                           SWS_BILINEAR | SWS_ACCURATE_RND, nullptr, nullptr, nullptr));
        if (!scaler) bad_input("a picture of {}x{} cannot be recorded", size.width, size.height);
        const int* matrix = sws_getCoefficients(frame.colorspace);
        sws_setColorspaceDetails(scaler.get(), matrix, 1, matrix, 0, 0, 1 << 16, 1 << 16);
        const std::array<const std::uint8_t*, 4> top{static_cast<const std::uint8_t*>(pixels) +
                                                     4 * (size.area() - size.width)};
        const std::array<int, 4> upwards{-4 * size.width};
        sws_scale(scaler.get(), top.data(), upwards.data(), 0, size.height, frame.data,
                  frame.linesize);
    }

    void encode(const AVFrame* frame) {
        check(avcodec_send_frame(codec_.get(), frame));
        int code = 0;
        while ((code = avcodec_receive_packet(codec_.get(), packet_.get())) >= 0) {
            if (const auto length = lengths_.extract(packet_->pts))
                packet_->duration = length.mapped();
            // So few frames are in order, and x265 leaves their time of decoding unset.
            if (frame == nullptr && frames_ <= 2) packet_->dts = packet_->pts;
            if (tracks_)
                tracks_->write_until(static_cast<double>(packet_->pts) * target_.tick.value());
            av_packet_rescale_ts(packet_.get(), codec_->time_base, stream_->time_base);
            packet_->stream_index = stream_->index;
            check(av_interleaved_write_frame(out_.get(), packet_.get()));
        }
        if (code != AVERROR(EAGAIN) && code != AVERROR_EOF) check(code);
    }

    Target target_;
    std::function<void()> publish_;
    Size size_;
    Owner<AVFormatContext> out_;
    Owner<AVCodecContext> codec_;
    Owner<AVPacket> packet_{av_packet_alloc()};
    AVStream* stream_ = nullptr;
    Owner<AVFormatContext> source_;
    std::optional<Tracks> tracks_;
    std::map<std::int64_t, std::int64_t> lengths_;  ///< Durations of queued frames, by tick.
    std::int64_t frames_ = 0;
};

}  // namespace

std::unique_ptr<Encoder> open_encoder(const Target& target, Size size, const Path& file,
                                      std::function<void()> publish) {
    return std::make_unique<Stream>(target, size, file, std::move(publish));
}

}  // namespace baton::video
