// Picture files, in libbaton_media. Errors name the file, and a file that is cut short is never
// returned as if whole.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include "baton/look.hpp"

namespace baton {
using Path = std::filesystem::path;
}

#pragma GCC visibility push(default)
namespace baton::media {

/// "FILE", "FILE:LAYER", "FILE:raw" or "FILE:LAYER:raw". A file whose own name has a colon wins.
struct Reference {
    Path path;
    std::string layer{};
    bool raw = false;
};
Reference parse_reference(const std::string& text);

/// A name with "%04d" or "####" in it, in three parts.
struct Numbered {
    std::string before;
    std::size_t digits;
    std::string after;
};
/// Nothing if the name has no such part, or a file is called just that.
std::optional<Numbered> parse_numbered(const std::string& reference);
/// The references that it stands for, by number. Empty unless it is numbered; throws if none
/// exists.
std::map<int, std::string> numbered_files(const std::string& reference);

enum class FileKind { picture, clip, model, preset, effect, lut };
/// Decided by content. Throws if the file cannot be read or is of no known kind.
FileKind sniff(const std::string& reference);
/// True for a picture that has the name and the size of a HaldCLUT, which is a look-up table.
bool is_hald_table(const std::string& reference);

struct ExrFile;

/// What a picture's file says besides its pixels and their colours.
struct Metadata {
    std::string exif{};  ///< From its TIFF header on.
    std::string xmp{};
    std::string iptc{};
    /// By PNG's keywords, such as "Copyright", "Author", "Description" and "Creation Time".
    std::map<std::string, std::string> texts{};
    std::optional<std::array<double, 2>> dots_per_inch{};  ///< Across and down.
};

/// What an output keeps of the file that it is made from.
struct Origin {
    int bits = 8;            ///< 8 to 16, or 32 for floats.
    bool is_float = false;   ///< Scene light, not display values.
    bool has_alpha = false;  ///< Some of it is transparent, or may be.
    ColourSpace space = srgb_space;
    std::string profile{};  ///< The file's own ICC profile, if `space` says the same.
    double peak = 1000;     ///< The nits of its brightest part, if `space` is HDR.
    bool has_unused_gain_map = false;
    Metadata metadata{};
    std::shared_ptr<const ExrFile> exr{};
    double aspect = 1;  ///< A pixel's width over its height.
};

struct Picture {
    Image image;  ///< The file's own values. Its description has their colour space and alpha.
    Origin origin{};
    Overscan overscan{};
    /// The file's own "depth", "normal" and "motion", as floats of the picture's size.
    std::map<std::string, std::function<Image()>> passes{};
    std::vector<std::string> notes{};  ///< What was guessed or left out.
};

struct Reading {
    std::string space{};  ///< One of `space_names`, or "raw". Default: as the file says.
    std::optional<Alpha> alpha{};
    std::string layer{};
    std::string role{};  ///< Without `layer`, the pass of this name is taken if there is one.
    /// Include what an EXR has outside its display window, and at least this much.
    std::optional<Overscan> overscan{};
    bool gain_map = false;  ///< Apply a photograph's gain map, which makes it HDR.
};
Picture read_picture(const std::string& reference, Reading reading = {});
Picture decode_picture(std::string bytes, const std::string& name, const Reading& reading = {});
/// Reads a picture for the layer of that name. Depth, normals, motion and "FILE:raw" are data.
Picture read_layer(const std::string& name, const std::string& reference);
/// False if the normals disagree with those that the depth gives, as normals in world space do.
/// Both are floats, bottom row first.
bool are_in_view_space(const Image& normal, const Image& depth);
/// As `load_preset`, but also from inside a screenshot.
Preset open_preset(const std::string& reference, NativeCode native = NativeCode::refused);
/// Eight bits as they are stored, top row first, whatever the file says of its colours.
Image decode_texture(std::string bytes, const std::string& name);

/// What the user asked of an output.
struct PictureOptions {
    std::optional<int> bits{};
    std::string space{};
    std::optional<Format> format{};
    bool metadata = true;  ///< False leaves out the input's, such as its date and place.
};

/// How a file is to be written.
struct Target {
    std::string extension = ".png";  ///< In lower case; ".jpg" and ".tif" in those spellings.
    /// What the pipeline's result should be.
    ImageDescription format{Format::rgba8, {}, Alpha::straight};
    int bits = 8;
    bool floats = false;
    ColourSpace space = srgb_space;
    Origin origin{};       ///< The file keeps as much of this as it can hold.
    std::string preset{};  ///< A PNG carries it.
    bool keeps_metadata = true;
};
/// By default the file has the origin's depth, and its colour space if that is wider than sRGB.
/// Throws `usage` if the extension cannot be written, or not as wished.
Target target_for(const Path& path, const PictureOptions& options = {}, const Origin& origin = {},
                  Format frame = Format::rgba32f);
/// What the file cannot keep of its origin, if the result has this size. Each is a clause.
std::vector<std::string> losses(const Target& target, Size size);
/// One warning that names them all. It is empty if nothing is lost.
std::string warning_of(const Path& path, const std::vector<std::string>& losses);
/// The image must be in the target's colour space, unless both are sRGB or linear Rec.709.
std::string encode_picture(Image image, const Target& target);

/// The preset inside a PNG that baton wrote. Throws if there is none.
std::string embedded_preset(const Path& png);

}  // namespace baton::media
#pragma GCC visibility pop
