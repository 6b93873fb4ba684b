#include "compiler/lang/type.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "core/assert.hpp"
#include "core/text.hpp"

namespace baton::lang {
namespace {

constexpr std::array<std::string_view, 11> scalar_names{
    "bool", "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "double"};

std::int64_t rounded_up(std::int64_t bytes, int alignment) {
    return (bytes + alignment - 1) / alignment * alignment;
}

}  // namespace

int bytes_of(Scalar scalar) {
    constexpr std::array sizes{1, 1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
    return sizes[static_cast<std::size_t>(scalar)];
}

bool is_signed(Scalar scalar) {
    return is_integer(scalar) && static_cast<int>(scalar) % 2 == 1;
}

Scalar integer_of(int bytes, bool is_signed) {
    return static_cast<Scalar>(2 * std::countr_zero(static_cast<unsigned>(bytes)) +
                               (is_signed ? 1 : 2));
}

Type Type::truth() const {
    return count == 1 ? boolean() : with(integer_of(bytes_of(scalar), true));
}

Type Type::plain() const {
    if (is_pointer()) return ints(2);
    const bool same = !is_array() || element->is_numeric() || element->is_record();
    return same ? *this : array_of(element->plain(), count);
}

int Type::parts() const {
    return is_record() ? static_cast<int>(record->members.size()) : count;
}

Type Type::part(int index) const {
    BATON_ASSERT(is_vector() || is_array() || is_record());
    return is_record()  ? record->members.at(index).type.plain()
           : is_array() ? element->plain()
                        : lane();
}

int Type::offset_of(int index) const {
    return is_record() ? record->members.at(index).offset
                       : index * static_cast<int>(part(0).bytes());
}

std::int64_t Type::bytes() const {
    if (is_record()) return rounded_up(record->bytes, record->alignment);
    if (is_array()) return count * element->bytes();
    if (is_pointer()) return 8;
    return is_void() ? 1 : bytes_of(scalar) * (count == 3 ? 4 : count);
}

int Type::alignment() const {
    if (is_record()) return record->alignment;
    return is_array() ? element->alignment() : static_cast<int>(bytes());
}

int Type::scalars() const {
    if (is_record()) return record->scalars;
    if (is_array()) return count * element->scalars();
    return is_pointer() ? 2 : is_void() ? 0 : count;
}

int Type::scalars_before(int index) const {
    if (is_record()) return record->members.at(index).scalars_before;
    return is_array() ? index * element->scalars() : index;
}

std::string Type::name() const {
    if (is_void()) return "void";
    if (is_record()) return record->name;
    if (is_pointer()) return (to_const ? "const " : "") + element->name() + "*";
    if (is_array()) {
        std::string inner = element->name();
        return inner.insert(std::min(inner.find('['), inner.size()),
                            "[" + std::to_string(count) + "]");
    }
    return std::string(scalar_names[static_cast<std::size_t>(scalar)]) +
           (count == 1 ? "" : std::to_string(count));
}

bool Type::operator==(const Type& other) const {
    if (kind != other.kind) return false;
    if (is_numeric()) return scalar == other.scalar && count == other.count;
    if (is_record()) return record == other.record;
    return is_void() || (count == other.count && *element == *other.element);
}

void Record::add(Member member) {
    const Type& type = member.type;
    member.offset = static_cast<int>(rounded_up(bytes, type.alignment()));
    member.scalars_before = scalars;
    bytes = member.offset + type.bytes();
    alignment = std::max(alignment, type.alignment());
    scalars += type.scalars();
    depth = std::max(depth, depth_of(type) + 1);
    members.push_back(std::move(member));
}

Type array_of(Type element, int count) {
    return {.kind = Type::Kind::array,
            .count = count,
            .element = std::make_shared<const Type>(std::move(element))};
}

Type pointer_to(Type element, bool to_const) {
    return {.kind = Type::Kind::pointer,
            .element = std::make_shared<const Type>(std::move(element)),
            .to_const = to_const};
}

int depth_of(const Type& type) {
    return type.is_record() ? type.record->depth : type.element ? depth_of(*type.element) + 1 : 0;
}

std::optional<Type> built_in_type(std::string_view name, int precision) {
    const Scalar real = precision == 64 ? Scalar::f64 : Scalar::f32;
    if (name == "void") return Type{};
    if (name == "mat2" || name == "mat4") return numeric(real, name == "mat2" ? 4 : 16);
    if (name == "mat3") return array_of(numeric(real, 3), 3);
    if (is_one_of(name, "size_t uintptr_t")) return numeric(Scalar::u64);
    if (is_one_of(name, "ptrdiff_t intptr_t")) return numeric(Scalar::i64);

    const std::string_view stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
    const std::string_view lanes = name.substr(stem.size());
    if (!lanes.empty() && (stem == "bool" || !is_one_of(lanes, "2 3 4 8 16"))) return std::nullopt;
    const int count = static_cast<int>(to_integer(lanes).value_or(1));
    if (stem == "fpreal") return numeric(real, count);
    if (stem == "exint") return numeric(integer_of(precision / 8, true), count);
    const auto* found = std::ranges::find(scalar_names, stem);
    if (found == scalar_names.end()) return std::nullopt;
    return numeric(static_cast<Scalar>(found - scalar_names.begin()), count);
}

}  // namespace baton::lang
