// The pictures that libavcodec reads: TGA, WebP, DPX, and BMP with runs.
#include <bit>
#include <cstring>

#include "core/format.hpp"
#include "core/limits.hpp"
#include "media/ffmpeg/libav.hpp"

namespace baton::video {
namespace {

Image in_bytes(const AVFrame& frame) {
    Image image = Image::zeroed({frame.width, frame.height}, Format::rgba8);
    // The scaler may write a few pixels past the end of a row.
    const std::size_t length = image.pixels.size();
    image.pixels.resize(length + 256);
    const Owner<SwsContext> scaler(sws_getContext(
        frame.width, frame.height, static_cast<AVPixelFormat>(frame.format), frame.width,
        frame.height, AV_PIX_FMT_RGBA, SWS_BILINEAR | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT,
        nullptr, nullptr, nullptr));
    const std::array<std::uint8_t*, 4> planes{reinterpret_cast<std::uint8_t*>(image.pixels.data())};
    const std::array<int, 4> pitches{4 * frame.width};
    sws_scale(scaler.get(), frame.data, frame.linesize, 0, frame.height, planes.data(),
              pitches.data());
    image.pixels.resize(length);
    return image;
}

/// The scaler would take these through YUV, and lose their last bits.
Image in_words(AVFrame& frame, const AVPixFmtDescriptor& layout) {
    const bool floats = (layout.flags & AV_PIX_FMT_FLAG_FLOAT) != 0;
    Image image =
        Image::zeroed({frame.width, frame.height}, floats ? Format::rgba32f : Format::rgba16);
    std::array<const std::uint8_t*, 4> planes{frame.data[0], frame.data[1], frame.data[2],
                                              frame.data[3]};
    std::vector<std::uint32_t> samples(frame.width);
    for (int y = 0; y < frame.height; ++y) {
        std::vector<Pixel> row(frame.width, {0, 0, 0, 1});
        for (int c = 0; c < (layout.nb_components == 4 ? 4 : 3); ++c) {
            const int from = layout.nb_components < 3 ? 0 : c;
            av_read_image_line2(samples.data(), planes.data(), frame.linesize, &layout, 0, y, from,
                                frame.width, 0, 4);
            const auto most = static_cast<float>((std::uint64_t{1} << layout.comp[from].depth) - 1);
            for (int x = 0; x < frame.width; ++x)
                row[x][c] = floats ? std::bit_cast<float>(samples[x])
                                   : static_cast<float>(samples[x]) / most;
        }
        for (std::size_t x = 0; x < row.size(); ++x) store_pixel(image, y * row.size() + x, row[x]);
    }
    return image;
}

}  // namespace

media::Raster decode_still(std::string_view bytes, const char* codec_name,
                           const std::string& name) {
    const AVCodec* codec = avcodec_find_decoder_by_name(codec_name);
    if (codec == nullptr)
        unavailable("{}: this system's libavcodec was built without its format", name);
    const Owner<AVCodecContext> decoder(avcodec_alloc_context3(codec));
    decoder->max_pixels = std::int64_t{limits::picture_side + 64} * limits::picture_side;
    decoder->err_recognition = AV_EF_EXPLODE;
    const Owner<AVPacket> packet(av_packet_alloc());
    const Owner<AVFrame> frame(av_frame_alloc());
    if (av_new_packet(packet.get(), static_cast<int>(bytes.size())) < 0) throw std::bad_alloc();
    std::memcpy(packet->data, bytes.data(), bytes.size());
    if (avcodec_open2(decoder.get(), codec, nullptr) < 0 ||
        avcodec_send_packet(decoder.get(), packet.get()) < 0 ||
        avcodec_receive_frame(decoder.get(), frame.get()) < 0)
        bad_input("{}: the file is cut short, damaged, or a kind of {} that baton cannot read",
                  name, codec->name);
    check_size(frame->width, frame->height, name);

    const AVPixFmtDescriptor& layout =
        *av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame->format));
    media::Raster raster{layout.comp[0].depth > 8 ? in_words(*frame, layout) : in_bytes(*frame)};
    if (const auto* icc = av_frame_get_side_data(frame.get(), AV_FRAME_DATA_ICC_PROFILE))
        raster.profile.assign(reinterpret_cast<const char*>(icc->data), icc->size);
    return raster;
}

}  // namespace baton::video
