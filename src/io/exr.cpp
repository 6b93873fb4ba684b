// OpenEXR files.
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfInputFile.h>
#include <ImfOutputFile.h>
#include <ImfRgbaFile.h>
#include <ImfStandardAttributes.h>
#include <ImfStdIO.h>

#include <cstring>

#include "core/error.hpp"
#include "core/format.hpp"
#include "io/picture.hpp"

namespace baton::io {
namespace {

using Names = std::array<std::string, 4>;

Size checked_size(const Imath::Box2i& box, const std::string& name) {
    check_size(std::int64_t{box.max.x} - box.min.x + 1, std::int64_t{box.max.y} - box.min.y + 1,
               name);
    return {box.size().x + 1, box.size().y + 1};
}

/// OpenEXR allocates for the data window as it opens a file, so the windows are checked before
/// that.
void check_windows(std::string_view bytes, const std::string& name) {
    using namespace std::string_view_literals;
    for (const std::string_view key : {"dataWindow\0box2i\0"sv, "displayWindow\0box2i\0"sv}) {
        const std::size_t at = bytes.find(key);
        std::array<std::int32_t, 5> fields{};
        if (at == std::string_view::npos || at + key.size() + sizeof fields > bytes.size())
            continue;
        std::memcpy(fields.data(), bytes.data() + at + key.size(), sizeof fields);
        checked_size({{fields[1], fields[2]}, {fields[3], fields[4]}}, name);
    }
}

/// The channels that become red, green, blue and alpha: RGB of the top layer or the first one that
/// has any; else luminance; else the first channel, as grey.
Names choose_channels(const Imf::ChannelList& channels) {
    std::set<std::string> layers;
    channels.layers(layers);
    layers.insert("");
    for (const bool colour : {true, false}) {
        for (const std::string& layer : layers) {
            const std::string p = layer.empty() ? "" : layer + ".";
            const auto has = [&](const char* channel) {
                return channels.findChannel(p + channel) != nullptr ? 1 : 0;
            };
            if (colour && has("R") + has("G") + has("B") > 1)
                return {p + "R", p + "G", p + "B", p + "A"};
            if (!colour && has("Y") > 0) return {p + "Y", p + "Y", p + "Y", p + "A"};
        }
    }
    auto first = channels.begin();
    if (auto second = first; std::string_view(first.name()) == "A" && ++second != channels.end())
        first = second;
    return {first.name(), first.name(), first.name(),
            std::string_view(first.name()) == "A" ? "" : "A"};
}

/// Reads the data window's rows one by one, as floats.
class RowReader {
public:
    RowReader(const std::string& bytes, const std::string& name) {
        stream_.str(bytes);
        file_ = std::make_unique<Imf::InputFile>(stream_);
        if (!file_->isComplete()) bad_input("{}: the file is cut short", name);
        header = file_->header();
        const Imath::Box2i& data = header.dataWindow();
        row_.resize(checked_size(data, name).width);
        if (header.channels().findChannel("RY") != nullptr ||
            header.channels().findChannel("BY") != nullptr) {
            // Only the RGBA interface rebuilds colour from luminance and subsampled chroma.
            file_.reset();
            stream_.seekg(0);
            chroma_ = std::make_unique<Imf::RgbaInputFile>(stream_);
            halves_.resize(row_.size());
            chroma_->setFrameBuffer(halves_.data() - data.min.x, 1, 0);
            return;
        }
        const Names names = choose_channels(header.channels());
        grey_ = names[0] == names[1];
        Imf::FrameBuffer buffer;
        for (std::size_t c = 0; c < 4; ++c) {
            if (grey_ && (c == 1 || c == 2)) continue;
            char* origin = reinterpret_cast<char*>(&row_[0][c]) -
                           std::ptrdiff_t{data.min.x} * std::ptrdiff_t{sizeof(Pixel)};
            buffer.insert(names[c].empty() ? "no alpha" : names[c],
                          Imf::Slice(Imf::FLOAT, origin, sizeof(Pixel), 0, 1, 1, c == 3 ? 1 : 0));
        }
        file_->setFrameBuffer(buffer);
    }

