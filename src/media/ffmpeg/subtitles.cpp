// Converts subtitles from one format of text to another.
#include "media/ffmpeg/recoders.hpp"

#include <algorithm>

namespace baton::video {
namespace {

class SubtitleRecoder : public Recoder {
public:
    void recode(const AVPacket* packet, const Output& write) override {
        if (packet == nullptr) return;
        const Owner<AVPacket> copy(av_packet_clone(packet));
        AVSubtitle subtitle{};
        int decoded = 0;
        if (avcodec_decode_subtitle2(decoder.get(), &subtitle, &decoded, copy.get()) < 0 ||
            decoded == 0)
            return;
        // MP4 has an empty subtitle for each pause.
        const int length = subtitle.num_rects == 0
                               ? 0
                               : avcodec_encode_subtitle(encoder.get(), room_.data(),
                                                         static_cast<int>(room_.size()), &subtitle);
        avsubtitle_free(&subtitle);
        const Owner<AVPacket> made(av_packet_alloc());
        if (length <= 0 || av_new_packet(made.get(), length) < 0) return;
        std::memcpy(made->data, room_.data(), length);
        made->pts = made->dts = packet->pts;
        made->duration = packet->duration;
        av_packet_rescale_ts(made.get(), decoder->pkt_timebase, encoder->time_base);
        write(*made);
    }

private:
    std::vector<std::uint8_t> room_ = std::vector<std::uint8_t>(1 << 20);
};

}  // namespace

std::unique_ptr<Recoder> subtitle_recoder(const AVStream& track, const char* encoder,
                                          const Path& path) {
    const AVCodec* codec = avcodec_find_encoder_by_name(encoder);
    const AVCodecDescriptor* kind = avcodec_descriptor_get(track.codecpar->codec_id);
    if (codec == nullptr || kind == nullptr || (kind->props & AV_CODEC_PROP_TEXT_SUB) == 0 ||
        avcodec_find_decoder(kind->id) == nullptr)
        return nullptr;
    auto recoder = std::make_unique<SubtitleRecoder>();
    recoder->decoder = open_decoder(track, path);
    recoder->encoder.reset(avcodec_alloc_context3(codec));
    AVCodecContext& made = *recoder->encoder;
    made.time_base = {1, 1000};
    // The header holds the styles, as text. The encoder frees its copy.
    const AVCodecContext& source = *recoder->decoder;
    made.subtitle_header = static_cast<std::uint8_t*>(av_mallocz(source.subtitle_header_size + 1));
    made.subtitle_header_size = source.subtitle_header_size;
    std::copy_n(source.subtitle_header, source.subtitle_header_size, made.subtitle_header);
    if (avcodec_open2(&made, codec, nullptr) < 0) return nullptr;
    return recoder;
}

}  // namespace baton::video
