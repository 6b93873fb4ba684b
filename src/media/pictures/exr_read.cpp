// Reading one layer of an OpenEXR file.
#include <Iex.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfInputPart.h>
#include <ImfIntAttribute.h>
#include <ImfRgbaFile.h>
#include <ImfStandardAttributes.h>

#include <algorithm>
#include <cstring>

#include "core/error.hpp"
#include "core/format.hpp"
#include "core/limits.hpp"
#include "core/memory.hpp"
#include "media/pictures/exr.hpp"

namespace baton::media {
namespace {

using Kind = ExrLayer::Kind;

void check_window(const Imath::Box2i& box, const std::string& name) {
    check_size(std::int64_t{box.max.x} - box.min.x + 1, std::int64_t{box.max.y} - box.min.y + 1,
               name);
}

/// OpenEXR allocates for the data windows as it opens a file, so they are checked before that.
void check_windows(std::string_view bytes, const std::string& name) {
    using namespace std::string_view_literals;
    for (const std::string_view key : {"dataWindow\0box2i\0"sv, "displayWindow\0box2i\0"sv}) {
        std::array<std::int32_t, 5> fields{};
        for (std::size_t at = bytes.find(key);
             at != std::string_view::npos && at + key.size() + sizeof fields <= bytes.size();
             at = bytes.find(key, at + 1)) {
            std::memcpy(fields.data(), bytes.data() + at + key.size(), sizeof fields);
            check_window({{fields[1], fields[2]}, {fields[3], fields[4]}}, name);
        }
    }
}

template <class Work>
auto naming_faults(const std::string& name, const Work& work) {
    try {
        return work();
    } catch (const Iex::BaseExc& error) {
        bad_input("{}: the EXR is cut short, damaged or unsupported: {}", name, error.what());
    }
}

/// Reads the data window's rows one by one, as floats or as the bits of unsigned ints.
class RowReader {
public:
    RowReader(const ExrFile& file, const ExrLayer& layer, Imf::PixelType type)
        : opened_(file), grey_(layer.channels[0] == layer.channels[1]) {
        const Imath::Box2i& data = file.parts[layer.part].dataWindow();
        row_.resize(size_of(data).width, {0, 0, 0, 1});
        if (layer.kind == Kind::chroma && layer.part == 0) {
            // Only the RGBA interface rebuilds colour from luminance and subsampled chroma.
            opened_.stream.seekg(0);
            chroma_ = std::make_unique<Imf::RgbaInputFile>(opened_.stream);
            halves_.resize(row_.size());
            chroma_->setFrameBuffer(halves_.data() - data.min.x, 1, 0);
            return;
        }
        Imf::FrameBuffer buffer;
        for (std::size_t c = 0; c < 4; ++c) {
            if (layer.channels[c].empty() || (grey_ && (c == 1 || c == 2))) continue;
            char* origin = reinterpret_cast<char*>(&row_[0][c]) -
                           std::ptrdiff_t{data.min.x} * std::ptrdiff_t{sizeof(Pixel)};
            buffer.insert(layer.channels[c], Imf::Slice(type, origin, sizeof(Pixel), 0));
        }
        part_ = std::make_unique<Imf::InputPart>(opened_.parts, layer.part);
        part_->setFrameBuffer(buffer);
    }

