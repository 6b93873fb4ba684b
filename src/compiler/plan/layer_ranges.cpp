#include "compiler/plan/layer_ranges.hpp"

#include <algorithm>
#include <cfloat>

#include "core/limits.hpp"
#include "core/text.hpp"

namespace baton::plan {

using passes::Range;

Range stored_range(Format format, bool trusted) {
    const bool halves = channel_of(format) == Channel::half;
    const double most = halves ? half_max : FLT_MAX;
    Range range(4, is_normalised(format) ? passes::Interval{0, 1, false, true}
                   : trusted || halves   ? passes::Interval{-most, most, false, true}
                                         : passes::anything(lang::Scalar::f32));
    return range;
}

Range pixel_range(Range range) {
    const passes::Interval third = range.size() == 1 ? range[0] : passes::Interval{};
    if (range.size() < 3) range.resize(3, third);
    range.resize(4, {1, 1});
    return range;
}

Range constant_range(const effect::Binding& binding) {
    if (binding.settable()) return stored_range(Format::rgba32f, true);
    Range range;
    for (const double each : binding.initial) range.push_back({each, each, false, true});
    return pixel_range(range);
}

Range range_of(const Graph& graph, Assembly& assembly, const Stage& stage,
               const lang::Node& access) {
    const int index = access.picks[0];
    const std::string& member = access.member;
    const auto all = [&](double low, double high) {
        return Range(access.type.count, {low, high, false, access.type.has_reals()});
    };
    if (member.ends_with("res")) {
        const Extent& extent = index < 0 ? stage.extent : stage.sizes.at(index);
        if (!extent.is_fixed()) return all(1, limits::picture_side);
        return all(1, std::max(number_in(extent.base, 0), number_in(extent.base, 1)));
    }
    if (index < 0 && is_one_of(member, "ix iy ixy P.pixel"))
        return all(0, limits::picture_side - 1);
    if (index < 0 && member.starts_with('P')) return all(member == "P.texture" ? 0 : -1, 1);
    if (index < 0 && is_one_of(member, "Iteration Repeat Repeats"))
        return all(0, limits::iterations);
    const Input* input = stage.input(index);
    if (input == nullptr || is_one_of(member, "bound coverage") ||
        graph.values[input->value].bins > 0)
        return assembly.common_range(graph.units[stage.step], access);
    Range range = graph.values[input->value].range_in(input->space);
    range.resize(access.type.count);
    if (input->space == Space::whole) return range;
    const bool blends = member.ends_with("Sample") || stage.sizes.at(index) != stage.extent;
    for (passes::Interval& each : range) {
        if (input->view && input->view->holds_pixel_offsets)
            each = operated(lang::Op::multiply, lang::Scalar::f32, each, {0, 0x1p28});
        if (input->access != Input::Access::point) each = joined(each, {});
        if (blends && !each.within(-1e37, 1e37)) each = passes::anything(lang::Scalar::f32);
    }
    return range;
}

Range Value::range_in(Space wanted) const {
    if (wanted == Space::whole) return passes::anything(lang::ints(4));
    if (space == Space::whole) return {4, {-0x1p31, 0x1p31, false, true}};
    const Range own = sanitised(range, limit());
    return converts(space, wanted)
               ? sanitised(converted(own, space, wanted), limit_in(wanted, limit()))
               : own;
}

}  // namespace baton::plan
