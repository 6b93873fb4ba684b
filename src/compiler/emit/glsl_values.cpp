#include "compiler/emit/glsl_values.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "compiler/lang/builtins.hpp"
#include "core/text.hpp"

namespace baton::emit {
namespace {

using namespace lang;

bool has_type(const Type& type) {
    return type.count <= 4 && (type.scalar == Scalar::f64 || bytes_of(type.scalar) == 4);
}

/// GLSL's name for a built-in; empty if it has none that means the same.
std::string_view function_for(const Node& node) {
    static const std::map<std::string_view, std::string_view> renamed{
        {"rint", "roundEven"},
        {"fabs", "abs"},
        {"rsqrt", "inversesqrt"},
        {"fmin", "min"},
        {"fmax", "max"},
        {"mad", "fma"},
        {"popcount", "bitCount"},
        {"fast_length", "length"},
        {"fast_distance", "distance"},
        {"native_rsqrt", "inversesqrt"}};
    const std::string_view name = node.builtin->name;
    const Type type = node.builtin->generic_of(node.operands);
    if (!has_type(type)) return "";
    if (const auto found = renamed.find(name); found != renamed.end()) return found->second;
    if (name.starts_with("native_"))
        return is_one_of(name.substr(7), "cos sin tan exp exp2 log log2 sqrt recip divide")
                   ? name.substr(7)
                   : "";
    const bool same = is_one_of(name, "ceil floor trunc sqrt fma min max clamp mix step dot") ||
                      (type.scalar == Scalar::f32 && is_one_of(name, "exp exp2")) ||
                      (type.count == 3 && name == "cross") ||
                      (type.is_scalar() && is_one_of(name, "mul_hi clz")) ||
                      (type.is_vector() && type.scalar != Scalar::f64 && name == "select");
    return same ? name : "";
}

}  // namespace

bool GlslValues::has(const Node& node) {
    if (node.op == Op::builtin) return node.builtin->needs_device || !function_for(node).empty();
    const Type& from = node.operands[0]->type;
    if (node.type.is_scalar() && from.is_scalar()) return true;
    if (node.op == Op::select || node.op == Op::compose)
        return node.type.count <= 4 && from.count <= 4 && !is_long(from);
    if (!has_type(node.type) || !has_type(from)) return false;
    return node.op != Op::reinterpret ||
           (node.type.count == from.count && node.type.scalar != Scalar::f64);
}

bool GlslValues::has_vector(const Type& type) const {
    return type.count <= 4 && !is_long(type);
}

std::string GlslValues::numeric_name(const Type& type) {
    if (type.is_scalar() && is_long(type)) {
        uses_longs = true;
        return "uvec2";
    }
    if (!has_vector(type)) return "";
    const auto [one, prefix] = type.scalar == Scalar::boolean ? std::pair{"bool", "b"}
                               : type.scalar == Scalar::f32   ? std::pair{"float", ""}
                               : type.scalar == Scalar::f64   ? std::pair{"double", "d"}
                               : is_signed(type.scalar)       ? std::pair{"int", "i"}
                                                              : std::pair{"uint", "u"};
    return type.is_scalar() ? one : fmt::format("{}vec{}", prefix, type.count);
}

std::string GlslValues::struct_declaration(std::string_view name, std::string_view members) {
    return fmt::format("\nstruct {} {{\n{}}};\n", name, members);
}

std::string GlslValues::special_number(double value, Scalar scalar) {
    return fmt::format("{}(uintBitsToFloat({}))", numeric_name(numeric(scalar)),
                       std::isnan(value) ? "0x7fc00000u"
                       : value < 0       ? "0xff800000u"
                                         : "0x7f800000u");
}

Printer::Text GlslValues::scalar(std::uint64_t bits, Scalar scalar, bool) {
    if (is_long(numeric(scalar)))
        return {fmt::format("uvec2({}u, {}u)", bits & 0xffffffffU, bits >> 32U)};
    // NVIDIA's compiler reads a long decimal wrongly in its last bit.
    if (const auto real = std::bit_cast<double>(bits);
        scalar == Scalar::f64 && std::isfinite(real) && fmt::formatted_size("{}", real) > 6)
        return {fmt::format("packDouble2x32(uvec2({:#x}u, {:#x}u)) /* {} */", bits & 0xffffffffU,
                            bits >> 32U, real)};
    // Every function is allowed in a table here.
    return Printer::scalar(bits, is_integer(scalar) ? integer_of(4, is_signed(scalar)) : scalar,
                           false);
}

Printer::Text GlslValues::composite(const Type& type, const std::vector<std::string>& parts, bool) {
    const std::string list = join(parts, ", ");
    if (type.is_record() || (type.is_vector() && has_vector(type)))
        return {fmt::format("{}({})", type_name(type), list)};
    return {fmt::format("{}({}[]({}))", type_name(type), type_name(type.part(0)), list)};
}

std::string GlslValues::declarator(const Variable& variable) {
    const bool exact = variable.is_volatile && has_vector(variable.type);
    return (exact ? "precise " : "") + Printer::declarator(variable);
}

std::string GlslValues::from_words(const Type& type, const std::string& bits) {
    if (is_long(type)) return bits;
    return fmt::format("{}({})",
                       type.scalar == Scalar::f64   ? "packDouble2x32"
                       : type.scalar == Scalar::f32 ? "uintBitsToFloat"
                                                    : type_name(type),
                       bits);
}

Printer::Text GlslValues::conversion(const Type& to, const Expr& from) {
    const std::string name = type_name(to);
    const Type& given = from->type;
    Text value = expression(from);
    if (is_long(to)) {
        if (is_long(given)) return value;
        return {given.has_reals() || is_signed(given.scalar)
                    ? fmt::format("bt_long({})", value.text)
                    : fmt::format("uvec2({}, 0u)", value.text)};
    }
    if (is_long(given)) {
        uses_longs = true;
        if (to == boolean()) return {fmt::format("({} != uvec2(0u))", operand(from, 8))};
        if (to.has_reals())
            return {
                fmt::format("bt_long_to_{}({}, {})", name, value.text, is_signed(given.scalar))};
        value = {bound(value, Text().binding) + ".x"};
    }
    if (!to.has_integers() || bytes_of(to.scalar) == 4)
        return {fmt::format("{}({})", name, value.text)};
    return {fmt::format("bitfieldExtract({}({}), 0, {})", name, value.text, 8 * to.bytes())};
}

Printer::Text GlslValues::reinterpretation(const Type& to, const Expr& from) {
    if (to.scalar == Scalar::f64) return invocation("packDouble2x32", {from});
    if (from->type.scalar == Scalar::f64) return invocation("unpackDouble2x32", {from});
    if (to.has_reals())
        return invocation(is_signed(from->type.scalar) ? "intBitsToFloat" : "uintBitsToFloat",
                          {from});
    if (from->type.has_reals())
        return invocation(is_signed(to.scalar) ? "floatBitsToInt" : "floatBitsToUint", {from});
    return conversion(to, from);
}

/// Equality and the operators on bits are the same for a uvec2.
std::optional<Printer::Text> GlslValues::long_operation(const Node& node) {
    constexpr std::array<std::string_view, 7> arithmetic{
        "add", "subtract", "multiply", "divide", "remainder", "shift_left", "shift_right"};
    uses_longs = true;
    Exprs in = node.operands;
    if (node.op == Op::negate) return invocation("bt_long_negate", in);
    const bool orders = node.op >= Op::less && node.op <= Op::greater_equal;
    if (!orders && (node.op < Op::add || node.op > Op::shift_right)) return std::nullopt;
    if (node.op == Op::greater || node.op == Op::less_equal) std::swap(in[0], in[1]);
    const bool negated = node.op == Op::less_equal || node.op == Op::greater_equal;
    return Text{
        fmt::format(
            "{}bt_long_{}({}, {}, {})", negated ? "!" : "",
            orders ? "less" : arithmetic.at(static_cast<int>(node.op) - static_cast<int>(Op::add)),
            expression(in[0]).text, expression(in[1]).text, is_signed(in[0]->type.scalar)),
        prefix_binding};
}

std::string GlslValues::lanes_where(const Expr& mask) {
    constexpr std::array<std::string_view, 6> tests{
        "lessThan", "lessThanEqual", "greaterThan", "greaterThanEqual", "equal", "notEqual"};
    if (is_comparison(mask->op))
        return invocation(tests.at(static_cast<int>(mask->op) - static_cast<int>(Op::less)),
                          mask->operands)
            .text;
    return fmt::format("lessThan({}, {}(0))", expression(mask).text, type_name(mask->type));
}

Printer::Text GlslValues::built_in(const Node& node) {
    const std::string_view name = function_for(node);
    const Exprs& in = node.operands;
    if (name == "recip" || name == "divide")
        return {fmt::format("({} / {})", in.size() == 1 ? "1.0f" : operand(in[0], prefix_binding),
                            operand(in.back(), prefix_binding))};
    if (name == "select")
        return {fmt::format("mix({}, {}, {})", expression(in[0]).text, expression(in[1]).text,
                            lanes_where(in[2]))};
    if (name == "mul_hi") return invocation("bt_mul_hi", in);
    if (name == "clz")
        return {fmt::format("{}(31 - findMSB(uint({})))", type_name(node.type),
                            expression(in[0]).text)};
    if (name == "bitCount")
        return {fmt::format("{}({})", type_name(node.type), invocation(name, in).text)};
    return invocation(name, in);
}

std::optional<Printer::Text> GlslValues::special(const Node& node) {
    if (node.op == Op::builtin) return built_in(node);
    if (node.op == Op::convert) return conversion(node.type, node.operands[0]);
    if (node.op == Op::reinterpret) return reinterpretation(node.type, node.operands[0]);
    if (node.op < Op::negate || node.op > Op::not_equal) return std::nullopt;
    const Type& type = node.operands[0]->type;
    if (is_long(type)) return long_operation(node);
    if (is_comparison(node.op) && type.is_vector()) {
        const Expr mask(std::make_shared<const Node>(node));
        return Text{fmt::format("-{}({})", type_name(node.type), lanes_where(mask)),
                    prefix_binding};
    }
    // GLSL's own is undefined for negative numbers.
    if (node.op == Op::remainder && is_signed(type.scalar))
        return invocation("bt_remainder", node.operands);
    return std::nullopt;
}

}  // namespace baton::emit
