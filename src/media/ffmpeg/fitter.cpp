#include "media/ffmpeg/fitter.hpp"

#include <algorithm>
#include <cmath>

#include "media/ffmpeg/planes.hpp"

namespace baton::video {
namespace {

double shape_of(const AVFrame& frame) {
    const double pixel = frame.sample_aspect_ratio.num > 0 ? av_q2d(frame.sample_aspect_ratio) : 1;
    return pixel * frame.width / frame.height;
}

/// One of every `count` rows of a frame.
struct Rows {
    Rows(const AVFrame& frame, int first, int count) {
        for (std::size_t i = 0; i < planes.size() && frame.data[i] != nullptr; ++i) {
            planes[i] = frame.data[i] + std::ptrdiff_t{first} * frame.linesize[i];
            pitches[i] = count * frame.linesize[i];
        }
    }

    std::array<std::uint8_t*, 4> planes{};
    std::array<int, 4> pitches{};
};

AVPixelFormat readable_format(const AVFrame& first, const ImageDescription& format) {
    const auto own = static_cast<AVPixelFormat>(first.format);
    const AVPixFmtDescriptor& layout = layout_of(first);
    if (!format.ycbcr)
        return format == Format::rgba8 ? AV_PIX_FMT_RGBA
               : is_deep_rgb(layout)   ? own
                                       : AV_PIX_FMT_RGBA64;
    if (std::string_view(layout.name).starts_with("yuvj")) return own;
    return planar_format({1 << layout.log2_chroma_w, 1 << layout.log2_chroma_h},
                         layout.comp[0].depth, format.ycbcr->has_alpha);
}

}  // namespace

Fitter::Fitter(const AVFrame& first, const MovieInfo& info)
    : path_(info.path),
      size_{first.width, first.height},
      shape_(shape_of(first)),
      format_(readable_format(first, info.format)),
      matrix_(info.colours.matrix),
      full_range_(has_full_range(first)) {}

const AVFrame& Fitter::fit(const AVFrame& frame) {
    const Size size = size_for(frame);
    if (size == size_ && Size{frame.width, frame.height} == size_ && frame.format == format_)
        return frame;
    fitted_ = scaled(frame, size);
    if (size != size_) fitted_ = with_bars(*fitted_);
    return *fitted_;
}

Size Fitter::size_for(const AVFrame& frame) const {
    const double wider = shape_of(frame) / shape_;
    // The sizes of one stream's qualities are rounded to whole blocks, so their shapes differ a
    // little.
    if (std::abs(wider - 1) < 0.02) return size_;
    const auto even = [](double side, int most) {
        return std::min(std::max(2 * static_cast<int>(std::lround(side / 2)), 2), most);
    };
    return wider > 1 ? Size{size_.width, even(size_.height / wider, size_.height)}
                     : Size{even(size_.width * wider, size_.width), size_.height};
}

Owner<AVFrame> Fitter::blank(Size size) const {
    Owner<AVFrame> frame(av_frame_alloc());
    frame->format = format_;
    frame->width = size.width;
    frame->height = size.height;
    check(av_frame_get_buffer(frame.get(), 0), path_, "decode");
    return frame;
}

Owner<AVFrame> Fitter::scaled(const AVFrame& from, Size size) {
    const int fields = has_field_chroma(from) && size.height % 4 == 0 ? 2 : 1;
    const std::array kind{from.width, from.height, from.format, size.width, size.height, fields};
    if (std::exchange(scaler_kind_, kind) != kind) {
        scaler_.reset(sws_getContext(
            from.width, from.height / fields, static_cast<AVPixelFormat>(from.format), size.width,
            size.height / fields, format_, SWS_BICUBIC | SWS_ACCURATE_RND | SWS_FULL_CHR_H_INT,
            nullptr, nullptr, nullptr));
        if (!scaler_) bad_input("{}: its pixel format cannot be read", path_.string());
        const int* matrix = sws_getCoefficients(matrix_);
        const int range = full_range_ ? 1 : 0;
        sws_setColorspaceDetails(scaler_.get(), matrix, range, matrix, range, 0, 1 << 16, 1 << 16);
    }
    Owner<AVFrame> to = blank(size);
    for (int field = 0; field < fields; ++field) {
        const Rows in(from, field, fields);
        const Rows out(*to, field, fields);
        sws_scale(scaler_.get(), in.planes.data(), in.pitches.data(), 0, from.height / fields,
                  out.planes.data(), out.pitches.data());
    }
    return to;
}

Owner<AVFrame> Fitter::with_bars(const AVFrame& picture) const {
    Owner<AVFrame> whole = blank(size_);
    std::array<std::ptrdiff_t, 4> pitches{};
    std::copy_n(std::begin(whole->linesize), 4, pitches.begin());
    av_image_fill_black(whole->data, pitches.data(), format_,
                        full_range_ ? AVCOL_RANGE_JPEG : AVCOL_RANGE_MPEG, size_.width,
                        size_.height);
    // Cropping a second reference to it gives the middle. That starts on a whole block of chroma.
    const Owner<AVFrame> middle(av_frame_clone(whole.get()));
    middle->crop_left = (size_.width - picture.width) / 8 * 4UL;
    middle->crop_top = (size_.height - picture.height) / 8 * 4UL;
    check(av_frame_apply_cropping(middle.get(), AV_FRAME_CROP_UNALIGNED), path_, "decode");
    check(av_frame_copy(middle.get(), &picture), path_, "decode");
    return whole;
}

}  // namespace baton::video
