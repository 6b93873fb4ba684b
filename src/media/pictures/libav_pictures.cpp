// The pictures that libavcodec reads: TGA, WebP, DPX and most BMPs.
#include <bit>
#include <cstring>

#include "core/format.hpp"
#include "core/limits.hpp"
#include "media/pictures/bytes.hpp"
#include "media/pictures/libav.hpp"
#include "media/pictures/raster.hpp"

namespace baton::io {
namespace {

using av::api;

Image in_bytes(const AVFrame& frame) {
    Image image = Image::zeroed({frame.width, frame.height}, Format::rgba8);
    // The scaler may write a few pixels past the end of a row.
    const std::size_t length = image.pixels.size();
    image.pixels.resize(length + 256);
    const av::Owner<SwsContext> scaler(api().sws_getContext(
        frame.width, frame.height, static_cast<AVPixelFormat>(frame.format), frame.width,
        frame.height, AV_PIX_FMT_RGBA, SWS_BILINEAR | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT,
        nullptr, nullptr, nullptr));
    const std::array<std::uint8_t*, 4> planes{reinterpret_cast<std::uint8_t*>(image.pixels.data())};
    const std::array<int, 4> pitches{4 * frame.width};
    api().sws_scale(scaler.get(), frame.data, frame.linesize, 0, frame.height, planes.data(),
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
            api().av_read_image_line2(samples.data(), planes.data(), frame.linesize, &layout, 0, y,
                                      from, frame.width, 0, 4);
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

Raster decode_with_libav(std::string_view bytes, int codec_id, const std::string& name) {
    const AVCodec* codec = api().avcodec_find_decoder(static_cast<AVCodecID>(codec_id));
    if (codec == nullptr)
        unavailable("{}: this system's libavcodec was built without its format", name);
    const av::Owner<AVCodecContext> decoder(api().avcodec_alloc_context3(codec));
    decoder->max_pixels = std::int64_t{limits::picture_side + 64} * limits::picture_side;
    decoder->err_recognition = AV_EF_EXPLODE;
    const av::Owner<AVPacket> packet(api().av_packet_alloc());
    const av::Owner<AVFrame> frame(api().av_frame_alloc());
    if (api().av_new_packet(packet.get(), static_cast<int>(bytes.size())) < 0)
        throw std::bad_alloc();
    std::memcpy(packet->data, bytes.data(), bytes.size());
    if (api().avcodec_open2(decoder.get(), codec, nullptr) < 0 ||
        api().avcodec_send_packet(decoder.get(), packet.get()) < 0 ||
        api().avcodec_receive_frame(decoder.get(), frame.get()) < 0)
        bad_input("{}: the file is cut short, damaged, or a kind of {} that baton cannot read",
                  name, codec->name);
    check_size(frame->width, frame->height, name);

    const AVPixFmtDescriptor& layout =
        *api().av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame->format));
    Raster raster{layout.comp[0].depth > 8 ? in_words(*frame, layout) : in_bytes(*frame)};
    if (const auto* icc = api().av_frame_get_side_data(frame.get(), AV_FRAME_DATA_ICC_PROFILE))
        raster.profile.assign(reinterpret_cast<const char*>(icc->data), icc->size);
    return raster;
}

Raster decode_tga(std::string& bytes, const std::string& name) {
    const auto side = [&](int at) { return static_cast<std::int64_t>(number_at(bytes, at, 2)); };
    checked_size(side(12), side(14), bytes, 64, name);
    const std::size_t kind = number_at(bytes, 2, 1);
    // libavcodec would take grey with alpha for five bits of each colour.
    if (kind % 8 == 3 && bytes[16] == 16) return decode_with_stb(bytes, 64, name);
    Raster raster = decode_with_libav(bytes, AV_CODEC_ID_TARGA, name);
    // It also reads a last run that is cut off as zeros. Only then do further bytes change
    // anything, provided that they name a colour of the palette.
    const char more = kind == 9 && bytes[3] != 0 ? bytes[3] : '\xff';
    if (kind > 8 &&
        decode_with_libav(bytes + std::string(512, more), AV_CODEC_ID_TARGA, name).image.pixels !=
            raster.image.pixels)
        cut_short(name);

    // Many files that declare no alpha have one, so it is ignored only if it hides everything.
    std::vector<std::byte>& pixels = raster.image.pixels;
    bool ignored = number_at(bytes, 17, 1) % 16 == 0;
    for (std::size_t i = 3; ignored && i < pixels.size(); i += 4)
        ignored = pixels[i] == std::byte{0};
    for (std::size_t i = 3; ignored && i < pixels.size(); i += 4) pixels[i] = std::byte{255};
    return raster;
}

Raster decode_webp(std::string& bytes, const std::string& name) {
    if (number_at(bytes, 4, 4) + 8 > bytes.size()) cut_short(name);
    if (bytes.compare(12, 4, "VP8X") == 0 && (number_at(bytes, 20, 1) & 2U) != 0)
        bad_input("{}: baton cannot read an animated WebP", name);
    return decode_with_libav(bytes, AV_CODEC_ID_WEBP, name);
}

Raster decode_dpx(std::string& bytes, const std::string& name) {
    const auto word = [&](int at) {
        return static_cast<std::int64_t>(number_at(bytes, at, 4, bytes[0] == 'S'));
    };
    // All ones stands for "unknown".
    if (bytes.size() < 804 || (word(16) > std::ssize(bytes) && word(16) != 0xffffffff))
        cut_short(name);
    checked_size(word(772), word(776), bytes, 8, name);
    Raster raster = decode_with_libav(bytes, AV_CODEC_ID_DPX, name);
    const std::size_t order = number_at(bytes, 768, 2, bytes[0] == 'S');
    raster.orientation = order < 8 ? std::array{1, 2, 4, 3, 5, 6, 8, 7}[order] : 1;
    // Its field for the curve is not believed: FFmpeg calls every picture linear there.
    if (bytes[801] == 1 || bytes[801] == 3)
        raster.warnings.emplace_back(
            "its values are logarithmic, and are taken as sRGB; apply the film's LUT");
    return raster;
}

}  // namespace baton::io
