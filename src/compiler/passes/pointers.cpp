#include "compiler/passes/pointers.hpp"

#include <algorithm>

#include "compiler/lang/rewrite.hpp"

namespace baton::passes {
namespace {

using namespace lang;

bool holds(const Type& whole, const Type& wanted) {
    if (whole == wanted) return true;
    if (whole.is_scalar()) return false;
    for (int i = 0; i < (whole.is_record() ? whole.parts() : 1); ++i) {
        if (holds(whole.part(i), wanted)) return true;
    }
    return false;
}

int smallest_scalar(const Type& type) {
    if (type.is_numeric()) return bytes_of(type.scalar);
    int least = 8;
    for (int i = 0; i < (type.is_record() ? type.parts() : 1); ++i)
        least = std::min(least, smallest_scalar(type.part(i)));
    return least;
}

Type bits_type(std::int64_t bytes) {
    return numeric(integer_of(static_cast<int>(bytes), false));
}
Expr bits_in(const Expr& scalar) {
    const Type bits = bits_type(scalar->type.bytes());
    return scalar->type == boolean() ? convert(bits, scalar) : reinterpret(bits, scalar);
}
Expr from_bits(const Type& type, const Expr& bits) {
    const Expr sized = convert(bits_type(type.bytes()), bits);
    return type == boolean() ? convert(type, sized) : reinterpret(type, sized);
}
/// Unsigned, and at least as wide as an int, as arithmetic needs.
Expr widened(const Expr& bits, std::int64_t bytes) {
    return convert(bits_type(std::max<std::int64_t>(bytes, 4)), bits);
}
Expr moved(const Expr& pointer, int bytes) {
    return pointer + compose(ints(2), {integer(0), integer(bytes)});
}

class Lowering : public Rewriter {
public:
    Lowering(const FunctionPtr& top, bool puns) : puns_(puns) {
        for (const FunctionPtr& each : functions_of(top)) {
            visit_expressions(each->body, [&](const Expr& expr) {
                if (expr->op != Op::address || numbers_.contains(expr->variable.get())) return;
                const Variable& old = *expr->variable;
                objects_.push_back(use(
                    old.value ? expr->variable
                              : make_variable(old.name, old.type, Variable::Storage::per_item)));
                numbers_[&old] = static_cast<int>(objects_.size());
                grain_ = std::min(grain_, smallest_scalar(old.type));
            });
        }
    }

private:
    using Found = std::function<void(const Expr& place, const Expr& offset)>;

    [[nodiscard]] Expr object_for(const VariablePtr& variable) const {
        const auto found = numbers_.find(variable.get());
        return found == numbers_.end() ? Expr() : objects_[found->second - 1];
    }

    Expr expression(const Expr& expr) override {
        if (expr->op == Op::address)
            return compose(ints(2), {integer(numbers_.at(expr->variable.get())), integer(0)});
        if (expr->op == Op::load)
            return call(accessor(expr->type, false), {expression(expr->operands[0])});
        const Expr object = object_for(expr->variable);
        return object ? object : parts_of(expr);
    }

    void statement(const Stmt& stmt) override {
        if (const Expr object = object_for(stmt.variable)) {
            out.assign(object, expression(stmt.value));
        } else if (stmt.target && stmt.target->op == Op::load) {
            out.run(call(accessor(stmt.value->type, true),
                         {expression(stmt.target->operands[0]), expression(stmt.value)}));
        } else {
            Rewriter::statement(stmt);
        }
    }

    void enter(const Function& original) override {
        for (const VariablePtr& parameter : original.parameters) {
            if (const Expr object = object_for(parameter)) out.assign(object, use(parameter));
        }
    }

    /// Finds the part of `place` at `offset`: one of type `wanted`, or with puns any scalar.
    void descend(Builder& code, const Expr& place, const Expr& offset, const Type& wanted,
                 const Found& found) const {
        const Type& type = place->type;
        if (puns_ ? type.is_scalar() : type == wanted) return found(place, offset);
        if (!type.is_record()) {
            const int stride = type.offset_of(1);
            const Expr position = code.let(
                "i", builtin("clamp", {offset / stride, integer(0), integer(type.count - 1)}));
            return descend(code, index(place, position), offset - position * stride, wanted, found);
        }
        for (int i = 0; i < type.parts(); ++i) {
            if (!puns_ && !holds(type.part(i), wanted)) continue;
            const Expr within = offset - type.offset_of(i);
            code.when(is_within(within, integer(static_cast<int>(type.part(i).bytes()))),
                      [&] { descend(code, part(place, i), within, wanted, found); });
        }
    }

