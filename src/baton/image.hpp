// What the bytes of an image mean, and pictures and meshes in host memory.
#pragma once

// It comes first, to stop a compiler that is too old.
#include "baton/error.hpp"

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace baton {

/// How a pixel is stored. Unless an `ImageDescription` names a colour space, rgba8, rgb8 and rgba16
/// hold sRGB-encoded colour, and floats hold linear Rec.709. One or two channels hold data.
enum class Format {
    rgba8,
    rgba16f,
    rgba32f,
    r32f,     ///< One channel, such as depth.
    rgb8,     ///< Not for a texture.
    rgba16,   ///< Not for a texture.
    gbrp32f,  ///< Not for a texture: three float planes, green first, as in ffmpeg.
    r8,       ///< From 0 to 1.
    r16f,
    rg16f,
    rg32f,
    r32i,  ///< Whole numbers, such as object ids. An unsigned one keeps its bits.
    rg32i,
    rgba32i,
};

BATON_API std::size_t bytes_per_pixel(Format format);

/// Another way for memory to hold one of the four RGBA formats, as arrays and tensors do.
struct Packing {
    int channels = 4;     ///< 1 is read as grey, 2 as red and green. Without alpha it is opaque.
    bool planar = false;  ///< Each channel has a plane, and the planes follow each other.

    bool operator==(const Packing&) const = default;
};

/// What a picture's fourth channel means.
enum class Alpha {
    none,           ///< Nothing: the four channels are independent.
    straight,       ///< Coverage, which is not multiplied into the colour.
    premultiplied,  ///< Coverage, which is multiplied into the linear light.
    opaque,         ///< Coverage that is 1 everywhere, so that nothing needs converting.
};

/// In pixels.
struct Size {
    int width = 0;
    int height = 0;

    [[nodiscard]] bool empty() const { return width <= 0 || height <= 0; }
    [[nodiscard]] std::size_t area() const {
        return empty() ? 0 : static_cast<std::size_t>(width) * static_cast<std::size_t>(height);
    }
    bool operator==(const Size&) const = default;
};

/// The x and y of red, green, blue and white.
using Primaries = std::array<double, 8>;
constexpr Primaries rec709_primaries{0.64, 0.33, 0.3, 0.6, 0.15, 0.06, 0.3127, 0.329};

/// The transfer function, from linear light to stored values. Under `pq` and `hlg`, 203 nits are 1,
/// and HLG is shown on a display of 1000 nits. `data` is no colour, and is never converted.
enum class Transfer { linear, srgb, gamma, rec709, pq, hlg, data };

struct BATON_API ColourSpace {
    Primaries primaries = rec709_primaries;
    Transfer transfer = Transfer::linear;
    double gamma = 1;  ///< The exponent of `Transfer::gamma`.

    [[nodiscard]] bool is_hdr() const {
        return transfer == Transfer::pq || transfer == Transfer::hlg;
    }
    /// Allows for how files round these numbers.
    bool operator==(const ColourSpace& other) const;
};

constexpr ColourSpace linear_space{};  ///< Effects work in this one.
constexpr ColourSpace srgb_space{.transfer = Transfer::srgb};
constexpr ColourSpace data_space{.transfer = Transfer::data};

constexpr std::string_view space_names = "srgb linear p3 rec2020 acescg pq hlg";
/// Throws `usage` for a name that is not in `space_names`. With `linear`, p3 and rec2020 stand for
/// their primaries alone, as they do in files of floats.
BATON_API ColourSpace named_space(std::string_view name, bool linear = false);

/// Planes of Y, Cb and Cr that follow each other without gaps, and a fourth if there is alpha.
struct YCbCr {
    /// The values are those of ITU-T H.273.
    enum class Matrix { bt709 = 1, fcc = 4, bt601 = 6, smpte240 = 7, bt2020 = 9 };
    Matrix matrix = Matrix::bt709;
    bool full_range = false;
    Size subsampling{2, 2};  ///< The block of pixels that shares one Cb and Cr: 2 by 2 for 4:2:0.
    /// Where that sample lies, across and down: 0 on its block's first pixel in memory, 1 on its
    /// last.
    std::array<double, 2> siting{0, 0.5};
    bool interlaced = false;  ///< Even and odd rows have rows of chroma of their own.
    bool has_alpha = false;

    bool operator==(const YCbCr&) const = default;
};

/// One field of an interlaced frame: its even rows from the top, or its odd ones.
enum class Field { none, top, bottom };

/// All that decides what an image's bytes mean. The frame, the result and each layer have one, and
/// kernels convert between them. It converts to and from its `Format`:
///
///     .format = Format::rgba8
///     .format = {Format::rgba32f, srgb_space, Alpha::straight}
struct ImageDescription {
    ImageDescription(Format format = Format::rgba16f, std::optional<ColourSpace> colours = {},
                     Alpha coverage = Alpha::none)
        : storage(format), space(colours), alpha(coverage) {}
    operator Format() const { return storage; }

    Format storage;
    std::optional<ColourSpace> space;  ///< Default: as `Format` says; for an `InputLayer`, data.
    Alpha alpha;
    Packing packing{};           ///< Not for a texture.
    bool top_row_first = false;  ///< In memory. A texture always has its bottom row first.
    int bits = 0;  ///< How many of rgba16's low bits are used, such as 10. Default: all.
    std::optional<YCbCr> ycbcr{};  ///< For rgba8 and rgba16, and not for a texture.

    bool operator==(const ImageDescription&) const = default;
    /// Compares only the storage.
    bool operator==(Format format) const { return storage == format; }
};

/// Of a whole image with no gaps between its rows. Throws `usage` if the description is impossible.
BATON_API std::size_t byte_count(const ImageDescription& description, Size size);

/// True for "depth", "normal" and "motion", which describe surfaces and are always data.
inline bool is_surface_layer(std::string_view name) {
    return name == "depth" || name == "normal" || name == "motion";
}

/// Owns tightly packed pixels, bottom row first as in OpenGL unless `format` says otherwise.
struct Image {
    Size size;
    ImageDescription format = Format::rgba8;
    std::vector<std::byte> pixels;

    static Image zeroed(Size size, const ImageDescription& format) {
        return {size, format, std::vector<std::byte>(byte_count(format, size))};
    }
};

/// One value for each point of a mesh, packed xyzxyz.
struct Attribute {
    int components = 3;
    std::vector<double> values;
};

/// The rest pose that deformers work on. `P` is required; `N` and `Cd` are drawn if present.
struct Mesh {
    std::map<std::string, Attribute> attributes;
    std::vector<std::uint32_t> indices;
    int face_size = 3;  ///< Indices for each face: 3 or 4.

    [[nodiscard]] std::size_t point_count() const {
        const auto found = attributes.find("P");
        return found == attributes.end() ? 0 : found->second.values.size() / 3;
    }
};

}  // namespace baton
