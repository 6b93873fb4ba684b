// A movie's colour tags as baton's own types.
#include "baton/video.hpp"
#include "core/colour.hpp"

namespace baton::video {

ColourSpace Colours::space() const {
    return shown_space_of({primaries, transfer});
}

YCbCr::Matrix Colours::ycbcr_matrix() const {
    if (matrix == 1 || matrix == 4 || matrix == 7) return static_cast<YCbCr::Matrix>(matrix);
    return matrix == 9 || matrix == 10 ? YCbCr::Matrix::bt2020 : YCbCr::Matrix::bt601;
}

}  // namespace baton::video