    void in_each_object(Builder& code, const Expr& pointer, const Type& wanted, bool writes,
                        const Found& found) const {
        for (int i = 0; i < std::ssize(objects_); ++i) {
            const Expr& object = objects_[i];
            if ((writes && object->variable->value) || (!puns_ && !holds(object->type, wanted)))
                continue;
            code.when(binary(Op::equal, part(pointer, 0), i + 1),
                      [&] { descend(code, object, part(pointer, 1), wanted, found); });
        }
    }

    /// Where a scalar of `bytes` lies within a larger one, in bits.
    static Expr shift_for(const Expr& place, const Expr& offset, std::int64_t bytes) {
        const std::int64_t size = place->type.bytes();
        if (size == bytes) return {};
        return widened(binary(Op::bit_and, offset, static_cast<int>(size - bytes)) * 8, size);
    }

    Expr load(Builder& code, const Expr& pointer, const Type& type) {
        const std::int64_t bytes = type.bytes();
        if (puns_ && !type.is_scalar()) {
            Exprs parts;
            for (int i = 0; i < type.parts(); ++i)
                parts.push_back(
                    call(accessor(type.part(i), false), {moved(pointer, type.offset_of(i))}));
            return compose(type, parts);
        }
        if (puns_ && bytes > grain_) {
            const int half = static_cast<int>(bytes / 2);
            const auto piece = [&](int at) {
                return widened(call(accessor(bits_type(half), false), {moved(pointer, at)}), bytes);
            };
            return from_bits(
                type, binary(Op::bit_or, piece(0), binary(Op::shift_left, piece(half), 8 * half)));
        }
        in_each_object(code, pointer, type, false, [&](const Expr& place, const Expr& offset) {
            if (place->type == type) return code.finish(place);
            const Expr shift = shift_for(place, offset, bytes);
            const Expr bits = widened(bits_in(place), place->type.bytes());
            code.finish(from_bits(type, shift ? binary(Op::shift_right, bits, shift) : bits));
        });
        return zero(type);
    }

    void store(Builder& code, const Expr& pointer, const Expr& value) {
        const Type& type = value->type;
        const std::int64_t bytes = type.bytes();
        const auto store_at = [&](int offset, const Expr& piece) {
            code.run(call(accessor(piece->type, true), {moved(pointer, offset), piece}));
        };
        if (puns_ && !type.is_scalar()) {
            for (int i = 0; i < type.parts(); ++i) store_at(type.offset_of(i), part(value, i));
            return;
        }
        if (puns_ && bytes > grain_) {
            const int half = static_cast<int>(bytes / 2);
            const Expr bits = widened(bits_in(value), bytes);
            store_at(0, convert(bits_type(half), bits));
            return store_at(half,
                            convert(bits_type(half), binary(Op::shift_right, bits, 8 * half)));
        }
        in_each_object(code, pointer, type, true, [&](const Expr& place, const Expr& offset) {
            if (place->type == type) return code.assign(place, value);
            const std::int64_t size = place->type.bytes();
            Expr bits = widened(bits_in(value), size);
            if (const Expr shift = shift_for(place, offset, bytes)) {
                const Expr ones = widened(unary(Op::invert, zero(uints())), size);
                const Expr mask =
                    binary(Op::shift_left,
                           binary(Op::shift_right, ones, static_cast<int>(32 - 8 * bytes)), shift);
                bits = binary(
                    Op::bit_or,
                    binary(Op::bit_and, widened(bits_in(place), size), unary(Op::invert, mask)),
                    binary(Op::shift_left, bits, shift));
            }
            code.assign(place, from_bits(place->type, bits));
        });
    }

    FunctionPtr accessor(const Type& type, bool writes) {
        for (const auto& [known, function] : accessors_) {
            if (known.first == type && known.second == writes) return function;
        }
        const FunctionPtr made =
            writes ? build_function("store_" + type.name(), {{"pointer", ints(2)}, {"value", type}},
                                    [&](Builder& code, const Exprs& in) {
                                        store(code, in[0], in[1]);
                                        return Expr();
                                    })
                   : build_function(
                         "load_" + type.name(), {{"pointer", ints(2)}},
                         [&](Builder& code, const Exprs& in) { return load(code, in[0], type); });
        return accessors_.emplace_back(std::pair(type, writes), made).second;
    }

    bool puns_;
    int grain_ = 8;  ///< The bytes of the smallest scalar in any object.
    Exprs objects_;
    std::map<const Variable*, int> numbers_;  ///< From 1, since 0 is the null pointer.
    std::vector<std::pair<std::pair<Type, bool>, FunctionPtr>> accessors_;
};

}  // namespace

FunctionPtr lower_pointers(const FunctionPtr& function, bool puns) {
    return Lowering(function, puns).function(function);
}

}  // namespace baton::passes
