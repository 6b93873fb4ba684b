// A user's own kernel, as a device builds and launches it.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "baton/image.hpp"

namespace baton::compute {

/// What a `#launch` line passes in one place.
struct NativeArgument {
    enum class Kind { numbers, array, layer, image };
    Kind kind = Kind::numbers;
    std::string name{};
    Format format = Format::r32f;  ///< Of an array or of numbers, r32f or r32i.
    std::size_t count = 0;         ///< How many numbers.
    bool writable = false;
};

struct NativeKernel {
    std::string function;
    std::vector<NativeArgument> arguments;
    bool has_shared = false;  ///< The line has `shared=`.
    /// Words an error at that argument, or with -1 at the line.
    std::function<std::string(int argument, const std::string& text)> error_text;

    [[noreturn]] void refuse(int argument, const std::string& text) const;
};

/// A parameter of a CUDA or OpenCL kernel.
struct Parameter {
    enum class Kind { value, pointer, shared_pointer, image };
    enum class Scalar { unknown, boolean, integer, real };

    /// From its type as C spells it, such as "const uchar4*".
    explicit Parameter(std::string spelling);

    std::string type;
    Kind kind = Kind::value;
    Scalar scalar = Scalar::unknown;  ///< Of the value, or of what is pointed to.
    std::size_t scalar_bytes = 0;
    std::size_t lanes = 1;
    bool read_only = false;
};

/// Throws unless the line's arguments fit the parameters. Shared pointers take no argument.
void check_signature(const NativeKernel& kernel, std::span<const Parameter> parameters);

/// Room for the widest vector.
using ValueBytes = std::array<std::byte, 128>;
/// The numbers as the parameter's type holds them.
ValueBytes bytes_of(std::span<const double> numbers, const Parameter& parameter);

using Sides = std::array<std::size_t, 3>;

/// A launch as its line gives it. Empty lists stand for the defaults.
struct LaunchShape {
    Size covered{};
    std::vector<int> grid{};
    std::vector<int> block{};
    int shared_bytes = 0;

    /// 16 by 16 by default. Throws if a side is below 1, or if there are too many work-items.
    [[nodiscard]] Sides block_sides(const NativeKernel& kernel, std::size_t most_items) const;
    /// By default enough groups to cover the pixels: in one row if `is_linear`. A side may be 0.
    [[nodiscard]] Sides groups(const Sides& block_size, bool is_linear) const;
};

}  // namespace baton::compute
