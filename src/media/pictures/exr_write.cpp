// Writing OpenEXR, with all that can be kept of the file that the picture came from.
#include <Iex.h>
#include <ImfChannelList.h>
#include <ImfDeepScanLineInputPart.h>
#include <ImfDeepScanLineOutputPart.h>
#include <ImfDeepTiledInputPart.h>
#include <ImfDeepTiledOutputPart.h>
#include <ImfFrameBuffer.h>
#include <ImfInputPart.h>
#include <ImfMultiPartOutputFile.h>
#include <ImfOutputPart.h>
#include <ImfPartType.h>
#include <ImfStandardAttributes.h>
#include <ImfTiledInputPart.h>
#include <ImfTiledOutputPart.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "core/error.hpp"
#include "core/format.hpp"
#include "core/text.hpp"
#include "media/pictures/exr.hpp"

namespace baton::media {
namespace {

/// True if the picture was picked from among others, so that the result takes only its place.
bool is_picked(const ExrFile& source) {
    return !source.is_main && source.picture.kind != ExrLayer::Kind::chroma;
}

/// The channels of the picture's part that the result leaves as they are.
Imf::ChannelList other_channels(const ExrFile& source) {
    Imf::ChannelList others;
    const Imf::ChannelList& all = source.parts[source.picture.part].channels();
    for (auto each = all.begin(); each != all.end(); ++each) {
        const bool is_own = std::ranges::count(source.picture.channels, each.name()) > 0;
        const bool replaced = is_picked(source)
                                  ? is_own
                                  : is_one_of(each.name(), "R G B A") ||
                                        (is_own && source.picture.kind != ExrLayer::Kind::data);
        if (!replaced && each.channel().xSampling == 1 && each.channel().ySampling == 1)
            others.insert(each.name(), each.channel());
    }
    return others;
}

bool has_more(const ExrFile& source) {
    const Imf::ChannelList others = other_channels(source);
    return source.parts.size() > 1 || others.begin() != others.end();
}

/// The source's data window, as far as it was read, and every pixel that effects have lit.
Imath::Box2i data_window(const Image& image, const ExrFile& source) {
    const Imath::Box2i& frame = source.frame;
    const Imath::Box2i& had = source.parts[source.picture.part].dataWindow();
    Imath::Box2i data;
    if (had.intersects(frame)) {
        data = {{std::max(had.min.x, frame.min.x), std::max(had.min.y, frame.min.y)},
                {std::min(had.max.x, frame.max.x), std::min(had.max.y, frame.max.y)}};
    }
    const Pixel black{0, 0, 0, source.picture.channels[3].empty() ? 1.0F : 0.0F};
    for (std::size_t i = 0; data != frame && i < image.size.area(); ++i) {
        if (stored_pixel(image, i) != black)
            data.extendBy(frame.min + Imath::V2i(static_cast<int>(i % image.size.width),
                                                 static_cast<int>(i / image.size.width)));
    }
    return data.isEmpty() ? frame : data;
}

class Writer {
public:
    Writer(const Image& image, const Target& target)
        : image_(image),
          source_(target.origin.exr && size_of(target.origin.exr->frame) == image.size
                      ? target.origin.exr.get()
                      : nullptr),
          header_(image.size.width, image.size.height),
          frame_(source_ != nullptr ? source_->frame : header_.dataWindow()) {
        header_.pixelAspectRatio() = static_cast<float>(target.origin.aspect);
        if (target.origin.exr)
            keep_attributes(target.origin.exr->parts[target.origin.exr->picture.part]);
        if (target.keeps_metadata) add_metadata(target.origin.metadata);
        if (!target.keeps_metadata) remove_metadata();
        // A pass of data has no colours of its own, and the channels beside it keep theirs.
        const bool only_data = source_ != nullptr && is_picked(*source_) && !source_->is_colour;
        const ColourSpace& space = only_data ? source_->space : target.space;
        const auto point = [&](int i) {
            return Imath::V2f(Imath::V2d(space.primaries[i], space.primaries[i + 1]));
        };
        Imf::addChromaticities(header_, {point(0), point(2), point(4), point(6)});
        header_.insert("colorInteropID", Imf::StringAttribute(interop_id_of(space)));
        header_.setType(Imf::SCANLINEIMAGE);
        if (source_ != nullptr) {
            header_.displayWindow() = source_->parts[source_->picture.part].displayWindow();
            header_.dataWindow() = data_window(image, *source_);
            header_.channels() = others_ = other_channels(*source_);
        }
        source_ != nullptr&& is_picked(*source_) ? add_picked_layer() : add_picture();
    }

