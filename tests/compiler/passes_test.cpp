// Each compiler pass by itself, on a small function. None of these needs a driver.
#include <gmock/gmock.h>

#include "compiler/effect/library.hpp"
#include "compiler/lang/evaluate.hpp"
#include "compiler/passes/footprint.hpp"
#include "compiler/passes/guard.hpp"
#include "compiler/passes/hoist.hpp"
#include "compiler/passes/jumps.hpp"
#include "compiler/passes/lane_offsets.hpp"
#include "compiler/passes/lanes.hpp"
#include "compiler/passes/lower.hpp"
#include "compiler/passes/pointers.hpp"
#include "compiler/passes/prune.hpp"
#include "compiler/passes/unroll.hpp"
#include "compiler/passes/widen.hpp"

namespace baton::test {
namespace {

using namespace lang;
using Kind = Stmt::Kind;
using Storage = Variable::Storage;

/// The function `f` of some OpenCL C, as the checker leaves it.
FunctionPtr checked(const std::string& text) {
    return check_function(SyntaxTree(lex(text)), {}, "f");
}

double result_of(const FunctionPtr& function, int argument) {
    return number_in(constant(function->result, evaluate(call(function, {integer(argument)}))));
}

int count_of(const Block& block, Kind kind) {
    int count = 0;
    for (const Stmt& stmt : block)
        count +=
            (stmt.kind == kind ? 1 : 0) + count_of(stmt.body, kind) + count_of(stmt.other, kind);
    return count;
}

bool has_node(const Expr& expr, const std::function<bool(const Node&)>& test) {
    return expr && (test(*expr) || std::ranges::any_of(expr->operands, [&](const Expr& operand) {
                        return has_node(operand, test);
                    }));
}

bool has_node(const Block& block, const std::function<bool(const Node&)>& test) {
    return std::ranges::any_of(block, [&](const Stmt& stmt) {
        return has_node(stmt.target, test) || has_node(stmt.value, test) ||
               has_node(stmt.body, test) || has_node(stmt.other, test);
    });
}

passes::Facts facts_of(const FunctionPtr& function) {
    return passes::find_ranges(
        function, [](const Node& access) { return passes::anything(access.type); }, 1000);
}

TEST(Passes, PruneDropsOnlyWhatNothingUses) {
    const FunctionPtr pruned = passes::prune(
        checked("int f(int n) { int unused = 0; for (int i = 0; i < n; ++i) unused += i;"
                "int sum = 1; for (int i = 0; i < n; ++i) sum *= 2; return sum; }"));
    EXPECT_EQ(count_of(pruned->body, Kind::loop), 1);
    EXPECT_EQ(result_of(pruned, 5), 32);
}

TEST(Passes, UnrollWritesOutOnlyShortKnownLoops) {
    for (const auto& [end, loops, sum] : {std::tuple{"4", 0, 18}, {"100", 1, 14850}, {"n", 1, 9}}) {
        const FunctionPtr unrolled =
            passes::unroll(checked(std::string("int f(int n) { int sum = 0; for (int i = 0; i < ") +
                                   end + "; ++i) sum += i * n; return sum; }"));
        EXPECT_EQ(count_of(unrolled->body, Kind::loop), loops) << end;
        EXPECT_EQ(result_of(unrolled, 3), sum) << end;
    }
}

TEST(Passes, UnrollWritesOutALoopUpToItsCapWithATestForEachIteration) {
    const Expr given = use(make_variable("given", ints(), Storage::input));
    const FunctionPtr unrolled =
        passes::unroll(build_function("f", {}, [&](Builder& out, const Exprs&) {
            const Expr sum = out.let("sum", integer(0));
            out.count("i", integer(0), builtin("min", {given, integer(5)}), 1,
                      Stmt::Unroll::as_the_compiler_likes,
                      [&](const Expr& i) { out.assign(sum, sum + i); });
            return sum;
        }));
    EXPECT_EQ(count_of(unrolled->body, Kind::loop), 0);
    EXPECT_EQ(count_of(unrolled->body, Kind::branch), 5);
}

TEST(Passes, JumpsBecomeFlagsWithTheSameResult) {
    const FunctionPtr original = checked(
        "int f(int n) { if (n < 0) return -1; int sum = 0; for (int i = 0; i < 20; ++i) {"
        "if (i % 3 == 1) continue; if (i == n) break; if (sum > 60) return 7; sum += i; }"
        "return sum; }");
    const FunctionPtr flat = make_function("f", ints(), original->parameters,
                                           passes::without_jumps(original->body, ints()));
    EXPECT_EQ(count_of(flat->body, Kind::leave) + count_of(flat->body, Kind::next), 0);
    EXPECT_EQ(count_of(flat->body, Kind::finish), 1);
    for (int n = -1; n < 22; ++n) EXPECT_EQ(result_of(flat, n), result_of(original, n)) << n;
}

TEST(Passes, PointersBecomeCallsOnWholeVariables) {
    const FunctionPtr original = checked(
        "int f(int n) { int a = 1, b = 2; int* p = n > 0 ? &a : &b; *p += 10; return a * b; }");
    const auto is_pointer = [](const Node& node) {
        return node.op == Op::address || node.op == Op::load;
    };
    EXPECT_TRUE(has_node(original->body, is_pointer));
    const FunctionPtr lowered = passes::lower_pointers(original, false);
    EXPECT_FALSE(has_node(lowered->body, is_pointer));
    // The two variables whose addresses are taken have moved out of the function.
    EXPECT_EQ(std::ranges::count(lowered->globals, Storage::per_item, &Variable::storage), 2);
}

TEST(Passes, IntervalsBoundEveryResultAndKnowWhereNaNCanArise) {
    const passes::Interval product = passes::operated(Op::multiply, Scalar::i32, {-2, 3}, {4, 5});
    EXPECT_EQ(product.low, -10);
    EXPECT_EQ(product.high, 15);
    EXPECT_TRUE(passes::operated(Op::divide, Scalar::f32, {0, 1}, {0, 1}).nan);
    EXPECT_FALSE(passes::operated(Op::divide, Scalar::f32, {0, 1}, {1, 2}).nan);
    EXPECT_EQ(passes::squared({-3, 2}, Scalar::i32).low, 0);
}

TEST(Passes, RangesFindTheIndicesAndLoopsThatNeedGuards) {
    const auto index_is_safe = [](const std::string& index) {
        const FunctionPtr function =
            checked("int f(int n) { int a[4] = {n, 1, 2, 3}; return a[" + index + "]; }");
        return std::ranges::all_of(facts_of(function).safe,
                                   [](const auto& each) { return each.second; });
    };
    EXPECT_TRUE(index_is_safe("n & 3"));
    EXPECT_FALSE(index_is_safe("n & 7"));
    const auto guarded_loops = [](const std::string& end) {
        return facts_of(checked("int f(int n) { int x = 0; for (int i = 0; i < " + end +
                                "; ++i) x ^= i; return x; }"))
            .unbounded.size();
    };
    EXPECT_EQ(guarded_loops("(n & 255)"), 0);
    EXPECT_EQ(guarded_loops("n"), 1);
}

TEST(Passes, GuardWatchesOnlyALoopThatMayNotEnd) {
    for (const auto& [test, watched] : {std::pair{"n > 0", 1}, {"i < 9", 0}}) {
        const FunctionPtr original =
            checked(std::string("int f(int n) { int x = 0; for (int i = 0; ") + test +
                    "; ++i) x ^= n; return x; }");
        passes::LoopGuard loops{per_item("left", ints()), per_item("overrun", uints())};
        const FunctionPtr guarded = passes::guard(original, facts_of(original), loops);
        EXPECT_EQ(loops.loops.size(), watched) << test;
        EXPECT_EQ(guarded->written.count(loops.iterations_left->variable.get()), watched) << test;
    }
}

TEST(Passes, HoistGivesTheHostWhatIsTheSameForEveryPixel) {
    const Expr gain = use(make_variable("gain", floats(), Storage::input));
    const Expr pixel = per_item("pixel", floats());
    const passes::Hoisted hoisted =
        passes::hoist(build_function("f", {},
                                     [&](Builder& out, const Exprs&) {
                                         out.assign(pixel, pixel * builtin("exp2", {gain}));
                                         return Expr{};
                                     }),
                      1024);
    ASSERT_EQ(hoisted.fields.size(), 1);
    Evaluator host([](const Variable&) { return evaluate(number(floats(), 3)); });
    EXPECT_EQ(host(hoisted.fields[0].value), evaluate(number(floats(), 8)));
    EXPECT_FALSE(
        has_node(hoisted.function->body, [](const Node& node) { return node.op == Op::builtin; }));
}

TEST(Passes, LowerTakesApartTheVectorArithmeticThatATargetLacks) {
    const FunctionPtr original = checked(
        "int f(int n) { int4 v = (int4)(n, 1, 2, 3); v = v * v + v.wzyx; return v.x + v.w; }");
    const auto on_vectors = [](const Node& node) {
        return node.type.is_vector() && (node.op == Op::add || node.op == Op::multiply);
    };
    EXPECT_TRUE(has_node(original->body, on_vectors));
    const FunctionPtr lowered =
        passes::lower({{.function = original}}, std::not_fn(on_vectors)).at(0).function;
    EXPECT_FALSE(has_node(lowered->body, on_vectors));
    EXPECT_EQ(result_of(lowered, 5), 42);
}

TEST(Passes, FootprintFindsTheReachOfReadsAtHalfSize) {
    const auto reach = [](const std::string& at) {
        effect::Library library;
        library.define("own",
                       "#bind layer src\n#bind layer !&dst downscale=2\n@KERNEL { @dst.set("
                       "@src.bufferIndex(" +
                           at + ")); }");
        const auto effect = library.load("own");
        return passes::reach_when_halving(effect->code->at(0).function, effect->find("src"));
    };
    EXPECT_EQ(reach("2 * @ixy + 1"), (Size{0, 0}));
    EXPECT_EQ(reach("2 * @ixy + (int2)(-2, 2)"), (Size{2, 1}));
    EXPECT_EQ(reach("3 * @ixy"), std::nullopt);
}

TEST(Passes, OffsetsKeepWhatAllLanesShareAScalar) {
    const Expr lanes = passes::Lanes(8).numbers();
    const Expr column = per_item("column", ints());
    const Expr moved = passes::keeping_offsets(Op::add, ints(), {lanes, column});
    ASSERT_TRUE(moved);
    EXPECT_FALSE(passes::differs(passes::Offset::of(moved).shared));
    EXPECT_THAT(passes::Strides().of(moved), testing::ElementsAre(0, 1, 2, 3, 4, 5, 6, 7));
}

TEST(Passes, WidenInlinesCallsAndPutsIterationsInLanes) {
    const FunctionPtr each = checked("int f(int i) { if (i % 3 == 0) return -i; return i * i; }");
    const Expr row = use(make_variable("row", array_of(ints(), 16), Storage::shared));
    const FunctionPtr kernel = build_function("k", {}, [&](Builder& out, const Exprs&) {
        out.count("i", integer(0), integer(16), 1, Stmt::Unroll::across_lanes,
                  [&](const Expr& i) { out.assign(index(row, i), call(each, {i})); });
        return Expr{};
    });
    const FunctionPtr wide = passes::widen(kernel, 8);
    EXPECT_TRUE(has_node(wide->body, [](const Node& node) { return node.type == ints(8); }));
    EXPECT_FALSE(has_node(wide->body, [&](const Node& node) { return node.function == each; }));
}

}  // namespace
}  // namespace baton::test