    const std::vector<Pixel>& read(int y) {
        if (chroma_) {
            chroma_->readPixels(y);
            for (std::size_t x = 0; x < row_.size(); ++x)
                row_[x] = {halves_[x].r, halves_[x].g, halves_[x].b, halves_[x].a};
        } else {
            part_->readPixels(y);
            for (std::size_t x = 0; grey_ && x < row_.size(); ++x)
                row_[x][1] = row_[x][2] = row_[x][0];
        }
        return row_;
    }

private:
    OpenedExr opened_;
    std::unique_ptr<Imf::InputPart> part_;
    std::unique_ptr<Imf::RgbaInputFile> chroma_;
    std::vector<Imf::Rgba> halves_;
    std::vector<Pixel> row_;
    bool grey_;
};

/// The file's frame, top row first. Outside the data window it is black.
Image read_layer(const ExrFile& file, const ExrLayer& layer, Format format = Format::rgba32f) {
    RowReader reader(file, layer, format == Format::r32i ? Imf::UINT : Imf::FLOAT);
    const Imath::Box2i& data = file.parts[layer.part].dataWindow();
    const Pixel black{0, 0, 0, layer.channels[3].empty() ? 1.0F : 0.0F};
    // A file that is cut short fails here, before the picture is allocated.
    reader.read(data.min.y);
    reader.read(data.max.y);
    require_picture_memory(size_of(file.frame), format, "the picture");
    Image image = Image::zeroed(size_of(file.frame), format);
    std::byte* to = image.pixels.data();
    const std::size_t bytes = bytes_per_pixel(format);
    for (int y = file.frame.min.y; y <= file.frame.max.y; ++y) {
        const std::vector<Pixel>* row =
            y >= data.min.y && y <= data.max.y ? &reader.read(y) : nullptr;
        for (int x = file.frame.min.x; x <= file.frame.max.x; ++x, to += bytes) {
            const bool has_data = row != nullptr && x >= data.min.x && x <= data.max.x;
            std::memcpy(to, has_data ? &(*row)[x - data.min.x] : &black, bytes);
        }
    }
    return image;
}

/// An ACES container is ACES whatever else it says; then come its ID and its chromaticities.
ColourSpace space_in(const Imf::Header& header, std::vector<std::string>& warnings) {
    const auto* container = header.findTypedAttribute<Imf::IntAttribute>("acesImageContainerFlag");
    if (container != nullptr && container->value() == 1) return {ap0_primaries};
    if (const auto* id = header.findTypedAttribute<Imf::StringAttribute>("colorInteropID")) {
        if (id->value() == "data") return linear_space;
        if (const std::optional<ColourSpace> space = space_of(id->value())) return *space;
        if (!id->value().empty() && id->value() != "unknown")
            warnings.push_back(fmt::format("baton does not know the colour space '{}'",
                                           id->value().substr(0, 60)));
    }
    if (!Imf::hasChromaticities(header)) return linear_space;
    const Imf::Chromaticities& c = Imf::chromaticities(header);
    const Primaries given{c.red.x,  c.red.y,  c.green.x, c.green.y,
                          c.blue.x, c.blue.y, c.white.x, c.white.y};
    if (is_usable(given)) return {given};
    warnings.emplace_back("its chromaticities make no sense, and are ignored");
    return linear_space;
}

void choose_frame(ExrFile& file, const std::optional<Overscan>& overscan, Picture& picture) {
    const Imath::Box2i& shown = file.parts[file.picture.part].displayWindow();
    const Overscan least = overscan.value_or(Overscan{});
    Imath::Box2i all(shown.min - Imath::V2i(least.left, least.top),
                     shown.max + Imath::V2i(least.right, least.bottom));
    all.extendBy(file.parts[file.picture.part].dataWindow());
    const bool fits = std::max(std::int64_t{all.max.x} - all.min.x,
                               std::int64_t{all.max.y} - all.min.y) < limits::picture_side;
    file.frame = overscan && fits ? all : shown;
    picture.overscan = {shown.min.x - file.frame.min.x, file.frame.max.y - shown.max.y,
                        file.frame.max.x - shown.max.x, shown.min.y - file.frame.min.y};
}

Raster read_file(const std::shared_ptr<ExrFile>& file, const Reading& reading, Picture& picture) {
    const OpenedExr opened(*file);
    for (int part = 0; part < opened.parts.parts(); ++part) {
        if (!opened.parts.partComplete(part)) bad_input("{}: the file is cut short", file->name);
        file->parts.push_back(opened.parts.header(part));
    }
    const std::vector<ExrLayer> layers = layers_of(file->parts);
    if (layers.empty())
        bad_input("{}: it has only deep data, which baton cannot read; flatten it", file->name);
    const ExrLayer& usual = main_layer(layers);
    const ExrLayer* for_role = find_pass(layers, reading.role, usual);
    file->picture = !reading.layer.empty() ? find_layer(file->parts, reading.layer, file->name)
                    : for_role != nullptr  ? *for_role
                                           : usual;
    file->is_main = file->picture.part == usual.part && file->picture.channels == usual.channels;
    if (reading.layer.empty() && !file->picture.name.empty() && layers.size() > 1)
        picture.notes.push_back(
            fmt::format("{}: took the layer '{}'", file->name, file->picture.name));
    choose_frame(*file, reading.overscan, picture);

    const Imf::Header& header = file->parts[file->picture.part];
    // As a layer, one channel of unsigned ints holds ids, of which a float would keep only 24 bits.
    const auto& channels = file->picture.channels;
    const Imf::Channel* first = header.channels().findChannel(channels[0]);
    const bool holds_ids = reading.space == "raw" && !reading.role.empty() &&
                           !is_surface_layer(reading.role) && channels[0] == channels[1] &&
                           first != nullptr && first->type == Imf::UINT;
    Raster raster{
        .image = read_layer(*file, file->picture, holds_ids ? Format::r32i : Format::rgba32f),
        .alpha = Alpha::premultiplied};
    raster.halves = std::ranges::all_of(file->picture.channels, [&](const std::string& name) {
        const Imf::Channel* channel = header.channels().findChannel(name);
        return channel == nullptr || channel->type == Imf::HALF;
    });
    picture.origin.aspect = header.pixelAspectRatio();
    for (const auto& [keyword, attribute] : exr_texts) {
        if (const auto* text = header.findTypedAttribute<Imf::StringAttribute>(attribute))
            raster.metadata.texts[keyword] = text->value();
    }
    if (Imf::hasXDensity(header))
        raster.metadata.dots_per_inch = {Imf::xDensity(header),
                                         Imf::xDensity(header) * header.pixelAspectRatio()};
    file->space = space_in(header, raster.warnings);
    const bool is_pass =
        std::ranges::any_of(std::array{"depth", "normal", "motion"}, [&](const char* role) {
            const ExrLayer* pass = find_pass(layers, role, file->picture);
            return pass != nullptr && pass->part == file->picture.part &&
                   pass->channels == file->picture.channels;
        });
    file->is_colour = file->picture.kind != Kind::data && !is_pass;
    if (file->is_colour) raster.space = file->space;
    if (raster.space && file->picture.kind == Kind::luminance)
        raster.space->primaries = rec709_primaries;
    for (const char* role : {"depth", "normal", "motion"}) {
        const ExrLayer* pass = find_pass(layers, role, file->picture);
        if (pass == nullptr) continue;
        // Blender writes them in world space, whatever its settings.
        if (role == std::string_view("normal") &&
            header.find("BlenderMultiChannel") != header.end()) {
            if (reading.role.empty())
                picture.notes.push_back(
                    fmt::format("{}: Blender's normals are in world space, so effects get normals "
                                "from the depth",
                                file->name));
            continue;
        }
        picture.passes[role] = [file, layer = *pass] {
            Image image = naming_faults(file->name, [&] { return read_layer(*file, layer); });
            flip_rows(image);
            return image;
        };
    }
    picture.origin.exr = file;
    return raster;
}

}  // namespace

bool OpenedExr::Stream::read(char* to, int count) {
    if (at_ > bytes_.size() || std::cmp_greater(count, bytes_.size() - at_))
        throw Iex::InputExc("it ends early");
    at_ += bytes_.copy(to, count, at_);
    return at_ < bytes_.size();
}

Overscan exr_overscan(const Path& path) {
    check_windows(read_head(path, 1 << 20), path.string());
    return naming_faults(path.string(), [&] {
        const Imf::MultiPartInputFile file(path.c_str());
        Imath::Box2i all;
        for (int part = 0; part < file.parts(); ++part)
            all.extendBy(file.header(part).dataWindow());
        const Imath::Box2i& shown = file.header(0).displayWindow();
        const auto margin = [](std::int64_t from, int to) {
            return static_cast<int>(std::clamp<std::int64_t>(to - from, 0, limits::picture_side));
        };
        return Overscan{margin(all.min.x, shown.min.x), margin(shown.max.y, all.max.y),
                        margin(shown.max.x, all.max.x), margin(all.min.y, shown.min.y)};
    });
}

Raster decode_exr(std::string bytes, const std::string& name, const Reading& reading,
                  Picture& picture) {
    check_windows(bytes, name);
    const auto file = std::make_shared<ExrFile>(ExrFile{std::move(bytes), name});
    return naming_faults(name, [&] { return read_file(file, reading, picture); });
}

}  // namespace baton::media
