// Where the caller keeps a frame and its inputs, and how they get to where kernels read them.
#pragma once

#include "device/interop/slot_ring.hpp"
#include "runtime/hosts/blit.hpp"

namespace baton::runtime {

/// With neither a texture nor rows, it is the lent texture.
struct InputSource {
    GLuint texture = 0;
    HostRows<const void> rows{};
};

class Inputs {
public:
    void set(std::string_view name, const InputSource& source);
    [[nodiscard]] InputSource source_of(std::string_view name) const;

    /// What `Pipeline::process` was given. Without a frame, the caller has drawn into the lent
    /// textures.
    struct Given {
        GLuint frame = 0;
        GLuint depth = 0;
        bool is_part = false;  ///< The textures may be larger than the frame.
    };
    struct Layout {
        Size size;
        const ImageDescription& format;
    };
    /// The textures that kernels read in one frame.
    struct Textures {
        GLuint frame = 0;
        std::vector<InputTexture> inputs{};
    };
    /// Fills those of the slot's textures whose sources kernels cannot read as they are. Throws if
    /// a source is missing or wrong.
    void gather(const interop::SlotRing& ring, int slot, const Given& given, const Layout& frame,
                const Cameras& cameras, Textures& read);

private:
    /// Gives the texture to read.
    GLuint bring(const interop::SlotRing& ring, int slot, std::size_t share,
                 const CallersTexture& from, const Layout& layout);

    std::map<std::string, InputSource, std::less<>> sources_;
    Blitter blitter_;
    std::vector<std::byte> spare_;
};

}  // namespace baton::runtime
