// OpenCL C, which has nearly all of the language as it is.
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

bool has(const Node& node) {
    if (node.op != Op::builtin) return true;
    const Builtin& row = *node.builtin;
    // LLVM takes a driver's abs() of the lowest integer for undefined.
    if (row.name == "abs") return false;
    const bool fast_double =
        row.name.starts_with("fast_") && node.operands[0]->type.scalar == Scalar::f64;
    return row.needs_device || !(row.internal || row.name.starts_with("srgb_") || fast_double);
}

class OpenCl : public PassingPrinter {
public:
    explicit OpenCl(const Options& options) : cpu_(options.cpu), lanes_(options.lanes) {}

private:
    /// On a CPU, a work-group of one item is a plain function, which shares nothing.
    [[nodiscard]] bool is_alone() const { return cpu_ && current_entry().items == 1; }

    /// cl/lanes.cl has functions for it.
    [[nodiscard]] bool is_wide(const Type& type) const {
        return type.is_vector() && type.count == lanes_ && bytes_of(type.scalar) == 4;
    }

    Text in_lanes(const Node& node) {
        const Exprs& in = node.operands;
        if (bytes_of(in[0]->type.scalar) < 4) {
            const std::string place =
                fmt::format("{}, &{}", expression(in[1]).text, expression(in[0]).text);
            return {in.size() == 2
                        ? fmt::format("vload{}({})", node.type.count, place)
                        : fmt::format("vstore{}({}, {})", lanes_, expression(in[2]).text, place)};
        }
        const Variable::Storage storage = root_of(in[0])->variable->storage;
        const std::string place =
            fmt::format("(({} bt_loose_{}*)&{})[{}]",
                        storage == Variable::Storage::buffer     ? "__global"
                        : storage == Variable::Storage::shared   ? shared_qualifier()
                        : storage == Variable::Storage::constant ? "__constant"
                                                                 : "__private",
                        in[0]->type.lane().name(), expression(in[0]).text, expression(in[1]).text);
        return in.size() == 2 ? Text{place} : Text{place + " = " + expression(in[2]).text, 0};
    }

    std::string numeric_name(const Type& type) override { return type.name(); }
    [[nodiscard]] bool has_vector(const Type&) const override { return true; }

    /// NVIDIA's driver leaves out the padding when it lays out constants of three lanes.
    [[nodiscard]] Type as_member(const Type& type) const override {
        return type.is_vector() && type.count == 3 ? type.with(4) : type;
    }

    std::string special_number(double value, Scalar scalar) override {
        return fmt::format("{}{}", scalar == Scalar::f64 ? "(double)" : "",
                           std::isnan(value) ? "NAN"
                           : value < 0       ? "-INFINITY"
                                             : "INFINITY");
    }

    Text cast(const Type& type, const Text& operand) override {
        if (type.is_scalar()) return Printer::cast(type, operand);
        if (is_wide(type)) return {fmt::format("bt_convert({}, {})", operand.text, type.name())};
        return {fmt::format("convert_{}({})", type.name(), operand.text)};
    }

    Text composite(const Type& type, const std::vector<std::string>& parts,
                   bool in_table) override {
        if (type.is_vector())
            return {fmt::format("({})({})", type.name(), join(parts, ", ")), prefix_binding};
        std::vector<std::string> members = parts;
        for (int i = 0; i < std::ssize(members); ++i) {
            if (const Type held = as_member(type.part(i)); held != type.part(i))
                members[i] =
                    fmt::format("({})({}, ({})0)", held.name(), parts[i], held.lane().name());
        }
        if (in_table) return {braced(type, members)};
        return {fmt::format("(({}){})", type_name(type), braced(type, members))};
    }

