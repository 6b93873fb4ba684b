// The types of the effect language, laid out as in OpenCL C.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace baton::lang {

/// In the order of C's ranks.
enum class Scalar { boolean, i8, u8, i16, u16, i32, u32, i64, u64, f32, f64 };

int bytes_of(Scalar scalar);
inline bool is_real(Scalar scalar) {
    return scalar >= Scalar::f32;
}
inline bool is_integer(Scalar scalar) {
    return scalar != Scalar::boolean && !is_real(scalar);
}
/// True for signed integers only.
bool is_signed(Scalar scalar);
Scalar integer_of(int bytes, bool is_signed);

struct Record;

struct Type {
    /// Only the checker and declared members have pointers. In the tree a pointer is an int2: the
    /// number of an object, and an offset in bytes.
    enum class Kind { none, numeric, array, record, pointer };

    Kind kind = Kind::none;
    Scalar scalar = Scalar::i32;
    int count = 1;                          ///< Lanes, or elements. A buffer is an array of 0.
    std::shared_ptr<const Type> element{};  ///< What an array holds or a pointer points to.
    std::shared_ptr<Record> record{};
    bool to_const = false;  ///< What a pointer points to cannot be written.

    [[nodiscard]] bool is_void() const { return kind == Kind::none; }
    [[nodiscard]] bool is_numeric() const { return kind == Kind::numeric; }
    [[nodiscard]] bool is_scalar() const { return is_numeric() && count == 1; }
    [[nodiscard]] bool is_vector() const { return is_numeric() && count > 1; }
    [[nodiscard]] bool is_array() const { return kind == Kind::array; }
    [[nodiscard]] bool is_record() const { return kind == Kind::record; }
    [[nodiscard]] bool is_pointer() const { return kind == Kind::pointer; }
    [[nodiscard]] bool has_reals() const { return is_numeric() && is_real(scalar); }
    [[nodiscard]] bool has_integers() const { return is_numeric() && is_integer(scalar); }

    [[nodiscard]] Type lane() const { return with(1); }
    [[nodiscard]] Type with(int lanes) const { return {Kind::numeric, scalar, lanes}; }
    [[nodiscard]] Type with(Scalar other) const { return {Kind::numeric, other, count}; }
    /// What a comparison gives: bool, or for vectors signed lanes of the same size, -1 for true.
    [[nodiscard]] Type truth() const;

    /// The type as the tree has it, without pointers.
    [[nodiscard]] Type plain() const;
    /// The lanes, elements or members; `part` is plain.
    [[nodiscard]] int parts() const;
    [[nodiscard]] Type part(int index) const;
    [[nodiscard]] int offset_of(int index) const;

    [[nodiscard]] std::int64_t bytes() const;
    [[nodiscard]] int alignment() const;
    /// How many scalars a value has, and how many come before a part.
    [[nodiscard]] int scalars() const;
    [[nodiscard]] int scalars_before(int index) const;

    /// As OpenCL C writes it.
    [[nodiscard]] std::string name() const;
    bool operator==(const Type& other) const;
};

struct Record {
    struct Member {
        std::string name;
        Type type;
        int offset = 0;
        int scalars_before = 0;
        bool read_only = false;
    };

    std::string name;
    std::vector<Member> members{};
    bool complete = false;
    std::int64_t bytes = 0;
    int alignment = 1;
    int scalars = 0;
    int depth = 1;  ///< How deeply structs and arrays are nested.

    void add(Member member);
};

inline Type numeric(Scalar scalar, int lanes = 1) {
    return {Type::Kind::numeric, scalar, lanes};
}
Type array_of(Type element, int count);
Type pointer_to(Type element, bool to_const = false);
int depth_of(const Type& type);

inline Type boolean() {
    return numeric(Scalar::boolean);
}
inline Type ints(int lanes = 1) {
    return numeric(Scalar::i32, lanes);
}
inline Type uints(int lanes = 1) {
    return numeric(Scalar::u32, lanes);
}
inline Type floats(int lanes = 1) {
    return numeric(Scalar::f32, lanes);
}
/// Narrow scalars become ints.
inline Type promoted(const Type& type) {
    return type.is_scalar() && type.scalar < Scalar::i32 ? ints() : type;
}

/// The built-in type of that name. `precision` is the bits of fpreal, exint and the matrices.
std::optional<Type> built_in_type(std::string_view name, int precision);

}  // namespace baton::lang