    std::string write() {
        std::optional<OpenedExr> opened;
        if (source_ != nullptr) opened.emplace(*source_);
        // The source's part for each of the output's. The main picture goes first, where readers
        // look.
        std::vector<int> order(source_ != nullptr ? source_->parts.size() : 1);
        std::iota(order.begin(), order.end(), 0);
        const int own = source_ != nullptr ? source_->picture.part : 0;
        if (source_ != nullptr && !is_picked(*source_))
            std::rotate(order.begin(), order.begin() + own, order.begin() + own + 1);
        if (order.size() > 1) header_.setName(source_->parts[own].name());
        std::vector<Imf::Header> headers;
        headers.reserve(order.size());
        for (const int part : order)
            headers.push_back(part == own ? header_ : source_->parts[part]);
        Imf::StdOSStream stream;
        {
            // The tables of rows are written when the file closes.
            Imf::MultiPartOutputFile file(stream, headers.data(), static_cast<int>(headers.size()),
                                          true);
            for (int place = 0; place < std::ssize(order); ++place) {
                if (order[place] == own) write_rows(file, place, opened ? &opened->parts : nullptr);
                if (order[place] != own) copy_part(opened.value().parts, order[place], file, place);
            }
        }
        return stream.str();
    }

private:
    void keep_attributes(const Imf::Header& from) {
        constexpr std::string_view outdated =
            "channels dataWindow displayWindow compression lineOrder tiles type name chunkCount "
            "version preview "
            "adoptedNeutral acesImageContainerFlag dwaCompressionLevel oiio:ColorSpace oiio:SHA-1 "
            "colorInteropID chromaticities";
        for (auto each = from.begin(); each != from.end(); ++each) {
            if (!is_one_of(each.name(), outdated)) header_.insert(each.name(), each.attribute());
        }
        // A lossy one would change the channels that are only passing through.
        if (from.compression() <= Imf::PIZ_COMPRESSION) header_.compression() = from.compression();
    }

    void add_metadata(const Metadata& metadata) {
        for (const auto& [keyword, attribute] : exr_texts) {
            if (metadata.texts.contains(keyword) && header_.find(attribute) == header_.end())
                header_.insert(attribute, Imf::StringAttribute(metadata.texts.at(keyword)));
        }
        if (metadata.dots_per_inch)
            Imf::addXDensity(header_, static_cast<float>((*metadata.dots_per_inch)[0]));
    }

    void remove_metadata() {
        for (const char* attribute :
             {"owner", "comments", "capDate", "utcOffset", "longitude", "latitude", "altitude"})
            header_.erase(attribute);
    }

    /// Writes one of the image's channels under that name.
    void add(const std::string& name, int channel) {
        const Imf::PixelType type = image_.format == Format::rgba16f ? Imf::HALF : Imf::FLOAT;
        const std::ptrdiff_t pixel = type == Imf::HALF ? 8 : 16;
        header_.channels().insert(name, Imf::Channel(type));
        slices_.insert(name, Imf::Slice::Make(type, image_.pixels.data() + channel * pixel / 4,
                                              frame_, pixel, pixel * image_.size.width));
    }

    /// A grey layer has one name three times, and takes the red.
    void add_picked_layer() {
        const std::array<std::string, 4>& names = source_->picture.channels;
        for (int c = 3; c >= 0; --c) {
            if (!names[c].empty()) add(names[c], c);
        }
    }

