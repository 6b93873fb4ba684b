// GLSL's types and expressions. glsl.cpp puts them in a shader.
//
// Narrow integers live in 32 bits, and are cut to size by each conversion. A long is a uvec2, with
// its arithmetic in shaders/long.glsl. Vectors of longs, and of 8 or 16 lanes, are structs.
#pragma once

#include "compiler/emit/printer.hpp"

namespace baton::emit {

class GlslValues : public Printer {
public:
    /// As `passes::Ability`.
    static bool has(const Node& node);

    bool uses_longs = false;

protected:
    std::string declarator(const lang::Variable& variable) override;
    static bool is_long(const Type& type) {
        return type.has_integers() && bytes_of(type.scalar) == 8;
    }
    /// `bits`, which has as many 32-bit lanes as `type` has words, as a `type`.
    std::string from_words(const Type& type, const std::string& bits);

    std::string numeric_name(const Type& type) override;
    /// It leaves the built-ins that need a device to the shader.
    std::optional<Text> special(const Node& node) override;

private:
    std::string struct_declaration(std::string_view name, std::string_view members) override;
    [[nodiscard]] std::string_view double_suffix() const override { return "lf"; }
    [[nodiscard]] bool has_vector(const Type& type) const override;
    std::string special_number(double value, lang::Scalar scalar) override;
    Text scalar(std::uint64_t bits, lang::Scalar scalar, bool in_table) override;
    Text composite(const Type& type, const std::vector<std::string>& parts, bool in_table) override;

    Text conversion(const Type& to, const Expr& from);
    Text reinterpretation(const Type& to, const Expr& from);
    std::optional<Text> long_operation(const Node& node);
    /// A bvec that is true where the mask's lanes are negative.
    std::string lanes_where(const Expr& mask);
    Text built_in(const Node& node);
};

}  // namespace baton::emit
