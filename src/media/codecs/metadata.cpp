// The module for EXIF, XMP and IPTC, through Exiv2.
#include <exiv2/exiv2.hpp>

#include <algorithm>
#include <cmath>
#include <mutex>

#include "core/error.hpp"
#include "core/text.hpp"
#include "media/pictures/modules.hpp"

namespace baton::media {
namespace {

/// The texts that EXIF has a tag for.
constexpr std::array<std::pair<const char*, const char*>, 4> text_tags{{
    {"Copyright", "Exif.Image.Copyright"},
    {"Author", "Exif.Image.Artist"},
    {"Description", "Exif.Image.ImageDescription"},
    {"Creation Time", "Exif.Photo.DateTimeOriginal"},
}};

/// These describe how a TIFF stores its pixels, or hold what is kept apart from EXIF.
constexpr std::string_view storage_tags =
    "NewSubfileType SubfileType ImageWidth ImageLength BitsPerSample Compression "
    "PhotometricInterpretation FillOrder StripOffsets SamplesPerPixel RowsPerStrip StripByteCounts "
    "PlanarConfiguration Predictor ColorMap TileWidth TileLength TileOffsets TileByteCounts "
    "SubIFDs "
    "InkSet ExtraSamples SampleFormat MinSampleValue MaxSampleValue SMinSampleValue "
    "SMaxSampleValue "
    "JPEGTables YCbCrSubSampling YCbCrCoefficients ReferenceBlackWhite TransferFunction WhitePoint "
    "PrimaryChromaticities InterColorProfile XMLPacket IPTCNAA ImageResources ImageSourceData "
    "0x935c PageNumber T4Options T6Options";
/// These describe further pictures or a video that the input had.
constexpr std::string_view attachment_schemas =
    "hdrgm Container GContainer GImage GDepth GCamera HDRGainMap apdi xmpNote";

const Exiv2::byte* bytes_of(std::string_view text) {
    return reinterpret_cast<const Exiv2::byte*>(text.data());
}

/// Exiv2's XMP parser is not safe for several threads, and its errors become baton's.
template <class Work>
auto with_exiv2(const Work& work) {
    static std::mutex parser;
    const std::scoped_lock lock(parser);
    Exiv2::LogMsg::setLevel(Exiv2::LogMsg::mute);
    try {
        return work();
    } catch (const std::exception& error) {
        bad_input("its metadata is damaged ({})", trim(error.what()));
    }
}

template <class Data, class Test>
void erase_where(Data& data, const Test& test) {
    for (auto each = data.begin(); each != data.end();)
        each = test(*each) ? data.erase(each) : std::next(each);
}

struct Exif {
    explicit Exif(const std::string& tiff) {
        if (!tiff.empty()) order = Exiv2::ExifParser::decode(tags, bytes_of(tiff), tiff.size());
    }
    [[nodiscard]] const Exiv2::Exifdatum* find(const std::string& key) const {
        const auto found = tags.findKey(Exiv2::ExifKey(key));
        return found != tags.end() && found->count() > 0 ? &*found : nullptr;
    }
    [[nodiscard]] std::string encoded() const {
        Exiv2::Blob blob;
        Exiv2::ExifData copy = tags;
        if (!tags.empty()) Exiv2::ExifParser::encode(blob, order, copy);
        return {blob.begin(), blob.end()};
    }

