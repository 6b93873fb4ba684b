#include "compiler/plan/layer_formats.hpp"

#include "compiler/lang/build.hpp"

namespace baton::plan {

Format intermediate_format(const PixelRequest& request) {
    const Format frame = request.format.value_or(request.out_format);
    const bool wide =
        frame == Format::rgba32f || frame == Format::gbrp32f || frame == Format::rgba16;
    return wide ? Format::rgba32f : Format::rgba16f;
}

// A layer of one or two components holds such things as positions, and no colour.
Format format_of(const effect::Binding& layer, const Extent& extent, const PixelRequest& request) {
    const int count = layer.type.components;
    if (layer.type.is_integer())
        return count == 1 ? Format::r32i : count == 2 ? Format::rg32i : Format::rgba32i;
    if (layer.format) return *layer.format;
    if (count < 3) return count == 1 ? Format::r32f : Format::rg32f;
    return layer.state || extent.is_fixed() ? Format::rgba32f : intermediate_format(request);
}

bool is_exact(const effect::Binding& layer) {
    if (layer.type.is_integer()) return true;
    return layer.format ? layer.format == Format::r32f || layer.format == Format::rg32f
                        : layer.type.components < 3;
}

lang::Expr as_pixel(const lang::Expr& value) {
    const int count = value->type.count;
    const lang::Type lane = value->type.has_integers() ? lang::ints() : lang::floats();
    lang::Exprs parts{count == 1 ? convert(lane.with(3), value) : value};
    if (count == 2) parts.push_back(zero(lane));
    if (count < 4) parts.push_back(number(lane, 1));
    return compose(lane.with(4), parts);
}

}  // namespace baton::plan
