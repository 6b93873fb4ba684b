// TIFF, through libtiff. libavcodec lacks its floats, tiles and kinds of alpha, and writes no
// profile.
#include <tiffio.h>

#include <algorithm>
#include <cstring>
#include <sstream>
#include <tiffio.hxx>

#include "core/error.hpp"
#include "core/format.hpp"
#include "core/memory.hpp"
#include "media/pictures/bytes.hpp"
#include "media/pictures/raster.hpp"

namespace baton::media {
namespace {

using Tiff = std::unique_ptr<TIFF, decltype(&TIFFClose)>;

/// libtiff's handlers take no pointer. This is the first error since `listen`.
std::string& complaint() {
    thread_local std::string text;
    return text;
}

void listen() {
    static constexpr TIFFErrorHandler keep = [](const char*, const char* format,
                                                va_list arguments) {
        std::array<char, 200> text{};
        std::vsnprintf(text.data(), text.size(), format, arguments);
        if (complaint().empty()) complaint() = text.data();
    };
    [[maybe_unused]] static const bool once = [] {
        TIFFSetErrorHandler(keep);
        // A tag or a JPEG strip that is cut off is only a warning to libtiff.
        TIFFSetWarningHandler([](const char* module, const char* format, va_list arguments) {
            if (std::string_view(format).starts_with("IO error")) keep(module, format, arguments);
        });
        return true;
    }();
    complaint().clear();
}

class Reader {
public:
    Reader(std::string& bytes, std::string name) : stream_(bytes), name_(std::move(name)) {
        listen();
        tiff_.reset(TIFFStreamOpen("the file", static_cast<std::istream*>(&stream_)));
        if (!tiff_ || complaint().starts_with("IO error")) fail();
        size_ = checked_size(field<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
                             field<std::uint32_t>(TIFFTAG_IMAGELENGTH), bytes, 200'000, name_);
        bits_ = field(TIFFTAG_BITSPERSAMPLE);
        samples_ = field(TIFFTAG_SAMPLESPERPIXEL);
        floats_ = field(TIFFTAG_SAMPLEFORMAT) == SAMPLEFORMAT_IEEEFP;
        signed_ = field(TIFFTAG_SAMPLEFORMAT) == SAMPLEFORMAT_INT;
    }

    Raster read() {
        const int model = field(TIFFTAG_PHOTOMETRIC);
        const int colours = model == PHOTOMETRIC_MINISBLACK  ? 1
                            : model == PHOTOMETRIC_RGB       ? 3
                            : model == PHOTOMETRIC_SEPARATED ? 4
                                                             : 0;
        const bool plain = floats_ ? bits_ == 16 || bits_ == 32 || bits_ == 64
                                   : bits_ == 8 || bits_ == 16 || bits_ == 32 ||
                                         (!signed_ && bits_ > 8 && bits_ < 16);
        Raster raster =
            plain && colours > 0 && samples_ >= colours ? read_samples(colours) : read_as_bytes();
        raster.orientation = std::clamp<int>(field(TIFFTAG_ORIENTATION), 1, 8);
        raster.halves = floats_ && bits_ == 16;
        raster.has_more_metadata = TIFFIsBigTIFF(tiff_.get()) == 0;
        std::uint32_t length = 0;
        const char* profile = nullptr;
        if (TIFFGetField(tiff_.get(), TIFFTAG_ICCPROFILE, &length, &profile) != 0)
            raster.profile.assign(profile, length);
        if (TIFFLastDirectory(tiff_.get()) == 0)
            raster.warnings.emplace_back("only its first page is read");
        return raster;
    }

private:
    [[noreturn]] void fail() const {
        bad_input("{}: the TIFF is cut short, damaged or unsupported: {}", name_, complaint());
    }

    template <class T = std::uint16_t>
    [[nodiscard]] T field(std::uint32_t tag) const {
        T value = 0;
        TIFFGetFieldDefaulted(tiff_.get(), tag, &value);
        return value;
    }

    /// Palettes, YCbCr, Lab, faxes and the like.
    Raster read_as_bytes() {
        Raster raster{Image::zeroed(size_, Format::rgba8)};
        if (TIFFReadRGBAImageOriented(tiff_.get(), size_.width, size_.height,
                                      reinterpret_cast<std::uint32_t*>(raster.image.pixels.data()),
                                      field(TIFFTAG_ORIENTATION), 1) == 0 ||
            !complaint().empty())
            fail();
        divide_by_alpha(raster.image);
        return raster;
    }

    [[nodiscard]] float sample_at(std::string_view row, std::size_t index) const {
        const auto as = [&](auto value) {
            std::memcpy(&value, &row[index * sizeof value], sizeof value);
            return value;
        };
        if (floats_)
            return bits_ == 16   ? from_half(as(std::uint16_t{}))
                   : bits_ == 32 ? as(0.0F)
                                 : static_cast<float>(as(0.0));
        if (signed_)
            return bits_ == 8    ? static_cast<float>(as(std::int8_t{})) / 127
                   : bits_ == 16 ? static_cast<float>(as(std::int16_t{})) / 32767
                                 : static_cast<float>(as(std::int32_t{})) * 0x1p-31F;
        if (bits_ % 8 != 0) {
            const std::size_t first = index * bits_;
            const std::size_t most = (1U << bits_) - 1;
            const std::size_t around = number_at(row, first / 8, 3, true);
            return static_cast<float>(around >> (24 - bits_ - first % 8) & most) /
                   static_cast<float>(most);
        }
        return bits_ == 8    ? static_cast<float>(as(std::uint8_t{})) / 255
               : bits_ == 16 ? static_cast<float>(as(std::uint16_t{})) / 65535
                             : static_cast<float>(as(std::uint32_t{})) * 0x1p-32F;
    }

    /// What the first sample after the colours is. One that is not marked is a mask of some kind.
    [[nodiscard]] Alpha extra_sample(int colours) const {
        std::uint16_t count = 0;
        const std::uint16_t* kinds = nullptr;
        TIFFGetFieldDefaulted(tiff_.get(), TIFFTAG_EXTRASAMPLES, &count, &kinds);
        if (colours == 4 || samples_ == colours || count == 0 ||
            kinds[0] == EXTRASAMPLE_UNSPECIFIED)
            return Alpha::opaque;
        return kinds[0] == EXTRASAMPLE_ASSOCALPHA ? Alpha::premultiplied : Alpha::straight;
    }

    Raster read_samples(int colours) {
        const Alpha alpha = extra_sample(colours);
        const int used = colours + (alpha == Alpha::opaque ? 0 : 1);
        const bool planar = field(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
        const bool tiled = TIFFIsTiled(tiff_.get()) != 0;
        const std::int64_t across = tiled ? field<std::uint32_t>(TIFFTAG_TILEWIDTH) : size_.width;
        const std::int64_t down =
            tiled
                ? field<std::uint32_t>(TIFFTAG_TILELENGTH)
                : std::min<std::int64_t>(field<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), size_.height);
        check_size(across, down, name_);
        require_picture_memory(size_, floats_ ? Format::rgba32f : Format::rgba8, name_);
        if (samples_ > 64) bad_input("{}: it has {} channels; the limit is 64", name_, samples_);
        const int stride = planar ? 1 : samples_;
        const std::int64_t pitch = (across * stride * bits_ + 7) / 8;
        // A packed sample is cut out of three bytes, which may pass the last row's end.
        std::string block(pitch * down + 2, 0);
        Raster raster{.image = Image::zeroed(size_, floats_      ? Format::rgba32f
                                                    : bits_ == 8 ? Format::rgba8
                                                                 : Format::rgba16),
                      .model = colours == 1   ? Raster::Model::grey
                               : colours == 3 ? Raster::Model::rgb
                                              : Raster::Model::cmyk,
                      .alpha = floats_ ? alpha : Alpha::straight};
        const auto place = [&](std::int64_t left, std::int64_t top, int first, int end) {
            for (std::int64_t y = top; y < std::min<std::int64_t>(top + down, size_.height); ++y) {
                for (std::int64_t x = left; x < std::min<std::int64_t>(left + across, size_.width);
                     ++x) {
                    const std::size_t at = y * size_.width + x;
                    Pixel pixel = first == 0 ? Pixel{0, 0, 0, 1} : stored_pixel(raster.image, at);
                    for (int s = first; s < end; ++s)
                        pixel[s < colours ? s : 3] =
                            sample_at(std::string_view(block).substr((y - top) * pitch),
                                      (x - left) * stride + s - first);
                    if (colours == 1) pixel[1] = pixel[2] = pixel[0];
                    store_pixel(raster.image, at, pixel);
                }
            }
        };
        // Blocks are numbered along the rows, then down, then by plane.
        std::uint32_t number = 0;
        for (int plane = 0; plane < (planar ? used : 1); ++plane) {
            for (std::int64_t top = 0; top < size_.height; top += down) {
                for (std::int64_t left = 0; left < size_.width; left += across) {
                    const auto read_block = tiled ? TIFFReadEncodedTile : TIFFReadEncodedStrip;
                    if (read_block(tiff_.get(), number++, block.data(), pitch * down) < 0) fail();
                    place(left, top, plane, planar ? plane + 1 : used);
                }
            }
        }
        if (alpha == Alpha::premultiplied && !floats_) divide_by_alpha(raster.image);
        return raster;
    }

    std::istringstream stream_;
    std::string name_;
    Tiff tiff_{nullptr, TIFFClose};
    Size size_;
    int bits_ = 0;
    int samples_ = 0;
    bool floats_ = false;
    bool signed_ = false;
};

}  // namespace

Raster decode_tiff(std::string& bytes, const std::string& name) {
    return Reader(bytes, name).read();
}

std::string encode_tiff(const Image& image, const Target& target) {
    listen();
    std::ostringstream stream;
    Tiff tiff(TIFFStreamOpen("the file", static_cast<std::ostream*>(&stream)), TIFFClose);
    const auto set = [&](std::uint32_t tag, auto... values) {
        TIFFSetField(tiff.get(), tag, values...);
    };
    const std::uint16_t alpha =
        target.format.alpha == Alpha::straight ? EXTRASAMPLE_UNASSALPHA : EXTRASAMPLE_ASSOCALPHA;
    const std::string profile = profile_of(target);
    set(TIFFTAG_IMAGEWIDTH, image.size.width);
    set(TIFFTAG_IMAGELENGTH, image.size.height);
    set(TIFFTAG_SAMPLESPERPIXEL, 4);
    set(TIFFTAG_BITSPERSAMPLE, target.bits);
    set(TIFFTAG_SAMPLEFORMAT, target.floats ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT);
    set(TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_RGB);
    set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
    set(TIFFTAG_EXTRASAMPLES, 1, &alpha);
    set(TIFFTAG_ROWSPERSTRIP, 16);
    set(TIFFTAG_COMPRESSION, COMPRESSION_ADOBE_DEFLATE);
    set(TIFFTAG_ZIPQUALITY, 1);
    set(TIFFTAG_PREDICTOR, target.floats ? PREDICTOR_FLOATINGPOINT : PREDICTOR_HORIZONTAL);
    set(TIFFTAG_ICCPROFILE, static_cast<std::uint32_t>(profile.size()), profile.data());
    const Metadata metadata = metadata_for(image, target);
    if (metadata.dots_per_inch) {
        set(TIFFTAG_XRESOLUTION, (*metadata.dots_per_inch)[0]);
        set(TIFFTAG_YRESOLUTION, (*metadata.dots_per_inch)[1]);
        set(TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH);
    }
    // The predictor writes over the row that it is given.
    std::vector<std::byte> row(image.size.width * bytes_per_pixel(image.format));
    for (int y = 0; y < image.size.height; ++y) {
        std::memcpy(row.data(), &image.pixels[y * row.size()], row.size());
        TIFFWriteScanline(tiff.get(), row.data(), y, 0);
    }
    tiff.reset();
    if (!complaint().empty()) bad_input("libtiff could not encode the picture: {}", complaint());
    return with_metadata(std::move(stream).str(), metadata);
}

}  // namespace baton::media