    Exiv2::ExifData tags;
    Exiv2::ByteOrder order = Exiv2::littleEndian;
};

Exiv2::XmpData parse_xmp(const std::string& packet) {
    Exiv2::XmpData properties;
    if (Exiv2::XmpParser::decode(properties, packet) != 0) bad_input("the XMP cannot be parsed");
    return properties;
}

void read(std::string_view file, Metadata& to) {
    with_exiv2([&] {
        const auto image = Exiv2::ImageFactory::open(bytes_of(file), file.size());
        image->readMetadata();
        Exif exif("");
        exif.tags = image->exifData();
        if (image->byteOrder() != Exiv2::invalidByteOrder) exif.order = image->byteOrder();
        erase_where(exif.tags, [](const Exiv2::Exifdatum& tag) {
            const std::string group = tag.groupName();
            if (group == "Image") return is_one_of(tag.tagName(), storage_tags);
            return group.starts_with("Image") || group.starts_with("Sub");
        });
        if (to.exif.empty()) to.exif = exif.encoded();
        if (to.xmp.empty() && !image->xmpData().empty())
            Exiv2::XmpParser::encode(to.xmp, image->xmpData());
        if (image->iptcData().empty()) return;
        Exiv2::DataBuf iptc = Exiv2::IptcParser::encode(image->iptcData());
#if EXIV2_TEST_VERSION(0, 28, 0)
        to.iptc.assign(iptc.begin(), iptc.end());
#else
        to.iptc.assign(iptc.pData_, iptc.pData_ + iptc.size_);
#endif
    });
}

void summarise(Metadata& metadata) {
    with_exiv2([&] {
        Exiv2::XmpData properties = parse_xmp(std::exchange(metadata.xmp, {}));
        erase_where(properties, [](const Exiv2::Xmpdatum& each) {
            return is_one_of(each.groupName(), attachment_schemas);
        });
        if (!properties.empty()) Exiv2::XmpParser::encode(metadata.xmp, properties);
        const Exif exif(metadata.exif);
        for (const auto& [keyword, key] : text_tags) {
            const Exiv2::Exifdatum* tag = exif.find(key);
            if (tag != nullptr && !trim(tag->toString()).empty())
                metadata.texts.try_emplace(keyword, tag->toString());
        }
        const Exiv2::Exifdatum* across = exif.find("Exif.Image.XResolution");
        const Exiv2::Exifdatum* down = exif.find("Exif.Image.YResolution");
        const Exiv2::Exifdatum* unit = exif.find("Exif.Image.ResolutionUnit");
        const float code = unit != nullptr ? unit->toFloat() : 2;
        const double inch = code == 3 ? 2.54 : 1;
        if (across != nullptr && down != nullptr && code != 1 && !metadata.dots_per_inch)
            metadata.dots_per_inch = {inch * across->toFloat(), inch * down->toFloat()};
    });
}

std::string corrected_exif(const Metadata& metadata, const PictureFacts& facts) {
    Exif exif(metadata.exif);
    const auto update = [&](const char* key, auto value) {
        if (exif.find(key) != nullptr) exif.tags[key] = value;
    };
    for (const auto& [keyword, key] : text_tags) {
        if (metadata.texts.contains(keyword) && exif.find(key) == nullptr)
            exif.tags[key] = metadata.texts.at(keyword);
    }
    erase_where(exif.tags, [](const Exiv2::Exifdatum& tag) {
        const std::string group = tag.groupName();
        // Some cameras keep a second preview among their own tags.
        return (group == "Image" && is_one_of(tag.tagName(), storage_tags)) ||
               group == "NikonPreview" || group == "SamsungPreview" ||
               is_one_of(tag.tagName(), "Preview PreviewImage Thumbnail ThumbnailImage");
    });
    update("Exif.Image.Orientation", std::uint16_t{1});
    update("Exif.Photo.PixelXDimension", static_cast<std::uint32_t>(facts.size.width));
    update("Exif.Photo.PixelYDimension", static_cast<std::uint32_t>(facts.size.height));
    update("Exif.Photo.ColorSpace", static_cast<std::uint16_t>(facts.is_srgb ? 1 : 0xffff));
    if (facts.is_srgb) update("Exif.Iop.InteroperabilityIndex", "R98");
    if (metadata.dots_per_inch) {
        const auto fraction = [](double dots) {
            return dots == std::round(dots) ? Exiv2::URational(std::lround(dots), 1)
                                            : Exiv2::URational(std::lround(100 * dots), 100);
        };
        update("Exif.Image.XResolution", fraction((*metadata.dots_per_inch)[0]));
        update("Exif.Image.YResolution", fraction((*metadata.dots_per_inch)[1]));
        update("Exif.Image.ResolutionUnit", std::uint16_t{2});
    }
    const bool had_thumbnail = std::ranges::any_of(
        exif.tags, [](const Exiv2::Exifdatum& tag) { return tag.groupName() == "Thumbnail"; });
    Exiv2::ExifThumb thumbnail(exif.tags);
    thumbnail.erase();
    if (had_thumbnail && facts.thumbnail) {
        const std::string jpeg = facts.thumbnail();
        thumbnail.setJpegThumbnail(bytes_of(jpeg), jpeg.size());
    }
    return exif.encoded();
}

std::string corrected_xmp(const std::string& packet, const PictureFacts& facts) {
    Exiv2::XmpData properties = parse_xmp(packet);
    erase_where(properties, [](const Exiv2::Xmpdatum& each) {
        return each.key().starts_with("Xmp.xmp.Thumbnails") ||
               is_one_of(each.key(),
                         "Xmp.photoshop.ICCProfile Xmp.photoshop.ColorMode Xmp.exif.ColorSpace");
    });
    for (Exiv2::Xmpdatum& each : properties) {
        if (each.key() == "Xmp.tiff.Orientation") each = "1";
        if (is_one_of(each.key(), "Xmp.tiff.ImageWidth Xmp.exif.PixelXDimension"))
            each = std::to_string(facts.size.width);
        if (is_one_of(each.key(), "Xmp.tiff.ImageLength Xmp.exif.PixelYDimension"))
            each = std::to_string(facts.size.height);
    }
    std::string corrected;
    if (!properties.empty()) Exiv2::XmpParser::encode(corrected, properties);
    return corrected;
}

Metadata correct(Metadata metadata, const PictureFacts& facts) {
    return with_exiv2([&] {
        metadata.exif = corrected_exif(metadata, facts);
        if (!metadata.xmp.empty()) metadata.xmp = corrected_xmp(metadata.xmp, facts);
        return metadata;
    });
}

std::string embed(const std::string& file, const Metadata& metadata) {
    return with_exiv2([&] {
        const auto image = Exiv2::ImageFactory::open(bytes_of(file), file.size());
        image->readMetadata();
        const Exif exif(metadata.exif);
        // A TIFF's own tags stay. A JPEG takes the byte order that the camera's tags have.
        if (image->exifData().empty()) image->setByteOrder(exif.order);
        const Exiv2::ExifData own = image->exifData();
        for (const Exiv2::Exifdatum& tag : exif.tags) {
            if (own.findKey(Exiv2::ExifKey(tag.key())) == own.end()) image->exifData().add(tag);
        }
        if (!metadata.xmp.empty()) image->setXmpData(parse_xmp(metadata.xmp));
        Exiv2::IptcParser::decode(image->iptcData(), bytes_of(metadata.iptc), metadata.iptc.size());
        image->writeMetadata();
        Exiv2::BasicIo& written = image->io();
        written.open();
        return std::string(reinterpret_cast<const char*>(written.mmap()), written.size());
    });
}

std::vector<double> numbers_in_xmp(const std::string& xmp, const std::string& property) {
    return with_exiv2([&] {
        std::vector<double> numbers;
        for (const Exiv2::Xmpdatum& each : parse_xmp(xmp)) {
            if (each.groupName() + ":" + each.tagName() != property) continue;
            const std::string list = each.toString();
            for (const std::string_view word : split(list, ','))
                numbers.push_back(to_number(trim(word)).value_or(NAN));
        }
        return numbers;
    });
}

}  // namespace

BATON_MODULE(MetadataModule){read, summarise, correct, embed, numbers_in_xmp};

}  // namespace baton::media
