// Where the caller keeps a frame and its inputs, and how they get to where kernels read them.
#pragma once

#include "runtime/exec/link.hpp"
#include "runtime/hosts/blit.hpp"

namespace baton::runtime {

/// With neither, it is the lent texture.
struct Source {
    GLuint texture = 0;
    HostRows<const void> rows{};
};

class Sources {
public:
    void set(std::string_view name, const Source& source);
    [[nodiscard]] Source of(std::string_view name) const;

    /// What `process` was given. Without a frame, the caller has drawn into the lent textures.
    struct Given {
        GLuint frame = 0;
        GLuint depth = 0;
        bool top_row_first = false;
    };
    /// The textures that kernels read in one frame.
    struct Read {
        GLuint frame = 0;
        std::vector<InputTexture> inputs{};
    };
    /// Fills those of the slot's textures whose sources kernels cannot read as they are. Throws if
    /// a source is missing or wrong.
    void gather(const Link& link, int slot, const Given& given, const Cameras& cameras, Read& read);

private:
    /// Gives the texture to read.
    GLuint bring(const Link& link, int slot, std::size_t share, const CallersTexture& from,
                 bool colour);

    std::map<std::string, Source, std::less<>> sources_;
    Blitter blitter_;
    std::vector<std::byte> spare_;
};

}  // namespace baton::runtime
