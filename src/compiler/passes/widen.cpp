#include "compiler/passes/widen.hpp"

#include <algorithm>

#include "compiler/lang/rewrite.hpp"
#include "compiler/lang/runtime.hpp"
#include "compiler/passes/jumps.hpp"
#include "compiler/passes/lane_memory.hpp"
#include "compiler/passes/prune.hpp"

namespace baton::passes {
namespace {

using namespace lang;
using Kind = Stmt::Kind;
using Storage = Variable::Storage;

/// OpenCL's compilers refuse brackets that are nested much deeper.
constexpr int deepest = 100;

/// A variable's scalar, or a loop, within one chain of calls.
using Site = std::tuple<std::uint64_t, const void*, int>;

/// What lasts from one attempt to the next. Each attempt takes all else to be the same in every
/// lane, and to be assigned only in a straight line, and adds what proves not to be.
struct Findings {
    std::set<Site> differing;
    /// The others need no variable: an assignment gives their name to a new value.
    std::set<Site> changing;
    std::map<FunctionPtr, Block> bodies;

    [[nodiscard]] std::size_t count() const { return differing.size() + changing.size(); }
};

Exprs slice(const Exprs& scalars, const Type& whole, int position) {
    const auto first = scalars.begin() + whole.scalars_before(position);
    return {first, first + whole.part(position).scalars()};
}

/// True if it may run in every lane, and that costs less than to ask whether any lane needs it.
bool is_slight(const Block& body) {
    int operations = 0;
    visit_expressions(body,
                      [&](const Expr& expr) { operations += expr->operands.empty() ? 0 : 1; });
    return body.size() <= 4 && operations <= 8 && std::ranges::all_of(body, [](const Stmt& each) {
               return each.kind <= Kind::assign && is_harmless(each.value) &&
                      is_harmless(each.target);
           });
}

class Widener {
public:
    Widener(int lanes, Planes& planes, Findings& findings)
        : lanes_(lanes), memory_(lanes_, planes, out_), findings_(findings) {}

    Block iterations(const Block& body, const Expr& counter) {
        visit_expressions(body, [&](const Expr& expr) {
            for (const VariablePtr& each :
                 expr->function ? expr->function->globals : std::vector{expr->variable}) {
                if (each && each->storage == Storage::buffer && each->is_volatile)
                    throw NotWidened{"it has a loop with no known end"};
                if (each && each->storage == Storage::per_item && !slots_.contains(each.get()))
                    declare(*each, scalars_of(zero(each->type)));
            }
        });
        declare(*counter->variable, {Offset{lanes_.numbers(), counter}.whole()});
        block(body);
        return std::move(out_.block);
    }

private:
    struct Slot {
        Exprs scalars;
        std::uint64_t path = 0;
        std::size_t masks = 0;  ///< How many masks were in force where it was declared.
        int nesting = 0;        ///< The branches and loops around the declaration.
    };
    /// Some of a variable's scalars, which an assignment reaches if `test` holds.
    struct Reach {
        int first = 0;
        Expr test{};
    };

    [[nodiscard]] Expr mask() const { return masks_.empty() ? Expr() : masks_.back(); }

    /// A value that can be used twice, and that no later assignment changes.
    Expr kept(const Expr& value, const std::string& name = "kept") {
        if (is_constant(value) || (value->variable && !changing_.contains(value->variable)))
            return value;
        if (const auto [lanes, shared] = Offset::of(value); lanes && lanes != value)
            return Offset{kept(lanes, name), kept(shared, name)}.whole();
        Expr variable = out_.let(name, value);
        memory_.strides.define(variable, value);
        return variable;
    }
    Exprs kept(Exprs scalars) {
        for (Expr& each : scalars) each = kept(each);
        return scalars;
    }

    void declare(const Variable& variable, Exprs scalars) {
        for (int i = 0; i < std::ssize(scalars); ++i) {
            const bool changes = findings_.changing.contains({path_, &variable, i});
            const bool wide = findings_.differing.contains({path_, &variable, i});
            scalars[i] =
                changes ? out_.let(variable.name, wide ? lanes_.spread(scalars[i]) : scalars[i])
                        : kept(scalars[i], variable.name);
            if (changes) changing_.insert(scalars[i]->variable);
        }
        slots_[&variable] = {std::move(scalars), path_, masks_.size(), nesting_};
    }

