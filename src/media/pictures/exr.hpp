// What the reader and the writer of OpenEXR files share.
#pragma once

#include <ImfHeader.h>
#include <ImfMultiPartInputFile.h>
#include <ImfStdIO.h>

#include <span>

#include "media/pictures/raster.hpp"

namespace baton::media {

/// Channels of one part that make a picture.
struct ExrLayer {
    enum class Kind { colour, luminance, chroma, data };

    int part = 0;
    std::string name{};  ///< Empty for the plain channels of a file of one part.
    Kind kind = Kind::data;
    /// Red, green, blue and alpha. An empty one is absent, and grey has the same three times.
    std::array<std::string, 4> channels{};
};

std::vector<ExrLayer> layers_of(std::span<const Imf::Header> parts);
/// The combined pass, by any of the names that renderers give it; else the first with colours.
const ExrLayer& main_layer(const std::vector<ExrLayer>& layers);
/// "depth", "normal" or "motion", of the same render as `picture` if there are several.
const ExrLayer* find_pass(const std::vector<ExrLayer>& layers, std::string_view role,
                          const ExrLayer& picture);
/// A layer, a part or a channel, in any letter case, whole or by its last words. Throws if there is
/// none.
ExrLayer find_layer(std::span<const Imf::Header> parts, const std::string& wanted,
                    const std::string& file);

/// The keywords of `Metadata::texts` that an EXR has an attribute for.
constexpr std::array<std::pair<const char*, const char*>, 3> exr_texts{
    {{"Copyright", "owner"}, {"Description", "comments"}, {"Creation Time", "capDate"}}};

struct ExrFile {
    std::string bytes;
    std::string name;
    std::vector<Imf::Header> parts{};
    ExrLayer picture{};
    bool is_main = true;    ///< The picture is the one that a reader would take by itself.
    bool is_colour = true;  ///< The picture is in `space`, and is no pass of data.
    Imath::Box2i frame{};   ///< The pixels that were read.
    ColourSpace space{};
};

/// Reads an `ExrFile`, which any number of these may do at once.
class OpenedExr {
public:
    explicit OpenedExr(const ExrFile& file) : stream(file.bytes), parts(stream) {}

    /// `Imf::StdISStream` would copy the bytes.
    class Stream : public Imf::IStream {
    public:
        explicit Stream(std::string_view bytes) : IStream("the file"), bytes_(bytes) {}
        bool read(char* to, int count) override;
        std::uint64_t tellg() override { return at_; }
        void seekg(std::uint64_t at) override { at_ = at; }

    private:
        std::string_view bytes_;
        std::size_t at_ = 0;
    };

    Stream stream;
    Imf::MultiPartInputFile parts;
};

inline Size size_of(const Imath::Box2i& box) {
    return {box.size().x + 1, box.size().y + 1};
}

}  // namespace baton::media
