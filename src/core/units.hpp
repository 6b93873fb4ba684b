// Where a GLSL kernel expects its buffers and images. The printer decides, and the device binds.
#pragma once

#include "baton/image.hpp"

namespace baton {

/// How a layer is kept, if not as a buffer.
enum class Texture {
    none,
    fetched,  ///< Only generated kernels use it, by whole texels, so it may be larger than the
              ///< layer.
    plain,
    mipmapped,
};

/// How a user's shader reads a texture.
struct Sampling {
    enum class Wrap { edge, repeat, mirror, border };

    bool linear = true;
    bool mipmapped = false;
    Wrap wrap = Wrap::edge;  ///< The border is transparent black.

    auto operator<=>(const Sampling&) const = default;
};

struct GlUnit {
    enum class Kind {
        storage,  ///< A shader storage block.
        texels,   ///< A buffer that is only read, as a texture: if no block is left or holds it.
        written_texels,  ///< A buffer that is written, as an image: if no block holds it.
        texture,         ///< An image that is only read.
        image,
        sampled,  ///< A texture that a user's shader filters.
        target,   ///< What it draws into.
    };
    Kind kind = Kind::storage;
    int index = 0;
    Format format = Format::rgba8;  ///< For a texture or an image.
    int element_bytes = 0;          ///< The size of a texel in a buffer texture.
    Sampling sampling{};

    bool operator==(const GlUnit&) const = default;
};

/// How many one kernel may use. The defaults are what OpenGL 4.5 promises.
struct GlLimits {
    int storage = 8;
    int textures = 16;
    int images = 8;
    /// Buffers of pixels go to texture and image units first. Those reach 128 million elements on
    /// drivers whose storage blocks end at 128 MiB, such as Intel's.
    bool pixels_as_texels = false;

    bool operator==(const GlLimits&) const = default;
};

}  // namespace baton
