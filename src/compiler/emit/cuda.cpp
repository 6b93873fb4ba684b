// CUDA C++. It has only scalars, so passes/lower writes each vector operation lane by lane.
#include <cmath>

#include "compiler/emit/passing.hpp"
#include "compiler/lang/builtins.hpp"
#include "compiler/passes/lower.hpp"
#include "core/files.hpp"
#include "core/format.hpp"
#include "core/text.hpp"

namespace baton::emit {
namespace {

using namespace lang;

/// CUDA's name for a built-in on scalars; empty if it has none.
std::string function_for(const Node& node) {
    const Builtin& row = *node.builtin;
    const std::string_view name = row.name;
    const Type type = row.generic_of(node.operands);
    if (!type.is_scalar()) return "";
    if (name.starts_with("native_")) {
        const std::string_view stem = name.substr(7);
        if (is_one_of(stem, "exp2 log2 recip sqrt rsqrt")) return fmt::format("bt_{}", stem);
        return row.host != nullptr ? fmt::format("__{}f", stem) : "";
    }
    const bool single = type.scalar == Scalar::f32;
    if (name == "fabs" && single) return "bt_fabs";
    if (name == "mad") return single ? "::fmaf" : "::fma";
    if (row.host != nullptr || name == "nextafter")
        return fmt::format("::{}{}", name, single ? "f" : "");
    if (!type.has_integers() || type.bytes() < 4) return "";
    const bool wide = type.bytes() == 8;
    if (name == "clz") return wide ? "__clzll" : "__clz";
    if (name == "popcount") return wide ? "__popcll" : "__popc";
    if (name != "mul_hi") return "";
    return fmt::format("__{}mul{}hi", is_signed(type.scalar) ? "" : "u", wide ? "64" : "");
}

bool has(const Node& node) {
    if (node.op == Op::builtin) return node.builtin->needs_device || !function_for(node).empty();
    return node.type.is_scalar() && node.operands[0]->type.is_scalar();
}

class Cuda : public PassingPrinter {
    std::string numeric_name(const Type& type) override {
        return type == numeric(Scalar::i8) ? "schar" : type.name();
    }
    [[nodiscard]] bool has_vector(const Type&) const override { return false; }

    std::string special_number(double value, Scalar scalar) override {
        return fmt::format("{}{}", scalar == Scalar::f64 ? "(double)" : "",
                           std::isnan(value) ? "BT_NAN"
                           : value < 0       ? "-BT_INFINITY"
                                             : "BT_INFINITY");
    }

    Text composite(const Type& type, const std::vector<std::string>& parts,
                   bool in_table) override {
        return {(in_table ? "" : type_name(type)) + braced(type, parts)};
    }

    std::optional<Text> special(const Node& node) override {
        const Exprs& in = node.operands;
        if (node.op == Op::reinterpret)
            return invocation(fmt::format("bt_as<{}>", type_name(node.type)), in);
        if (node.op != Op::builtin) return std::nullopt;
        const std::string_view name = node.builtin->name;
        if (!node.builtin->needs_device) {
            const Text text = invocation(function_for(node), in);
            return node.type.has_integers() ? cast(node.type, text) : text;
        }
        if (name == "item_number") return Text{"(int)threadIdx.x", prefix_binding};
        if (name.starts_with("group_"))
            return Text{fmt::format("(int)blockIdx.{}", name.back()), prefix_binding};
        if (name == "barrier") return Text{"__syncthreads()"};
        if (name.starts_with("atomic_")) {
            return Text{fmt::format("atomic{}((uint*)&{}, {})",
                                    name == "atomic_add" ? "Add" : "Max", expression(in[0]).text,
                                    expression(in[1]).text)};
        }
        if (!name.ends_with("_image")) return invocation(fmt::format("bt_{}", name), in);
        return invocation(fmt::format("bt_{}_{}", name.substr(0, name.find('_')),
                                      name_of(static_cast<Format>(in[0]->variable->tag))),
                          in);
    }

    std::string handle_type(const Variable& variable, bool written, const Function&) override {
        if (variable.storage == Variable::Storage::image) return "cudaSurfaceObject_t";
        return fmt::format("{}{}{}*", written ? "" : "const ",
                           variable.is_volatile ? "volatile " : "",
                           type_name(variable.type.part(0)));
    }

    [[nodiscard]] std::string_view constant_qualifier() const override {
        return "static __device__ const";
    }
    [[nodiscard]] std::string_view shared_qualifier() const override { return "__shared__"; }
    [[nodiscard]] std::string_view restrict_qualifier() const override { return "__restrict__ "; }
    std::string kernel_qualifier(const Entry& entry) override {
        return fmt::format("extern \"C\" __global__ __launch_bounds__({}, {})", entry.items,
                           entry.resident);
    }
};

}  // namespace

Module cuda(std::span<const Entry> entries) {
    std::string text = fmt::format("{}{}{}", embedded("cuda/types.cuh"),
                                   embedded("cuda/prelude.cuh"), embedded("cl/ptx.cl"));
    const std::size_t prelude_bytes = text.size();
    text += Cuda().program(passes::lower({entries.begin(), entries.end()}, has));
    return {text + "\n}  // namespace cl\n", prelude_bytes};
}

}  // namespace baton::emit