    const std::vector<Pixel>& read(int y) {
        if (chroma_) {
            chroma_->readPixels(y);
            for (std::size_t x = 0; x < row_.size(); ++x)
                row_[x] = {halves_[x].r, halves_[x].g, halves_[x].b, halves_[x].a};
        } else {
            file_->readPixels(y);
            for (std::size_t x = 0; grey_ && x < row_.size(); ++x)
                row_[x][1] = row_[x][2] = row_[x][0];
        }
        return row_;
    }

    /// To Rec.709, without adapting the white, as OpenEXR's own viewers do. None if it is that
    /// already.
    [[nodiscard]] std::optional<Imath::M44f> matrix() const {
        if (grey_ || !Imf::hasChromaticities(header) ||
            Imf::chromaticities(header) == Imf::Chromaticities())
            return {};
        return Imf::RGBtoXYZ(Imf::chromaticities(header), 1) *
               Imf::XYZtoRGB(Imf::Chromaticities(), 1);
    }

    Imf::Header header;

private:
    Imf::StdISStream stream_;
    std::unique_ptr<Imf::InputFile> file_;
    std::unique_ptr<Imf::RgbaInputFile> chroma_;
    std::vector<Imf::Rgba> halves_;
    std::vector<Pixel> row_;
    bool grey_ = false;
};

Image read_display_window(RowReader& reader, const std::string& name) {
    const Imath::Box2i display = reader.header.displayWindow();
    const Imath::Box2i data = reader.header.dataWindow();
    const Size size = checked_size(display, name);
    const std::optional<Imath::M44f> matrix = reader.matrix();
    const Pixel black{0, 0, 0, reader.header.channels().findChannel("A") != nullptr ? 0.0F : 1.0F};
    // A file that is cut short fails here, before the picture is allocated.
    reader.read(data.min.y);
    reader.read(data.max.y);
    Image image = Image::zeroed(size, Format::rgba32f);
    for (int y = display.min.y; y <= display.max.y; ++y) {
        const std::vector<Pixel>* row =
            y >= data.min.y && y <= data.max.y ? &reader.read(y) : nullptr;
        for (int x = display.min.x; x <= display.max.x; ++x) {
            Pixel pixel = row != nullptr && x >= data.min.x && x <= data.max.x
                              ? (*row)[x - data.min.x]
                              : black;
            if (matrix) {
                const Imath::V3f c = Imath::V3f(pixel[0], pixel[1], pixel[2]) * *matrix;
                pixel = {c.x, c.y, c.z, pixel[3]};
            }
            store_pixel(
                image,
                static_cast<std::size_t>(display.max.y - y) * size.width + (x - display.min.x),
                pixel);
        }
    }
    return image;
}

}  // namespace

Image decode_exr(const std::string& bytes, const std::string& name) {
    check_windows(bytes, name);
    try {
        RowReader reader(bytes, name);
        return read_display_window(reader, name);
    } catch (const Error&) {
        throw;
    } catch (const std::exception& error) {
        bad_input("{}: the EXR is cut short, damaged or unsupported: {}", name, error.what());
    }
}

std::string encode_exr(const Image& image) {
    Image rows =
        convert(image, image.format == Format::rgba16f ? Format::rgba16f : Format::rgba32f);
    flip_rows(rows);
    const Imf::PixelType type = rows.format == Format::rgba16f ? Imf::HALF : Imf::FLOAT;
    const std::size_t bytes = bytes_per_pixel(rows.format);
    Imf::Header header(image.size.width, image.size.height);
    Imf::FrameBuffer buffer;
    char* channel = reinterpret_cast<char*>(rows.pixels.data());
    for (const char* name : {"R", "G", "B", "A"}) {
        header.channels().insert(name, Imf::Channel(type));
        buffer.insert(name, Imf::Slice(type, channel, bytes, bytes * image.size.width));
        channel += bytes / 4;
    }
    Imf::StdOSStream stream;
    {
        // The table of rows is written when the file closes.
        Imf::OutputFile file(stream, header);
        file.setFrameBuffer(buffer);
        file.writePixels(image.size.height);
    }
    return stream.str();
}

}  // namespace baton::io