    [[nodiscard]] bool is_memory(const Expr& expr) const {
        return expr->variable && expr->type.is_array() && !slots_.contains(expr->variable.get());
    }

    // ---- Expressions

    Exprs inlined(const Expr& site, const FunctionPtr& function, const Exprs& operands) {
        std::vector<Exprs> arguments;
        for (const Expr& operand : operands) arguments.push_back(kept(value(operand)));
        const auto [body, is_new] = findings_.bodies.try_emplace(function);
        if (is_new) body->second = without_jumps(function->body, function->result);
        const std::uint64_t outer =
            std::exchange(path_, (path_ ^ site->hash) * 0x9e3779b97f4a7c15U);
        for (std::size_t i = 0; i < arguments.size(); ++i)
            declare(*function->parameters[i], arguments[i]);
        block(body->second);
        Exprs result = function->result.is_void() ? Exprs() : value(body->second.back().value);
        path_ = outer;
        return result;
    }

    Exprs chosen(const Expr& condition, const Expr& yes, const Expr& no) {
        const Expr test = kept(value(condition)[0], "test");
        if (is_harmless(yes) && is_harmless(no)) {
            Exprs scalars = value(yes);
            const Exprs others = value(no);
            for (std::size_t i = 0; i < others.size(); ++i)
                scalars[i] = lanes_.blend(test, scalars[i], others[i]);
            return scalars;
        }
        // Only the arm that is taken may run, so each assigns to variables of its own.
        std::array<Exprs, 2> results;
        std::array<Block, 2> arms;
        for (const int side : {0, 1}) {
            arms[side] = arm(test, side == 0, false, [&] {
                for (const Expr& each : value(side == 0 ? yes : no))
                    out_.assign(results[side].emplace_back(use(make_variable("arm", each->type))),
                                each);
            });
            for (const Expr& each : results[side])
                out_.add(
                    {.kind = Kind::declare, .variable = each->variable, .value = zero(each->type)});
        }
        for (Block& each : arms) std::ranges::move(each, std::back_inserter(out_.block));
        for (std::size_t i = 0; i < results[0].size(); ++i)
            results[0][i] = lanes_.blend(test, results[0][i], results[1][i]);
        return results[0];
    }

    static Expr is_at(const Expr& position, int wanted) {
        return binary(Op::equal, position, wanted);
    }

    Exprs indexed(const Expr& whole, const Expr& at) {
        const Expr position = kept(value(at)[0], "position");
        if (is_memory(whole)) return memory_.load(whole, position, mask());
        const Exprs all = value(whole);
        if (is_constant(position))
            return slice(all, whole->type, static_cast<int>(number_in(position)));
        Exprs scalars = slice(all, whole->type, 0);
        for (int each = 1; each < whole->type.parts(); ++each) {
            const Exprs other = slice(all, whole->type, each);
            for (std::size_t i = 0; i < other.size(); ++i)
                scalars[i] = lanes_.blend(is_at(position, each), other[i], scalars[i]);
        }
        return scalars;
    }

    Exprs built_in(const Expr& expr) {
        const Builtin& row = *expr->builtin;
        if (row.name.ends_with("_image")) throw NotWidened{"it works on images"};
        if (row.writes) throw NotWidened{"it counts into bins"};
        if (row.needs_device && row.whole)
            return inlined(expr, runtime_function("lanes_" + std::string(row.name)),
                           expr->operands);
        // Some built-ins mean one thing for a scalar and another for a vector.
        if (row.whole || row.forms[0] == 'B' || row.name == "select")
            return inlined(expr, definition_of(row, row.generic_of(expr->operands)),
                           expr->operands);
        return lane_by_lane(*expr);
    }

    Exprs lane_by_lane(const Node& node) {
        if (node.type.count != node.operands[0]->type.count)
            throw NotWidened{"it reads one vector's bits as another's"};
        std::vector<Exprs> operands;
        for (const Expr& operand : node.operands) operands.push_back(value(operand));
        Exprs scalars;
        for (int lane = 0; lane < node.type.count; ++lane) {
            Exprs in;
            for (const Exprs& operand : operands) in.push_back(operand[lane]);
            scalars.push_back(lanes_.operate(node, std::move(in), mask()));
        }
        return scalars;
    }