    /// As plain RGBA, where every reader looks, and also over the combined pass that it came from.
    void add_picture() {
        // Outside the data window, a file with an alpha channel would be clear and not black.
        const bool solid = source_ != nullptr && source_->picture.channels[3].empty() &&
                           header_.dataWindow() != frame_;
        const bool named = source_ != nullptr && source_->is_main &&
                           source_->picture.kind == ExrLayer::Kind::colour;
        for (int c = 0; c < (solid ? 3 : 4); ++c) {
            add(std::string(1, "RGBA"[c]), c);
            if (named && source_->picture.channels[c].find('.') != std::string::npos)
                add(source_->picture.channels[c], c);
        }
    }

    void write_rows(Imf::MultiPartOutputFile& file, int place, Imf::MultiPartInputFile* source) {
        const Imath::Box2i& data = header_.dataWindow();
        std::optional<Imf::InputPart> from;
        Imath::Box2i had;
        if (source != nullptr && others_.begin() != others_.end())
            had = from.emplace(*source, source_->picture.part).header().dataWindow();
        // One row for each of the other channels, which is read and written in its own type.
        const int left = std::min(data.min.x, had.min.x);
        const int width = std::max(data.max.x, had.max.x) - left + 1;
        std::vector<std::vector<std::uint32_t>> rows;
        Imf::FrameBuffer passing;
        for (auto each = others_.begin(); each != others_.end(); ++each) {
            char* origin =
                reinterpret_cast<char*>(rows.emplace_back(width).data()) - std::ptrdiff_t{4} * left;
            for (Imf::FrameBuffer* buffer : {&passing, &slices_})
                buffer->insert(each.name(), Imf::Slice(each.channel().type, origin, 4, 0));
        }
        if (from) from->setFrameBuffer(passing);
        Imf::OutputPart to(file, place);
        to.setFrameBuffer(slices_);
        for (int y = data.min.y; y <= data.max.y; ++y) {
            if (from && y >= had.min.y && y <= had.max.y) {
                from->readPixels(y);
            } else {
                for (std::vector<std::uint32_t>& row : rows) std::ranges::fill(row, 0);
            }
            to.writePixels(1);
        }
    }

    static void copy_part(Imf::MultiPartInputFile& source, int part, Imf::MultiPartOutputFile& file,
                          int place) {
        const auto copy = [](auto from, auto to) { to.copyPixels(from); };
        const std::string& type = source.header(part).type();
        if (type == Imf::SCANLINEIMAGE)
            copy(Imf::InputPart(source, part), Imf::OutputPart(file, place));
        if (type == Imf::TILEDIMAGE)
            copy(Imf::TiledInputPart(source, part), Imf::TiledOutputPart(file, place));
        if (type == Imf::DEEPSCANLINE)
            copy(Imf::DeepScanLineInputPart(source, part),
                 Imf::DeepScanLineOutputPart(file, place));
        if (type == Imf::DEEPTILE)
            copy(Imf::DeepTiledInputPart(source, part), Imf::DeepTiledOutputPart(file, place));
    }

    const Image& image_;
    const ExrFile* source_;  ///< Null unless its pixels line up with the image's.
    Imf::Header header_;
    Imath::Box2i frame_;
    Imf::ChannelList others_;
    Imf::FrameBuffer slices_;
};

}  // namespace

std::string encode_exr(const Image& image, const Target& target) {
    try {
        return Writer(image, target).write();
    } catch (const Iex::BaseExc& error) {
        bad_input("cannot make an EXR from {}: {}",
                  target.origin.exr ? target.origin.exr->name : "the picture", error.what());
    }
}

std::vector<std::string> exr_losses(const Target& target, Size size) {
    const ExrFile& source = *target.origin.exr;
    if (!has_more(source)) return {};
    if (size != size_of(source.frame))
        return {fmt::format("the other channels of {} are left out, since the size changes",
                            source.name)};
    if (source.space == target.space || !source.is_colour) return {};
    return {fmt::format(
        "the other channels of {} keep their values, though the output has another colour space",
        source.name)};
}

}  // namespace baton::media
