// Makes every frame of a movie like its first, in size, shape and pixel format.
#pragma once

#include "media/ffmpeg/libav.hpp"

namespace baton::video {

class Fitter {
public:
    Fitter(const AVFrame& first, const MovieInfo& info);

    /// The frame itself, or a copy that `image_of` can read. A frame of another shape gets black
    /// bars. It is good until the next call.
    const AVFrame& fit(const AVFrame& frame);
    const AVFrame& fit(const AVFrame&& frame) = delete;

private:
    /// The largest size within the first frame's that shows this one in its own shape.
    [[nodiscard]] Size size_for(const AVFrame& frame) const;
    [[nodiscard]] Owner<AVFrame> blank(Size size) const;
    Owner<AVFrame> scaled(const AVFrame& from, Size size);
    [[nodiscard]] Owner<AVFrame> with_bars(const AVFrame& picture) const;

    Path path_;
    Size size_;
    double shape_;  ///< The first frame's width over its height, as it is shown.
    AVPixelFormat format_;
    int matrix_;
    bool full_range_;
    Owner<SwsContext> scaler_;
    std::array<int, 6> scaler_kind_{};
    Owner<AVFrame> fitted_;
};

}  // namespace baton::video