    Exprs value(const Expr& expr) {
        const Exprs& in = expr->operands;
        Exprs scalars;
        switch (expr->op) {
            case Op::variable:
                if (slots_.contains(expr->variable.get()))
                    return slots_[expr->variable.get()].scalars;
                [[fallthrough]];
            case Op::constant:
                return scalars_of(expr);
            case Op::compose:
                for (const Expr& each : in)
                    std::ranges::copy(value(each), std::back_inserter(scalars));
                return std::ssize(scalars) == expr->type.scalars()
                           ? scalars
                           : Exprs(expr->type.count, kept(scalars[0]));
            case Op::select: {
                Exprs all = value(in[0]);
                if (in[0]->type.is_record()) return slice(all, in[0]->type, expr->picks[0]);
                for (const int pick : expr->picks) {
                    if (std::ranges::count(expr->picks, pick) > 1) all[pick] = kept(all[pick]);
                    scalars.push_back(all[pick]);
                }
                return scalars;
            }
            case Op::index:
                return indexed(in[0], in[1]);
            case Op::choose:
                return chosen(in[0], in[1], in[2]);
            case Op::logical_and:
                return chosen(in[0], in[1], zero(boolean()));
            case Op::logical_or:
                return chosen(in[0], number(boolean(), 1), in[1]);
            case Op::call:
                if (expr->function == runtime_function("finite"))
                    return inlined(expr, runtime_function("lanes_finite"), in);
                return inlined(expr, expr->function, in);
            case Op::builtin:
                return built_in(expr);
            default:
                return lane_by_lane(*expr);
        }
    }

    // ---- Statements

    Builder::Body within(const Builder::Body& body) {
        return [this, body] {
            ++nesting_;
            body();
            --nesting_;
        };
    }

    /// Runs `body` for the lanes where `test` is as `wanted`; unless it is slight, only if there
    /// are any.
    Block arm(const Expr& test, bool wanted, bool slight, const Builder::Body& body) {
        return out_.nested([&] {
            if (!differs(test)) return out_.when(wanted ? test : negation(test), within(body));
            const Expr own = wanted ? test : unary(Op::invert, test);
            const Expr active = kept(mask() ? binary(Op::bit_and, mask(), own) : own, "active");
            masks_.push_back(active);
            out_.when(slight ? number(boolean(), 1) : Lanes::any(active), within(body));
            masks_.pop_back();
        });
    }

    /// One for each scalar of the place, and for each value that its indices may have.
    std::vector<std::vector<Reach>> reaches(const Expr& place) {
        std::vector<std::vector<Reach>> found(place->type.scalars());
        if (place->op == Op::variable) {
            for (int i = 0; i < std::ssize(found); ++i) found[i] = {{i}};
            return found;
        }
        const Type& whole = place->operands[0]->type;
        const std::vector<std::vector<Reach>> outer = reaches(place->operands[0]);
        if (place->op == Op::select) {
            for (int i = 0; i < std::ssize(found); ++i)
                found[i] = outer[whole.is_record() ? whole.scalars_before(place->picks[0]) + i
                                                   : place->picks[i]];
            return found;
        }
        const Expr position = kept(value(place->operands[1])[0], "position");
        for (int each = 0; each < whole.parts(); ++each) {
            const Expr here = is_at(position, each);
            if (is_constant(here) && number_in(here) == 0) continue;
            for (int i = 0; i < std::ssize(found); ++i) {
                for (const auto& [first, test] : outer[whole.scalars_before(each) + i])
                    found[i].push_back(
                        {first, test ? lanes_.blend(test, here, zero(boolean())) : here});
            }
        }
        return found;
    }

    void assign(const Expr& target, const Expr& source) {
        Exprs scalars = value(source);
        if (target->op == Op::index && is_memory(target->operands[0])) {
            return memory_.store(target->operands[0], kept(value(target->operands[1])[0]), scalars,
                                 mask());
        }
        if (target->op != Op::variable || scalars.size() > 1) scalars = kept(scalars);
        const std::vector<std::vector<Reach>> places = reaches(target);
        const Variable* variable = root_of(target)->variable.get();
        Slot& slot = slots_.at(variable);
        for (std::size_t i = 0; i < scalars.size(); ++i) {
            for (const auto& [first, test] : places[i]) {
                Expr& old = slot.scalars[first];
                Expr fresh = test ? lanes_.blend(test, scalars[i], old) : scalars[i];
                if (masks_.size() > slot.masks) fresh = lanes_.blend(mask(), fresh, old);
                const Site site{slot.path, variable, first};
                const bool changes = changing_.contains(old->variable);
                if (changes && (differs(old) || !differs(fresh))) {
                    out_.assign(old, differs(old) ? lanes_.spread(fresh) : fresh);
                    continue;
                }
                if (changes || nesting_ > slot.nesting) {
                    findings_.changing.insert(site);
                    if (differs(fresh)) findings_.differing.insert(site);
                }
                old = kept(fresh, variable->name);
            }
        }
    }

