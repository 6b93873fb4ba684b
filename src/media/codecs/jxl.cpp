// The module for JPEG XL, through libjxl. It turns the picture upright.
#include <jxl/decode_cxx.h>
#include <jxl/thread_parallel_runner_cxx.h>
#include <jxl/version.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "media/pictures/modules.hpp"

// Before 0.9 the calls for colour took a pixel format, which they ignored.
#if JPEGXL_MAJOR_VERSION == 0 && JPEGXL_MINOR_VERSION < 9
#define BATON_PROFILE_OF_DATA nullptr, JXL_COLOR_PROFILE_TARGET_DATA
#define BATON_PROFILE_OF_FILE nullptr, JXL_COLOR_PROFILE_TARGET_ORIGINAL
#else
#define BATON_PROFILE_OF_DATA JXL_COLOR_PROFILE_TARGET_DATA
#define BATON_PROFILE_OF_FILE JXL_COLOR_PROFILE_TARGET_ORIGINAL
#endif

namespace baton::media {
namespace {

class Reader {
public:
    Reader(std::string_view bytes, const std::string& name) : name_(name) {
        check(JxlDecoderSetParallelRunner(decoder_, JxlThreadParallelRunner, threads_.get()));
        check(JxlDecoderSubscribeEvents(decoder_, JXL_DEC_BASIC_INFO | JXL_DEC_COLOR_ENCODING |
                                                      JXL_DEC_FULL_IMAGE | JXL_DEC_BOX));
        JxlDecoderSetDecompressBoxes(decoder_, JXL_TRUE);
        JxlDecoderSetUnpremultiplyAlpha(decoder_, JXL_TRUE);
        check(JxlDecoderSetInput(decoder_, reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                 bytes.size()));
        JxlDecoderCloseInput(decoder_);
    }

    Raster read() {
        for (bool more = true; more;) {
            switch (JxlDecoderProcessInput(decoder_)) {
                case JXL_DEC_BASIC_INFO:
                    read_header();
                    break;
                case JXL_DEC_COLOR_ENCODING:
                    read_colours();
                    break;
                case JXL_DEC_NEED_IMAGE_OUT_BUFFER:
                    make_room();
                    break;
                case JXL_DEC_FULL_IMAGE:
                    more = info_.have_animation == 0;
                    break;
                case JXL_DEC_BOX:
                    start_box();
                    break;
                case JXL_DEC_BOX_NEED_MORE_OUTPUT:
                    grow_box();
                    break;
                case JXL_DEC_SUCCESS:
                    more = false;
                    break;
                default:
                    cut_short(name_);
            }
        }
        end_box();
        if (raster_.image.pixels.empty()) cut_short(name_);
        raster_.metadata.exif = exif_in_box(raster_.metadata.exif);
        return std::move(raster_);
    }

private:
    void check(JxlDecoderStatus status) const {
        if (status != JXL_DEC_SUCCESS) cut_short(name_);
    }

    void read_header() {
        check(JxlDecoderGetBasicInfo(decoder_, &info_));
        check_size(info_.xsize, info_.ysize, name_);
        raster_.bits = info_.exponent_bits_per_sample > 0
                           ? 32
                           : std::clamp(static_cast<int>(info_.bits_per_sample), 8, 16);
        raster_.peak = info_.intensity_target;
        if (info_.num_color_channels == 1) raster_.model = Raster::Model::grey;
        if (info_.have_animation != 0)
            raster_.warnings.emplace_back("it is animated, and only its first picture is read");
    }

