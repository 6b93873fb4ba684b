#include "media/video/planes.hpp"

#include <algorithm>
#include <cstring>

namespace baton::video {
namespace {

const AVPixFmtDescriptor& layout_of(const AVFrame& frame) {
    return *av().av_pix_fmt_desc_get(static_cast<AVPixelFormat>(frame.format));
}

template <class Sample>
void join_as(const AVFrame& frame, Image& into) {
    const AVPixFmtDescriptor& layout = layout_of(frame);
    const bool by_fields = has_field_chroma(frame);
    constexpr std::uint64_t most = std::numeric_limits<Sample>::max();
    const int shift = layout.log2_chroma_w;
    const int width = frame.width;
    for (int y = 0; y < frame.height; ++y) {
        const auto row = [&](int plane, int line) {
            return reinterpret_cast<const Sample*>(frame.data[plane] +
                                                   std::ptrdiff_t{line} * frame.linesize[plane]);
        };
        const Sample* luma = row(0, y);
        const int chroma = by_fields ? y / 4 * 2 + y % 2 : y >> layout.log2_chroma_h;
        const Sample* blue = row(1, chroma);
        const Sample* red = row(2, chroma);
        Sample* to = reinterpret_cast<Sample*>(into.pixels.data()) + std::size_t{4} * width * y;
        for (int x = 0; x < width; ++x) {
            const std::array<Sample, 4> pixel{luma[x], blue[x >> shift], red[x >> shift], most};
            std::memcpy(to + 4 * x, pixel.data(), sizeof pixel);
        }
        for (int x = 0; layout.nb_components == 4 && x < width; ++x)
            to[4 * x + 3] = row(3, y)[x] * most / ((1U << layout.comp[3].depth) - 1);
    }
}

template <class Sample>
void split_as(const Image& samples, AVFrame& frame) {
    const AVPixFmtDescriptor& layout = layout_of(frame);
    const bool interlaced = has_field_chroma(frame);
    const int width = samples.size.width;
    const auto from = [&](int y) {
        return reinterpret_cast<const std::uint8_t*>(samples.pixels.data()) +
               std::size_t{4} * width * std::min(y, samples.size.height - 1);
    };
    const auto to = [&](int plane, int y) {
        return reinterpret_cast<Sample*>(frame.data[plane] +
                                         std::ptrdiff_t{y} * frame.linesize[plane]);
    };
    const auto code = [](const std::uint8_t* row, int x, int plane) -> int {
        if constexpr (sizeof(Sample) == 1) return row[4 * x + plane];
        return 4 * row[4 * x + plane] + ((row[4 * x + 3] >> (2 * plane)) & 3);
    };
    const int halved = layout.log2_chroma_w;
    for (int plane = 0; plane < 3; ++plane) {
        const int down = plane > 0 ? layout.log2_chroma_h : 0;
        for (int y = 0; y < frame.height >> down; ++y) {
            const bool by_fields = interlaced && down > 0;
            const int first = by_fields ? y / 2 * 4 + y % 2 : y << down;
            const std::uint8_t* top = from(first);
            const std::uint8_t* bottom = from(first + (by_fields ? 2 : down));
            Sample* row = to(plane, y);
            if (plane == 0 || halved == 0) {
                for (int x = 0; x < width; ++x) row[x] = code(top, x, plane);
                row[frame.width - 1] = row[width - 1];
                continue;
            }
            for (int x = 0; x < width / 2; ++x) {
                row[x] = (code(top, 2 * x, plane) + code(top, 2 * x + 1, plane) +
                          code(bottom, 2 * x, plane) + code(bottom, 2 * x + 1, plane) + 2) /
                         4;
            }
            if (width % 2 != 0)
                row[width / 2] =
                    (code(top, width - 1, plane) + code(bottom, width - 1, plane) + 1) / 2;
        }
    }
}

}  // namespace

Fields fields_of(const AVFrame& frame) {
#ifdef AV_FRAME_FLAG_INTERLACED
    const bool interlaced = (frame.flags & AV_FRAME_FLAG_INTERLACED) != 0;
    const bool top = (frame.flags & AV_FRAME_FLAG_TOP_FIELD_FIRST) != 0;
#else
    const bool interlaced = frame.interlaced_frame != 0;
    const bool top = frame.top_field_first != 0;
#endif
    return !interlaced ? Fields::none : top ? Fields::top : Fields::bottom;
}

void set_fields(AVFrame& frame, Fields fields) {
#ifdef AV_FRAME_FLAG_INTERLACED
    if (fields != Fields::none) frame.flags |= AV_FRAME_FLAG_INTERLACED;
    if (fields == Fields::top) frame.flags |= AV_FRAME_FLAG_TOP_FIELD_FIRST;
#else
    frame.interlaced_frame = fields != Fields::none ? 1 : 0;
    frame.top_field_first = fields == Fields::top ? 1 : 0;
#endif
}

bool has_field_chroma(const AVFrame& frame) {
    return fields_of(frame) != Fields::none && frame.height % 4 == 0 &&
           layout_of(frame).log2_chroma_h == 1;
}

void join_planes(const AVFrame& frame, Image& into) {
    (layout_of(frame).comp[0].depth > 8 ? join_as<std::uint16_t> : join_as<std::uint8_t>)(frame,
                                                                                          into);
}

void split_planes(const Image& samples, AVFrame& frame) {
    (layout_of(frame).comp[0].depth > 8 ? split_as<std::uint16_t> : split_as<std::uint8_t>)(samples,
                                                                                            frame);
}

}  // namespace baton::video
