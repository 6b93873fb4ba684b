// What pixel and point kernels share while a plan is built: host values, memory, the accesses that
// mean the same everywhere, and the passes that finish a kernel.
#pragma once

#include "compiler/lang/rewrite.hpp"
#include "compiler/passes/guard.hpp"
#include "compiler/plan/framing.hpp"

namespace baton::plan {

using lang::Builder;
using lang::Expr;
using lang::Exprs;

/// One step's code.
struct Unit {
    const effect::Instance* instance = nullptr;
    const effect::Effect* sibling = nullptr;  ///< The instance's effect, as the back end runs it.
    int step = 0;
    int precision = 32;
    std::set<int> absent{};
    std::shared_ptr<const effect::Code> code{};
    Framing framing{};  ///< Where the step's picture lies in the frame.
    /// Blocks that only copy layers; see `copy_of` and `copy_of_layer`.
    std::map<int, effect::Block> copies{};

    [[nodiscard]] const effect::Effect& effect() const { return *sibling; }
    [[nodiscard]] const effect::Binding& binding(int index) const {
        return effect().bindings[index];
    }
    [[nodiscard]] const effect::Block& block(int index) const {
        return index < std::ssize(*code) ? (*code)[index] : copies.at(index);
    }
    /// The index of the block that copies the layers which a repeated block writes.
    [[nodiscard]] int copy_of(int block) const { return block + static_cast<int>(code->size()); }
    /// The index of the block that copies a layer into the memory where native code wants it.
    [[nodiscard]] int copy_of_layer(int binding) const {
        return binding + 2 * static_cast<int>(code->size());
    }
    /// "tonemap", or "blur.rows" for a named block.
    [[nodiscard]] std::string stage_name(int block) const;
};
Unit make_unit(const effect::Instance& instance, int step, std::set<int> absent, int precision,
               const std::string& backend = {});

/// The index of the resource with this role and name, which is added if it is new.
int add_resource(std::vector<Resource>& resources, const Resource& resource);

class Assembly {
public:
    Assembly(const Target& target, bool bake_radius);

    Expr input(const HostValue& wanted, const std::string& name,
               const lang::Type& type = lang::ints());
    Expr size(const Extent& extent);
    /// Stands for a vector that follows from sizes and values, so that one which is made from it
    /// need not write it out again.
    Expr named(const Expr& vector, const std::string& name);
    /// The extent that an int2 gives, with each side at least 1.
    Extent extent_of(const Expr& size);
    /// A binding's value as the user set it.
    Expr value(const Unit& unit, int binding);

    /// The resource as a buffer of `element`, or as an image if that is void. It joins the plan
    /// only if a kernel uses it.
    Expr memory(const Resource& resource, const lang::Type& element, bool never_overrun = false);
    /// A function of cl/runtime/kernels.cl, with its table in `buffer`.
    lang::FunctionPtr on_table(std::string_view function, const Expr& buffer);

    /// Parameters, choices, ramps, LUTs, buffers, `.bound` and time. Null for any other access.
    Expr common(const Unit& unit, const lang::Node& access, const Exprs& operands);
    /// For any access. Only parameters have bounds that are narrower than their type's.
    passes::Range common_range(const Unit& unit, const lang::Node& access);

    /// A block with its guards, and what it writes. Its loops may take `iterations`.
    std::pair<lang::FunctionPtr, std::map<int, passes::Range>> guarded(
        const lang::FunctionPtr& block, const passes::AccessRanges& ranges,
        std::int64_t iterations);
    /// For a shader, which guards its own loops: gives the first one's number among the plan's.
    int add_guarded_loops(const std::vector<lang::Location>& loops);
    /// The index of the word in which a guard reports, among the plan's resources.
    int overrun_resource() { return add_resource(plan.resources, memories_[0].resource); }
    /// The same, of the memory that holds a buffer's numbers.
    int table_resource(const Unit& unit, int binding);
    /// Calls a block that came from `guarded`, and gives its loops `iterations` afresh.
    void run_block(Builder& out, const lang::FunctionPtr& block, const Expr& iterations) const;

    void add_field(Kernel& kernel, const Expr& value);
    /// Completes `kernel`, and adds it to the plan. `at` is its last block. Throws `NotWidened`.
    void add_kernel(Kernel kernel, int resident, lang::Block body, const lang::Location& at);

    Plan plan;

private:
    lang::FunctionPtr with_prologue(const std::string& name, lang::Block body) const;
    Expr table(const Unit& unit, int binding, const lang::Type& element);
    Expr buffer(const Unit& unit, const lang::Node& access, const Exprs& operands);
    const std::set<int>& moving_in(const Expr& value);

    bool bake_radius_;
    Exprs inputs_;
    struct Memory {
        Resource resource;
        Expr variable;
    };
    std::vector<Memory> memories_;
    std::map<std::pair<std::string, const lang::Variable*>, lang::FunctionPtr> on_tables_;
    /// As `Field::moving`. The fields keep their nodes alive.
    std::map<const lang::Node*, std::set<int>> moving_;
    passes::LoopGuard loops_;
    std::map<std::string, int> entries_;  ///< By fingerprint.
};

}  // namespace baton::plan
