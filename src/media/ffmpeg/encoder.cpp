// Writes movies.

#include <algorithm>
#include <cmath>
#include <cstring>

#include "media/ffmpeg/planes.hpp"
#include "media/ffmpeg/sound.hpp"

namespace baton::video {
namespace {

template <class Data>
void add_side_data(AVStream& stream, AVPacketSideDataType type, const Data& data) {
#if LIBAVFORMAT_VERSION_MAJOR >= 61
    void* room = av_packet_side_data_new(&stream.codecpar->coded_side_data,
                                         &stream.codecpar->nb_coded_side_data, type, sizeof data, 0)
                     ->data;
#else
    void* room = av_stream_new_side_data(&stream, type, sizeof data);
#endif
    std::memcpy(room, &data, sizeof data);
}

}  // namespace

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
        set_fields(*frame, target_.fields);
        check(av_frame_get_buffer(frame.get(), 0));
        return frame;
    }

    void write(const void* pixels, Size size, const ImageDescription& format, std::int64_t tick,
               std::int64_t end) override {
        const Owner<AVFrame> frame = blank();
        if (format.ycbcr) {
            if (size != size_) bad_input("the frames of a video must all have one size");
            fill_frame(*frame, static_cast<const std::byte*>(pixels), size, format);
        } else {
            scale_into(*frame, pixels, size);
        }
        frame->pts = tick;
        lengths_[tick] = end - tick;
        ++frames_;
        end_ = static_cast<double>(end) * target_.tick.value();
        encode(frame.get());
    }

    void finish() override {
        encode(nullptr);
        if (sound_) sound_->write_until(target_.part ? end_ : HUGE_VAL);
        if (sound_) sound_->finish();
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
        const YCbCr& planes = target_.format.ycbcr.value();
        const auto [across, down] = planes.subsampling;
        c.pix_fmt = av_get_pix_fmt(fmt::format("yuv4{}p{}",
                                               down == 2     ? 20
                                               : across == 2 ? 22
                                                             : 44,
                                               target_.format.bits > 8 ? "10" : "")
                                       .c_str());
        c.chroma_sample_location = static_cast<AVChromaLocation>(
            (planes.siting[1] == 0 ? AVCHROMA_LOC_TOPLEFT : AVCHROMA_LOC_LEFT) +
            (planes.siting[0] == 0 ? 0 : 1));
        size_ = size;
        c.width = size.width + size.width % across;
        c.height = size.height + size.height % down;
        if (Size{c.width, c.height} != size) {
            notes.push_back(
                fmt::format("{} needs even sides, so the edge is repeated to make {}x{}",
                            target_.codec, c.width, c.height));
        }
        if (target_.fields != Fields::none) {
            c.flags |= AV_CODEC_FLAG_INTERLACED_DCT;
            // FFmpeg's own program says these for fields that are stored woven together.
            c.field_order = target_.fields == Fields::top ? AV_FIELD_TB : AV_FIELD_BT;
        }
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
        if (target_.codec == "prores") options.set("profile", "hq");
        options.set("row-mt", "1");
        options.set("cpu-used", target_.codec == "av1" ? "6" : "3");
        std::string x265 = "log-level=none";
        if (c.color_trc == AVCOL_TRC_SMPTE2084) {
            x265 += fmt::format(
                ":hdr10=1:max-cll={},0:master-display=G(13250,34500)B(7500,3000)R(34000,16000)WP("
                "15635,16450)L({},1)",
                target_.content_peak, std::llround(1e4 * target_.display_peak));
        }
        options.set("x265-params", x265);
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

    /// HDR10's metadata: a P3 display, as nearly all are.
    void describe_display() {
        const auto chromaticity = [](int parts) { return AVRational{parts, 50000}; };
        add_side_data(*stream_, AV_PKT_DATA_MASTERING_DISPLAY_METADATA,
                      AVMasteringDisplayMetadata{{{chromaticity(34000), chromaticity(16000)},
                                                  {chromaticity(13250), chromaticity(34500)},
                                                  {chromaticity(7500), chromaticity(3000)}},
                                                 {chromaticity(15635), chromaticity(16450)},
                                                 {1, 10000},
                                                 {static_cast<int>(target_.display_peak), 1},
                                                 1,
                                                 1});
        add_side_data(*stream_, AV_PKT_DATA_CONTENT_LIGHT_LEVEL,
                      AVContentLightMetadata{static_cast<unsigned>(target_.content_peak), 0});
    }

    void encode(const AVFrame* frame) {
        check(avcodec_send_frame(codec_.get(), frame));
        int code = 0;
        while ((code = avcodec_receive_packet(codec_.get(), packet_.get())) >= 0) {
            if (const auto length = lengths_.extract(packet_->pts))
                packet_->duration = length.mapped();
            // So few frames are in order, and x265 leaves their time of decoding unset.
            if (frame == nullptr && frames_ <= 2) packet_->dts = packet_->pts;
            if (sound_)
                sound_->write_until(static_cast<double>(packet_->pts) * target_.tick.value());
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
    std::optional<Sound> sound_;
    std::map<std::int64_t, std::int64_t> lengths_;  ///< Durations of queued frames, by tick.
    std::int64_t frames_ = 0;
    double end_ = 0;
};

std::unique_ptr<Encoder> open_encoder(const Target& target, Size size, const Path& file,
                                      std::function<void()> publish) {
    return std::make_unique<Stream>(target, size, file, std::move(publish));
}

}  // namespace baton::video
