#include "device/compute/native.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <ranges>

#include "core/error.hpp"
#include "core/format.hpp"
#include "core/text.hpp"

namespace baton::compute {
namespace {

using Scalar = Parameter::Scalar;

struct ScalarNames {
    std::string_view names;
    Scalar scalar;
    std::size_t bytes;
};
constexpr std::array<ScalarNames, 8> scalar_names{{
    {"bool", Scalar::boolean, 1},
    {"char uchar int8_t uint8_t", Scalar::integer, 1},
    {"short ushort int16_t uint16_t", Scalar::integer, 2},
    {"int uint unsigned int32_t uint32_t", Scalar::integer, 4},
    {"long ulong longlong ulonglong int64_t uint64_t", Scalar::integer, 8},
    {"half __half", Scalar::real, 2},
    {"float", Scalar::real, 4},
    {"double", Scalar::real, 8},
}};

/// Why a pointer of that type cannot be given memory of this format; empty if it can. Code often
/// takes a whole pixel as one integer, and any memory as bytes.
std::string reason_against(const Parameter& pointer, const NativeArgument& memory) {
    const Channel channel = channel_of(memory.format);
    const bool is_real = channel == Channel::half || channel == Channel::single;
    const std::size_t bytes = PixelLayout(memory.format).channel_bytes;
    const bool fits = pointer.scalar == Scalar::real
                          ? is_real && pointer.scalar_bytes == bytes
                          : pointer.scalar != Scalar::integer || channel != Channel::single ||
                                (memory.writable && pointer.scalar_bytes == 4 &&
                                 memory.name != "dst" && memory.name != "src");
    if (fits) return {};
    if (memory.kind == NativeArgument::Kind::array)
        return fmt::format("holds {}", is_real ? "floats" : "ints");
    const std::string_view wanted = pointer.scalar == Scalar::real
                                        ? (pointer.scalar_bytes == 2 ? "rgba16f" : "rgba32f")
                                    : pointer.scalar_bytes == 2 ? "rgba16f"
                                                                : "rgba8";
    return fmt::format("has the format {}; give its #bind line another, such as format={}",
                       name_of(memory.format), wanted);
}

std::string reason_against(const Parameter& parameter, const NativeArgument& argument,
                           bool is_image) {
    using Given = NativeArgument::Kind;
    if (argument.kind == Given::image)
        return is_image ? "" : "is an image; take memory=image from its #bind line";
    if (argument.kind != Given::numbers) {
        if (parameter.kind == Parameter::Kind::image)
            return "is a buffer; add memory=image to its #bind line";
        if (parameter.kind != Parameter::Kind::pointer) return "is memory, which needs a pointer";
        return reason_against(parameter, argument);
    }
    if (parameter.kind != Parameter::Kind::value) return "is a number";
    if (parameter.scalar == Scalar::unknown)
        return "can be passed only as one of the language's own number or vector types";
    if (argument.count != parameter.lanes)
        return fmt::format("is {} number{}", argument.count, argument.count == 1 ? "" : "s");
    if (parameter.scalar != Scalar::real && argument.format == Format::r32f)
        return "is a float; make it an int, or cast it";
    return {};
}

}  // namespace

void NativeKernel::refuse(int argument, const std::string& text) const {
    bad_input("{}", error_text(argument, text));
}

Parameter::Parameter(std::string spelling) : type(std::move(spelling)) {
    std::string bare = type;
    std::ranges::replace(bare, '*', ' ');
    if (bare != type) kind = Kind::pointer;
    if (type.starts_with("image2d_t")) kind = Kind::image;
    if (type == "sampler_t") kind = Kind::sampler;
    read_only = kind == Kind::pointer && type.find("const") < type.find('*');
    // Of "unsigned long int", the widest word counts; but "unsigned char" is a char.
    for (const std::string_view word : words(bare)) {
        const std::size_t digits = word.find_last_not_of("0123456789") + 1;
        for (const ScalarNames& each : scalar_names) {
            if (!is_one_of(word.substr(0, digits), each.names) ||
                (scalar != Scalar::unknown && word == "int"))
                continue;
            scalar = each.scalar;
            scalar_bytes = each.bytes;
            lanes = std::clamp<std::int64_t>(to_integer(word.substr(digits)).value_or(1), 1, 16);
        }
    }
    if (type.find_first_of("<(") != std::string::npos) scalar = Scalar::unknown;
    bytes = scalar == Scalar::unknown ? 0 : scalar_bytes * lanes;
}

void check_signature(const NativeKernel& kernel, std::span<const Parameter> parameters) {
    std::vector<std::string> types;
    std::vector<Parameter> passed;
    for (const Parameter& parameter : parameters) {
        if (parameter.kind == Parameter::Kind::shared_pointer && !kernel.has_shared)
            kernel.refuse(
                -1, kernel.function + " takes local memory; give its size in bytes as shared=");
        if (!parameter.takes_argument()) continue;
        types.push_back(passed.emplace_back(parameter).type);
    }
    if (passed.size() != kernel.arguments.size())
        kernel.refuse(-1,
                      fmt::format("{}({}) takes {} arguments, and this gives {}", kernel.function,
                                  join(types, ", "), passed.size(), kernel.arguments.size()));
    for (int i = 0; i < std::ssize(passed); ++i) {
        const Parameter& parameter = passed[i];
        const NativeArgument& argument = kernel.arguments[i];
        // To C++, a cudaSurfaceObject_t is only this.
        const bool is_image =
            parameter.kind == Parameter::Kind::image || parameter.type == "unsigned long long";
        std::string reason = reason_against(parameter, argument, is_image);
        // Only a grid of its own can give a work-item several pixels.
        if (reason.empty() && argument.kind == NativeArgument::Kind::layer && parameter.bytes > 0 &&
            argument.count % parameter.bytes != 0 &&
            (!kernel.has_grid || parameter.bytes % argument.count != 0))
            reason = fmt::format(
                "has {} byte{} for each pixel; give its #bind line another format= or channels=",
                argument.count, argument.count == 1 ? "" : "s");
        if (!reason.empty())
            kernel.refuse(i, fmt::format("argument {} of {} has the type '{}', but '{}' {}", i + 1,
                                         kernel.function, parameter.type, argument.name, reason));
    }
    const bool writes = std::ranges::any_of(
        std::views::iota(std::size_t{0}, passed.size()),
        [&](std::size_t i) { return kernel.arguments[i].writable && !passed[i].read_only; });
    if (!writes)
        kernel.refuse(-1, fmt::format("{}({}) cannot write any layer that is bound for writing; "
                                      "are the arguments in its order?",
                                      kernel.function, join(types, ", ")));
}

ValueBytes bytes_of(std::span<const double> numbers, const Parameter& parameter) {
    ValueBytes bytes{};
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        const auto put = [&](auto value) {
            std::memcpy(&bytes.at(i * parameter.scalar_bytes), &value, parameter.scalar_bytes);
        };
        if (parameter.scalar != Scalar::real) {
            put(parameter.scalar == Scalar::boolean ? std::int64_t{numbers[i] != 0}
                                                    : static_cast<std::int64_t>(numbers[i]));
        } else if (parameter.scalar_bytes == 8) {
            put(numbers[i]);
        } else {
            const auto single = static_cast<float>(numbers[i]);
            put(std::uint64_t{parameter.scalar_bytes == 2 ? to_half(single)
                                                          : std::bit_cast<std::uint32_t>(single)});
        }
    }
    return bytes;
}

