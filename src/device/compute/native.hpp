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
    std::size_t count = 0;  ///< How many numbers; of a layer, the bytes from one pixel to the next.
    bool writable = false;
};

struct NativeKernel {
    std::string function;
    std::vector<NativeArgument> arguments;
    bool has_shared = false;  ///< The line has `shared=`.
    bool has_grid = false;
    bool knows_size = false;  ///< It is given a size or an image, and so can stop at the edge.
    /// Words an error at that argument, or with -1 at the line.
    std::function<std::string(int argument, const std::string& text)> error_text;

    [[noreturn]] void refuse(int argument, const std::string& text) const;
};

/// A parameter of a CUDA or OpenCL kernel.
struct Parameter {
    enum class Kind { value, pointer, shared_pointer, image, sampler };
    enum class Scalar { unknown, boolean, integer, real };

    /// From its type as C spells it, such as "const uchar4*".
    explicit Parameter(std::string spelling);

    std::string type;
    Kind kind = Kind::value;
    Scalar scalar = Scalar::unknown;  ///< Of the value, or of what is pointed to.
    std::size_t scalar_bytes = 0;
    std::size_t lanes = 1;
    std::size_t bytes = 0;  ///< Of the value, or of what is pointed to.
    bool read_only = false;

    /// False if baton fills it without an argument.
    [[nodiscard]] bool takes_argument() const {
        return kind != Kind::shared_pointer && kind != Kind::sampler;
    }
};

/// Throws unless the line's arguments fit the parameters.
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
    /// Throws if they reach past an edge that the kernel cannot know.
    [[nodiscard]] Sides groups(const NativeKernel& kernel, const Sides& block_size,
                               bool is_linear) const;
};

}  // namespace baton::compute