    void branch(const Stmt& stmt) {
        const Expr test = kept(value(stmt.value)[0], "test");
        if (!differs(test))
            return out_.when(test, within([&] { block(stmt.body); }),
                             within([&] { block(stmt.other); }));
        for (const Block* body : {&stmt.body, &stmt.other}) {
            std::ranges::move(
                arm(test, body == &stmt.body, is_slight(*body), [&] { block(*body); }),
                std::back_inserter(out_.block));
        }
    }

    void loop(const Stmt& stmt, const Variable* counter) {
        const Site site{path_, &stmt, 0};
        const bool masked = findings_.differing.contains(site);
        if (masked) {
            masks_.push_back(out_.let("running", mask() ? mask() : lanes_.spread(integer(-1))));
            changing_.insert(mask()->variable);
            if (counter != nullptr) slots_.at(counter).masks = masks_.size();
        }
        Block iteration = out_.nested(within([&] {
            Expr test = stmt.value ? value(stmt.value)[0] : number(boolean(), 1);
            if (differs(test)) findings_.differing.insert(site);
            if (masked) out_.assign(mask(), binary(Op::bit_and, mask(), lanes_.spread(test)));
            if (masked || differs(test)) test = Lanes::any(masked ? mask() : test);
            out_.when(negation(test), [&] { out_.jump(Kind::leave); });
            block(stmt.body);
            block(stmt.other);
        }));
        out_.add({.kind = Kind::loop, .body = std::move(iteration)});
        if (masked) masks_.pop_back();
    }

    void block(const Block& statements) {
        if (++depth_ > deepest) throw NotWidened{"its branches are nested too deeply"};
        const Variable* counter = nullptr;
        for (const Stmt& stmt : statements) {
            if (stmt.kind == Kind::declare)
                declare(*stmt.variable, value(stmt.value ? stmt.value : zero(stmt.variable->type)));
            if (stmt.kind == Kind::assign) assign(stmt.target, stmt.value);
            if (stmt.kind == Kind::run) value(stmt.value);
            if (stmt.kind == Kind::branch) branch(stmt);
            if (stmt.kind == Kind::loop) loop(stmt, counter);
            counter = stmt.counter ? stmt.variable.get() : nullptr;
        }
        --depth_;
    }

    Builder out_;
    Lanes lanes_;
    LaneMemory memory_;
    Findings& findings_;
    std::map<const Variable*, Slot> slots_;
    /// Of the code that is made. They are owned, since one that was dropped could leave its address
    /// to another, and the text would then differ from run to run, and miss the cache.
    std::set<VariablePtr> changing_;
    Exprs masks_;  ///< The last has the lanes that take part. Harmful code runs only if it has any.
    std::uint64_t path_ = 0;
    int depth_ = 0;
    int nesting_ = 0;
};

class MarkedLoops : public Rewriter {
public:
    explicit MarkedLoops(int lanes) : lanes_(lanes) {}

private:
    Expr expression(const Expr& expr) override { return expr; }

    void statement(const Stmt& stmt) override {
        if (stmt.unroll != Stmt::Unroll::across_lanes) return Rewriter::statement(stmt);
        const Expr& counter = stmt.value->operands[0];
        Stmt wide{.kind = Kind::loop, .value = stmt.value, .unroll = Stmt::Unroll::never};
        wide.other = out.nested([&] { out.assign(counter, counter + lanes_); });
        Findings findings;
        for (std::size_t known = SIZE_MAX; known != findings.count();) {
            known = findings.count();
            wide.body = Widener(lanes_, planes_, findings).iterations(stmt.body, counter);
        }
        out.add(std::move(wide));
    }

    int lanes_;
    Planes planes_;
};

}  // namespace

FunctionPtr widen(const FunctionPtr& kernel, int lanes) {
    return prune(MarkedLoops(lanes).function(kernel));
}

}  // namespace baton::passes
