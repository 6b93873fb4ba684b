// Opens containers and decoders.
#include "media/ffmpeg/libav.hpp"

namespace baton::video {

Owner<AVFormatContext> open_container(const Path& path) {
    Dictionary options;
    options.set("protocol_whitelist", "file");
    AVFormatContext* opened = nullptr;
    const int code =
        avformat_open_input(&opened, ("file:" + path.string()).c_str(), nullptr, &options.entries);
    Owner<AVFormatContext> file(opened);
    // Probing puts the codec's colour tags in place of the container's, even where it has none.
    std::vector<AVCodecParameters> stated;
    for (unsigned i = 0; code >= 0 && i < opened->nb_streams; ++i)
        stated.push_back(*opened->streams[i]->codecpar);
    if (code < 0 || avformat_find_stream_info(opened, nullptr) < 0) {
        bad_input(
            "{}: this clip is cut short, damaged, not on this machine, or of a kind that FFmpeg "
            "cannot read",
            path.string());
    }
    for (std::size_t i = 0; i < stated.size(); ++i) {
        AVCodecParameters& probed = *opened->streams[i]->codecpar;
        fill_in(probed.color_primaries, stated[i].color_primaries, AVCOL_PRI_UNSPECIFIED);
        fill_in(probed.color_trc, stated[i].color_trc, AVCOL_TRC_UNSPECIFIED);
        fill_in(probed.color_space, stated[i].color_space, AVCOL_SPC_UNSPECIFIED);
        fill_in(probed.color_range, stated[i].color_range, AVCOL_RANGE_UNSPECIFIED);
        fill_in(probed.chroma_location, stated[i].chroma_location, AVCHROMA_LOC_UNSPECIFIED);
    }
    return file;
}

Owner<AVCodecContext> open_decoder(const AVStream& stream, const Path& path, int threads) {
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
    decoder->thread_count = threads;
    check(avcodec_open2(decoder.get(), codec, nullptr), path, "decode");
    return decoder;
}

}  // namespace baton::video
