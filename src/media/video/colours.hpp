// What a movie's numbers mean, and the two steps that convert them inside a chain's own kernels.
#pragma once

#include "baton/settings.hpp"
#include "media/pictures/colour.hpp"

namespace baton::video {

struct Colours {
    // The numbers of ITU-T H.273. The default is Rec.709.
    int primaries = 1;
    int transfer = 1;
    int matrix = 1;
    bool full_range = false;
    int bits = 8;

    /// Players show the curves of SDR video as they show sRGB, so baton takes them for that.
    [[nodiscard]] io::ColourSpace space() const;
};

/// Makes the frames those of `Movie::samples`. `space` is what their RGB is taken for.
void read_samples(Settings& settings, const Colours& colours, const io::ColourSpace& space,
                  bool has_alpha);
/// Makes the results those that `Encoder::write` takes.
void write_samples(Settings& settings, const Colours& colours, const io::ColourSpace& space);

}  // namespace baton::video