Sides LaunchShape::block_sides(const NativeKernel& kernel, std::size_t most_items) const {
    Sides sides{1, 1, 1};
    const std::vector<int> given = block.empty() ? std::vector{16, 16} : block;
    double items = 1;
    for (std::size_t i = 0; i < given.size(); ++i) {
        items *= std::max(given[i], 0);
        sides.at(i) = given[i];
    }
    if (items < 1 || items > static_cast<double>(most_items))
        kernel.refuse(
            -1, fmt::format("the block has {} work-items; on this device {} can have from 1 to {}",
                            items, kernel.function, most_items));
    if (shared_bytes < 0) kernel.refuse(-1, "shared= is below 0");
    return sides;
}

Sides LaunchShape::groups(const NativeKernel& kernel, const Sides& block_size,
                          bool is_linear) const {
    const auto needed = [&](std::size_t items, int side) {
        if (items % block_size[side] != 0 && !kernel.knows_size)
            kernel.refuse(
                -1,
                fmt::format("work-groups of this size reach past the edge of {}x{} pixels, and {} "
                            "is given no size to stop at; pass one, or give a block= that fits",
                            covered.width, covered.height, kernel.function));
        return (items + block_size[side] - 1) / block_size[side];
    };
    if (grid.empty() && is_linear) return {needed(covered.area(), 0), 1, 1};
    if (grid.empty()) return {needed(covered.width, 0), needed(covered.height, 1), 1};
    Sides sides{1, 1, 1};
    std::ranges::transform(grid, sides.begin(), [](int side) { return std::max(side, 0); });
    return sides;
}

}  // namespace baton::compute
