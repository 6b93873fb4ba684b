#include "compiler/plan/pixel_memory.hpp"

#include <algorithm>

#include "compiler/lang/runtime.hpp"
#include "compiler/passes/footprint.hpp"
#include "compiler/plan/placement.hpp"
#include "core/format.hpp"

namespace baton::plan {
namespace {

using namespace lang;
using Role = Resource::Role;

struct Place {
    Expr memory;
    Expr position;  ///< In an image, or among a buffer's pixels.
    Expr plane;     ///< The pixels of the whole buffer.
    Format format;
    PixelLayout layout;
    // For YCbCr, whose chroma has fewer samples.
    Expr chroma{};        ///< The position of the pixel's block in a plane of chroma.
    Expr chroma_plane{};  ///< The samples of such a plane.
    Expr leads_block{};   ///< True of the one pixel that stores its block's chroma.

    [[nodiscard]] bool is_image() const { return !memory->type.is_array(); }
    /// Where the channels are apart.
    [[nodiscard]] Expr channel(int c) const {
        if (layout.channels == 1) return index(memory, position);
        if (chroma && c == 3) return index(memory, position + plane + chroma_plane * 2);
        if (chroma && c > 0) return index(memory, chroma + plane + chroma_plane * (c - 1));
        const int order = format == Format::gbrp32f ? (c + 2) % 3 : c;
        return index(memory,
                     layout.planar ? position + plane * order : position * layout.channels + c);
    }
};

Type element_of(const PixelLayout& layout, Format format) {
    const bool in_one_piece = layout.whole() || layout.paired;
    if (layout.channel_bytes == 4)
        return (channel_of(format) == Channel::whole ? ints() : floats())
            .with(in_one_piece ? layout.channels : 1);
    if (in_one_piece) return uints(static_cast<int>(layout.bytes() / 4));
    return numeric(layout.channel_bytes == 1 ? Scalar::u8 : Scalar::u16);
}

/// The channels that a format lacks are filled in as they are for a layer.
Expr completed(const Expr& pixel, int channels) {
    return channels > 2 ? pixel : as_pixel(channels == 1 ? part(pixel, 0) : select(pixel, {0, 1}));
}

void locate_chroma(Place& place, const YCbCr& ycbcr, const Expr& x, const Expr& row,
                   const Expr& size) {
    const auto [across, down] = ycbcr.subsampling;
    const auto block = [](const Expr& at, int side) {
        return binary(Op::shift_right, at, side / 2);
    };
    const auto within = [](const Expr& at, int mask) { return binary(Op::bit_and, at, mask); };
    // Of four interlaced rows, the first and third share a row of chroma, and so do the others.
    const bool by_fields = ycbcr.interlaced && down == 2;
    const Expr width = block(part(size, 0) + (across - 1), across);
    const Expr height = block(part(size, 1) + (down - 1), down);
    const Expr chroma_row = by_fields
                                ? builtin("min", {block(row, 4) * 2 + within(row, 1), height - 1})
                                : block(row, down);
    place.chroma = chroma_row * width + block(x, across);
    place.chroma_plane = width * height;
    place.leads_block =
        binary(Op::equal, within(x, across - 1) + within(row, by_fields ? 2 : down - 1), 0);
}

Place locate(const KernelContext& context, int index, const Expr& at) {
    const Resource resource = context.assembly.plan.resources[index];
    const PixelLayout layout(resource.format);
    const auto [is_image, flipped, padded] = placement_of(resource, context.request);
    const Expr size = context.assembly.size(resource.extent);
    const Expr row = flipped ? part(size, 1) - 1 - part(at, 1) : part(at, 1);
    if (is_image)
        return {context.assembly.memory(resource, {}),
                flipped ? compose(ints(2), {part(at, 0), row}) : at,
                {},
                resource.format,
                layout};
    const Expr pitch = !padded ? part(size, 0)
                       : resource.role == Role::result
                           ? context.assembly.input({HostValue::Kind::result_pitch}, "result_pitch")
                           : context.assembly.input({HostValue::Kind::frame_pitch}, "frame_pitch");
    Place place{context.assembly.memory(resource, element_of(layout, resource.format), true),
                row * pitch + part(at, 0), part(size, 0) * part(size, 1), resource.format, layout};
    if (resource.format.ycbcr) locate_chroma(place, *resource.format.ycbcr, part(at, 0), row, size);
    return place;
}

/// The pixel as it would be stored in one piece.
Expr gathered(const Place& place) {
    const int channels = place.layout.channels;
    if (place.layout.whole()) return index(place.memory, place.position);
    if (place.layout.paired) {
        const Expr both = index(place.memory, place.position);
        return place.layout.channel_bytes == 4
                   ? as_pixel(both)
                   : compose(uints(2), {both, number(uints(), to_half(1) << 16U)});
    }
    if (place.layout.channel_bytes == 4) {
        Exprs parts;
        for (int c = 0; c < channels; ++c) parts.push_back(place.channel(c));
        return as_pixel(channels == 1 ? parts[0] : compose(parts[0]->type.with(channels), parts));
    }
    const int bits = 8 * static_cast<int>(place.layout.channel_bytes);
    const unsigned opaque =
        channel_of(place.format) == Channel::half ? to_half(1) : (1U << bits) - 1;
    Exprs words(place.layout.channel_bytes);
    for (int c = 0; c < 4; ++c) {
        const int from = channels == 1 && c < 3 ? 0 : c;
        const Expr value = from < channels ? convert(uints(), place.channel(from))
                                           : number(uints(), c == 3 ? opaque : 0);
        Expr& word = words[c * bits / 32];
        word =
            word ? binary(Op::bit_or, word, binary(Op::shift_left, value, c * bits % 32)) : value;
    }
    return words.size() == 1 ? words[0] : compose(uints(2), words);
}

}  // namespace

Expr load_pixel(const KernelContext& context, int resource, const Expr& at, bool trusted) {
    const Place place = locate(context, resource, at);
    if (place.is_image()) {
        const bool raw =
            trusted && (context.request.target.gl ? channel_of(place.format) == Channel::half
                                                  : place.format == Format::rgba16f);
        const bool whole = channel_of(place.format) == Channel::whole;
        return completed(builtin(raw     ? "raw_image"
                                 : whole ? "read_int_image"
                                         : "read_image",
                                 {place.memory, place.position}),
                         place.layout.channels);
    }
    Expr stored = gathered(place);
    if (place.layout.channel_bytes == 4) return stored;
    if (place.layout.channel_bytes == 1) return builtin("from_bytes", {stored});
    if (place.format == Format::rgba16) return runtime("from_shorts", {stored});
    return builtin(trusted ? "from_halves" : "from_any_halves", {stored});
}

void store_pixel(const KernelContext& context, Builder& out, int resource, const Expr& at,
                 const Expr& colour) {
    const Place place = locate(context, resource, at);
    if (place.is_image())
        return out.run(builtin(colour->type.has_integers() ? "write_int_image" : "write_image",
                               {place.memory, place.position, colour}));
    const int bits = 8 * static_cast<int>(place.layout.channel_bytes);
    Expr stored = bits == 32                       ? colour
                  : bits == 8                      ? builtin("to_bytes", {colour})
                  : place.format == Format::rgba16 ? runtime("to_shorts", {colour})
                                                   : builtin("to_halves", {colour});
    if (place.layout.whole()) return out.assign(index(place.memory, place.position), stored);
    if (place.layout.paired)
        return out.assign(index(place.memory, place.position),
                          bits == 32 ? select(stored, {0, 1}) : part(stored, 0));
    if (bits < 32) stored = out.let("words", stored);
    const auto store = [&](int c) {
        const Expr word = bits == 8 ? stored : part(stored, c * bits / 32);
        out.assign(place.channel(c), bits == 32
                                         ? word
                                         : convert(element_of(place.layout, place.format),
                                                   binary(Op::shift_right, word, c * bits % 32)));
    };
    for (int c = 0; c < place.layout.channels; ++c) {
        if (!place.chroma || c == 0 || c == 3) store(c);
    }
    if (place.chroma)
        out.when(place.leads_block, [&] { std::ranges::for_each(std::array{1, 2}, store); });
}

std::optional<int> taps_in(const KernelContext& context, int resource) {
    const Fusion& fusion = context.fusion;
    const Phase& root = fusion.phases[context.group.root];
    const auto loads = [&](const Phase& phase) {
        return phase.group == root.group && std::ranges::any_of(phase.loads, [&](ValueId id) {
                   return fusion.resource_of.contains(id) && fusion.resource_of.at(id) == resource;
               });
    };
    if (std::ranges::count_if(fusion.phases, loads) != 1) return std::nullopt;
    for (const Phase::Child& child : root.children) {
        const Phase& source = fusion.phases[child.phase];
        const Stage& stage = context.graph.stages[child.stage];
        if (loads(source) && source.kind == Phase::Kind::sampled &&
            (source.shrinks || stage.extent.is_fixed()))
            return passes::pixels_read(stage.code, child.binding);
    }
    return std::nullopt;
}

Expr at_level(const Expr& at, int level) {
    return level >= 0 ? at * (1 << level) : binary(Op::shift_right, at, -level);
}

Expr bordered(const Phase& phase, const Expr& at, const Expr& size) {
    constexpr std::array<std::string_view, 4> rules{"clamped", "wrapped", "mirrored", "clamped"};
    const auto along = [&](int axis) {
        return runtime(rules.at(static_cast<std::size_t>(phase.border[axis])),
                       {part(at, axis), part(size, axis)});
    };
    return compose(ints(2), {along(0), along(1)});
}

}  // namespace baton::plan
