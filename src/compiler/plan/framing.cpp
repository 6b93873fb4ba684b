#include "compiler/plan/framing.hpp"

#include "compiler/plan/assembly.hpp"

namespace baton::plan {
namespace {

using namespace lang;

Expr whole_frame() {
    return compose(floats(4), {number(floats(2), 0), number(floats(2), 1)});
}

Expr corner_of(const Expr& region) {
    return select(region, {0, 1});
}

Expr span_of(const Expr& region) {
    return select(region, {2, 3});
}

Expr real_size(Assembly& assembly, const Extent& extent) {
    return convert(floats(2), assembly.size(extent));
}

}  // namespace

Expr Framing::region() const {
    return region_ ? region_ : whole_frame();
}

void Framing::crop(Assembly& assembly, const Expr& origin, const Extent& extent) {
    const Expr pixel = span_of(region()) / real_size(assembly, extent_);
    region_ =
        assembly.named(compose(floats(4), {corner_of(region()) + pixel * convert(floats(2), origin),
                                           pixel * real_size(assembly, extent)}),
                       "region");
    extent_ = extent;
}

std::optional<LayerView> Framing::view_of(Assembly& assembly, std::string_view name,
                                          const Extent& layer, const Framing& own) const {
    const bool lines_up = region()->hash == own.region()->hash;
    const Expr scale = span_of(own.region());
    const Expr within =
        lines_up      ? whole_frame()
        : own.region_ ? compose(floats(4), {(corner_of(region()) - corner_of(own.region_)) / scale,
                                            span_of(region()) / scale})
                      : region_;
    if (is_surface_layer(name)) {
        if (lines_up && (extent_ == Extent{} || extent_ == layer)) return std::nullopt;
        return LayerView{extent_, within, name == "motion"};
    }
    if (lines_up || name == blue_noise_name || (own.region_ && !own.shows_frame_))
        return std::nullopt;
    // A picture from outside belongs to the frame if it has the frame's size. It keeps its own
    // pixels.
    const auto has_frames = [&](int side) {
        return binary(Op::equal, part(assembly.size(layer), side), part(assembly.size({}), side));
    };
    const Expr shown =
        own.shows_frame_
            ? within
            : choose(binary(Op::logical_and, has_frames(0), has_frames(1)), within, whole_frame());
    const Expr size = builtin("round", {span_of(shown) * real_size(assembly, layer)});
    return LayerView{assembly.extent_of(convert(ints(2), size)), shown};
}

Exprs Framing::camera(Assembly& assembly, const effect::CameraPart& part, Exprs components) const {
    using Kind = effect::CameraPart::Space;
    const Expr span = span_of(region());
    // In the frame's normalised device coordinates.
    const Expr middle = corner_of(region()) * 2 + span - 1;
    const Exprs given = components;
    for (const int axis : {0, 1}) {
        const Expr scale = lang::part(span, axis);
        const Expr shift = lang::part(middle, axis);
        if (part.space == Kind::pixels && (region_ || extent_ != Extent{})) {
            const Expr zoom = real_size(assembly, extent_) / (span * real_size(assembly, {}));
            components[axis] = given[axis] * lang::part(zoom, axis);
        }
        // A matrix comes column after column.
        for (int i = 0; region_ && i < 4; ++i) {
            if (part.space == Kind::to_clip)
                components[4 * i + axis] = (given[4 * i + axis] - shift * given[4 * i + 3]) / scale;
            if (part.space != Kind::from_clip) continue;
            components[4 * axis + i] = given[4 * axis + i] * scale;
            components[12 + i] = components[12 + i] + given[4 * axis + i] * shift;
        }
    }
    return components;
}

}  // namespace baton::plan