    std::optional<Text> special(const Node& node) override {
        // C widens the arms of ?:, which would change the overload that takes the result.
        if (node.op == Op::choose && node.type.is_scalar() && node.type.has_integers() &&
            node.type.bytes() < 4) {
            return cast(node.type,
                        {fmt::format("{} ? {} : {}", operand(node.operands[0], 2),
                                     operand(node.operands[1], 2), operand(node.operands[2], 2)),
                         1});
        }
        if (node.op == Op::reinterpret) return invocation("as_" + node.type.name(), node.operands);
        if (node.op != Op::builtin) return std::nullopt;
        const std::string_view name = node.builtin->name;
        const Exprs& in = node.operands;
        if (name.ends_with("_lanes")) return in_lanes(node);
        if (is_one_of(name,
                      "any ceil clamp copysign fabs floor fmax fmin mad max min mix native_divide "
                      "native_recip rint select trunc") &&
            is_wide(in[0]->type))
            return invocation(fmt::format("bt_{}", name), in);
        if (!node.builtin->needs_device) return invocation(name, in);
        if (name == "item_number") return Text{"(int)get_local_id(0)", prefix_binding};
        if (is_alone()) {
            if (name.starts_with("group_")) return Text{fmt::format("bt_{}", name)};
            if (name == "barrier") return Text{""};
            if (name == "atomic_add" &&
                root_of(in[0])->variable->storage == Variable::Storage::shared)
                return Text{expression(in[0]).text + " += " + expression(in[1]).text};
        }
        if (name.starts_with("group_"))
            return Text{fmt::format("(int)get_group_id({})", name.back() - 'x'), prefix_binding};
        if (name == "barrier") return Text{"barrier(CLK_LOCAL_MEM_FENCE)"};
        if (name.starts_with("atomic_"))
            return Text{
                fmt::format("{}(&{}, {})", name, expression(in[0]).text, expression(in[1]).text)};
        if (!name.ends_with("_image")) return invocation(fmt::format("bt_{}", name), in);
        return invocation(fmt::format("bt_{}_{}", name.substr(0, name.find('_')),
                                      name_of(static_cast<Format>(in[0]->variable->tag))),
                          in);
    }

    std::string handle_type(const Variable& variable, bool written,
                            const Function& kernel) override {
        if (variable.storage == Variable::Storage::image) {
            return !kernel.written.contains(&variable) ? "__read_only image2d_t"
                   : kernel.read.contains(&variable)   ? "__read_write image2d_t"
                                                       : "__write_only image2d_t";
        }
        return fmt::format(
            "{} {}{}{}*",
            variable.storage == Variable::Storage::shared ? shared_qualifier() : "__global",
            written ? "" : "const ", variable.is_volatile ? "volatile " : "",
            type_name(variable.type.part(0)));
    }

    [[nodiscard]] std::string_view constant_qualifier() const override { return "__constant"; }
    [[nodiscard]] std::string_view shared_qualifier() const override {
        return is_alone() ? "__private" : "__local";
    }
    [[nodiscard]] std::string_view restrict_qualifier() const override { return "restrict "; }
    std::string kernel_qualifier(const Entry& entry) override {
        return fmt::format("__kernel __attribute__((reqd_work_group_size({}, 1, 1)))", entry.items);
    }
    /// PoCL compiles three copies of a kernel, and one of a function that they call.
    std::string kernel_text(const Entry& entry, const std::string& parameters,
                            const std::string& arguments, const std::string& body) override {
        if (!is_alone()) return PassingPrinter::kernel_text(entry, parameters, arguments, body);
        const std::string& name = entry.function->name;
        return fmt::format(
                   "\nstatic __attribute__((noinline)) void bt_{}({}, int bt_group_x, int "
                   "bt_group_y) {{\n{}}}\n",
                   name, parameters, body) +
               PassingPrinter::kernel_text(
                   entry, parameters, arguments,
                   fmt::format("    bt_{}({}, get_group_id(0), get_group_id(1));\n", name,
                               arguments));
    }

    bool cpu_;
    int lanes_;
};

}  // namespace

Module opencl(std::span<const Entry> entries, const Options& options) {
    std::string text = fmt::format("#define BT_CPU {:d}\n{}{}", options.cpu,
                                   embedded("cl/prelude.cl"), embedded("cl/ptx.cl"));
    if (options.lanes > 1)
        text += fmt::format("#define BT_LANES {}\n{}", options.lanes, embedded("cl/lanes.cl"));
    const std::size_t prelude_bytes = text.size();
    text += OpenCl(options).program(passes::lower({entries.begin(), entries.end()}, has));
    return {std::move(text), prelude_bytes};
}

}  // namespace baton::emit
