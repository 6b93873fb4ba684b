// The per-pixel functions of a kernel: one for each stage, each phase and each layer that is read.
#pragma once

#include "plan/pixel_kernel.hpp"

namespace baton::plan {

class StageWriter {
public:
    StageWriter(const KernelContext& context, Signature& signature, std::string kernel)
        : context_(context), signature_(signature), kernel_(std::move(kernel)) {}

    /// Writes the phase's function after all that it calls. The function takes the kernel's
    /// arguments, the pixel, a pointer to that pixel in each tile, and the value of each load.
    void write_phase(int phase);
    [[nodiscard]] std::string phase_name(int phase) const;

    /// A phase's function, for a caller that takes many pixels through each step in turn.
    struct Program {
        /// Defines the `float4` called `value`, from `inputs`, `bt_ixy` and each `bt_tileN`.
        struct Step {
            std::string value;
            std::vector<std::string> inputs;
            std::string statements;
            std::string conversion{};  ///< If the step is only "encode" or "decode".
        };
        std::vector<Step> steps;
        std::string result;
    };
    [[nodiscard]] const Program& program(int phase) const { return programs_.at(phase); }

    /// Expressions.
    std::string size(const Extent& extent);
    std::string load(int value, std::string_view position);
    /// Leaves NaN and infinity in a value that `may_not_be_finite`.
    std::string raw_load(int value, std::string_view position);
    /// To the kernel's resource. If it `stores_floats`, the colour must be finite.
    std::string store(std::string_view position, std::string_view colour);
    /// `position` moved inside `size`, by the border of each axis.
    static std::string place(const Phase& phase, std::string_view position, std::string_view size);

    [[nodiscard]] bool may_not_be_finite(int value) const;
    [[nodiscard]] bool stores_floats() const;
    /// True if the phase only loads integers, so that its result is within 0..1.
    [[nodiscard]] bool is_bytes(const Phase& phase) const;
    [[nodiscard]] std::string_view tile_type() const {
        return context_.group.half_tiles ? "uint2" : "float4";
    }

    Writer functions;
    std::vector<std::string> stage_names;

private:
    /// The memory of a resource, and the index or position of a pixel in it.
    struct Place {
        std::string memory;
        std::string at;
        bool image = false;
    };
    Place locate(const Argument& argument, std::string_view label, std::string_view position);

    [[nodiscard]] std::string tile_list(int phase, bool declare) const;
    [[nodiscard]] std::string reader_name(const Phase::Child& child) const;
    void write_reader(int phase, const Phase::Child& child);
    void write_sampler(int phase, const Phase::Child& child);
    std::string converted(int phase, int value, Space from, Space to);
    std::string own_pixel(int phase, const Input& input, int stage, Program::Step& step);
    void write_stage(int phase, int stage);
    std::string resolve(int phase, int stage, const effect::Token& reference);
    std::string position(const Value& stage, const effect::Token& reference);
    std::string layer(int phase, int stage, int binding, const std::string& method);

    const KernelContext& context_;
    Signature& signature_;
    std::string kernel_;
    std::map<int, Program> programs_;
};

}  // namespace baton::plan