    void read_colours() {
        JxlColorEncoding own{};
        if (JxlDecoderGetColorAsEncodedProfile(decoder_, BATON_PROFILE_OF_FILE, &own) !=
                JXL_DEC_SUCCESS &&
            info_.uses_original_profile == 0 && raster_.bits < 32) {
            // A lossy file cannot be decoded to its own ICC profile. This space holds most.
            own.color_space =
                info_.num_color_channels == 1 ? JXL_COLOR_SPACE_GRAY : JXL_COLOR_SPACE_RGB;
            own.white_point = JXL_WHITE_POINT_D65;
            own.primaries = JXL_PRIMARIES_P3;
            own.transfer_function = JXL_TRANSFER_FUNCTION_SRGB;
            check(JxlDecoderSetPreferredColorProfile(decoder_, &own));
        }
        const bool has_codes = JxlDecoderGetColorAsEncodedProfile(decoder_, BATON_PROFILE_OF_DATA,
                                                                  &own) == JXL_DEC_SUCCESS;
        // Its numbers are those of ITU-T H.273, where it has any.
        if (has_codes && own.white_point == JXL_WHITE_POINT_D65) {
            const int primaries = own.color_space == JXL_COLOR_SPACE_GRAY ? 1
                                  : own.primaries == JXL_PRIMARIES_P3     ? 12
                                                                          : own.primaries;
            raster_.space = space_of(SpaceCodes{primaries, own.transfer_function});
        }
        if (raster_.space) return;
        std::size_t length = 0;
        check(JxlDecoderGetICCProfileSize(decoder_, BATON_PROFILE_OF_DATA, &length));
        raster_.profile.resize(length);
        check(JxlDecoderGetColorAsICCProfile(
            decoder_, BATON_PROFILE_OF_DATA,
            reinterpret_cast<std::uint8_t*>(raster_.profile.data()), length));
    }

    void make_room() {
        const auto [format, type] = raster_.bits == 8 ? std::pair{Format::rgba8, JXL_TYPE_UINT8}
                                    : raster_.bits <= 16
                                        ? std::pair{Format::rgba16, JXL_TYPE_UINT16}
                                        : std::pair{Format::rgba32f, JXL_TYPE_FLOAT};
        const Size size{static_cast<int>(info_.xsize), static_cast<int>(info_.ysize)};
        require_picture_memory(size, Format::rgba32f, name_);
        raster_.image = Image::zeroed(size, format);
        const JxlPixelFormat layout{4, type, JXL_NATIVE_ENDIAN, 0};
        check(JxlDecoderSetImageOutBuffer(decoder_, &layout, raster_.image.pixels.data(),
                                          raster_.image.pixels.size()));
    }

    void start_box() {
        end_box();
        std::string type(4, ' ');
        check(JxlDecoderGetBoxType(decoder_, type.data(), JXL_TRUE));
        raster_.has_unused_gain_map |= type == "jhgm";
        box_ = type == "Exif"   ? &raster_.metadata.exif
               : type == "xml " ? &raster_.metadata.xmp
                                : nullptr;
        if (box_ == nullptr) return;
        box_->clear();
        grow_box();
    }

    void grow_box() {
        const std::size_t used = box_->size() - JxlDecoderReleaseBoxBuffer(decoder_);
        if (used > std::size_t{64} << 20U) bad_input("{}: its metadata is over 64 MiB", name_);
        box_->resize(2 * used + 4096);
        check(JxlDecoderSetBoxBuffer(decoder_, reinterpret_cast<std::uint8_t*>(box_->data()) + used,
                                     box_->size() - used));
    }

    void end_box() {
        if (box_ != nullptr) box_->resize(box_->size() - JxlDecoderReleaseBoxBuffer(decoder_));
    }

    const std::string& name_;
    Raster raster_;
    JxlThreadParallelRunnerPtr threads_ =
        JxlThreadParallelRunnerMake(nullptr, JxlThreadParallelRunnerDefaultNumWorkerThreads());
    JxlDecoderPtr owner_ = JxlDecoderMake(nullptr);
    JxlDecoder* decoder_ = owner_.get();
    JxlBasicInfo info_{};
    std::string* box_ = nullptr;  ///< Where the box that is being read goes, if it is wanted.
};

Raster decode(std::string& bytes, const std::string& name) {
    return Reader(bytes, name).read();
}

}  // namespace

BATON_MODULE(JxlModule){decode};

}  // namespace baton::media
