#include "compiler/plan/run_steps.hpp"

#include <algorithm>
#include <cfloat>

#include "compiler/lang/runtime.hpp"
#include "core/format.hpp"

namespace baton::plan {
namespace {

using namespace lang;

/// Sums are compared by their bits, since a compiler may take a float never to be NaN.
Expr exceeds(const Expr& sum, double most) {
    return binary(Op::greater, reinterpret(uints(), sum),
                  reinterpret(uints(), number(floats(), most)));
}

Expr changed(const Step& step, const Expr& pixel) {
    if (step.kind != Step::Kind::sanitise)
        return runtime(step.kind == Step::Kind::encode ? "encode" : "decode", {pixel});
    if (step.limit == Limit::halves) return builtin("in_half_range", {pixel});
    return runtime(step.limit == Limit::bytes ? "as_in_bytes" : "finite", {pixel});
}

/// The arrays that hold a run's slots. Each is reused after its slot's last read, because a CPU
/// keeps them on a thread's stack, and a chain may have a thousand stages.
class RunArrays {
public:
    RunArrays(const Steps& steps, int length, Builder& out)
        : types_(steps.types), length_(length), out_(out) {
        for (const int result : steps.results) ++reads_left_[result];
        for (const Step& step : steps.steps)
            for (const int input : step.inputs) ++reads_left_[input];
    }

    /// The step's own outputs may then overwrite these, pixel by pixel.
    Exprs read(const std::vector<int>& slots) {
        Exprs arrays;
        for (const int slot : slots) {
            arrays.push_back(slot < 0 ? Expr() : arrays_.at(slot));
            if (slot >= 0 && --reads_left_[slot] == 0) free_.push_back(arrays.back());
        }
        return arrays;
    }

    Exprs define(const std::vector<int>& slots) {
        Exprs arrays;
        for (const int slot : slots) {
            const Type type = array_of(types_[slot], length_);
            const auto idle = std::find_if(free_.rbegin(), free_.rend(),
                                           [&](const Expr& each) { return each->type == type; });
            arrays.push_back(arrays_[slot] =
                                 idle == free_.rend() ? out_.declare("run", type) : *idle);
            if (idle != free_.rend()) free_.erase(std::next(idle).base());
        }
        return arrays;
    }

private:
    const std::vector<Type>& types_;
    int length_;
    Builder& out_;
    std::map<int, int> reads_left_;
    std::map<int, Expr> arrays_;
    Exprs free_;
};

/// A sum of squares is below the limit's square only if every term is a number below the limit.
void sanitise_run(const Step& step, Builder& out, const Run& run, const Expr& array) {
    const auto sanitise_all = [&] {
        run.each([&](const Expr& k, const Here&) {
            out.assign(index(array, k), changed(step, index(array, k)));
        });
    };
    if (step.limit == Limit::bytes) return sanitise_all();
    const bool whole = run.looped;
    const Expr squares = out.let("squares", zero(whole ? floats(4) : floats()));
    run.each([&](const Expr& k, const Here&) {
        for (const int c : whole ? std::vector{0} : step.channels) {
            const Expr x = whole ? index(array, k) : part(index(array, k), c);
            out.assign(squares, x * x + squares);
        }
    });
    const Expr sum = whole ? builtin("dot", {squares, number(floats(4), 1)}) : squares;
    const double most = step.limit == Limit::halves ? double{half_max} * half_max : FLT_MAX;
    out.when(exceeds(sum, most), sanitise_all);
}

/// Two pixels at a time fill a CPU's vectors.
void convert_pairs(const Step& step, Builder& out, const Run& run, const Expr& from,
                   const Expr& to) {
    out.count("k", integer(0), run.count, 2, Stmt::Unroll::as_the_compiler_likes,
              [&](const Expr& k) {
                  const Expr next = out.let("next", builtin("min", {k + 1, run.count - 1}));
                  const Expr both = out.let(
                      "both", runtime(step.kind == Step::Kind::encode ? "encode_two" : "decode_two",
                                      {compose(floats(8), {index(from, k), index(from, next)})}));
                  out.assign(index(to, k), select(both, {0, 1, 2, 3}));
                  out.assign(index(to, next), select(both, {4, 5, 6, 7}));
              });
}

/// The step's tests are made once, around the loop, so that each arm's pixels can interleave.
void work_on_run(const Step& step, Builder& out, const Run& run, const Exprs& from, const Exprs& to,
                 std::size_t tested = 0, unsigned outcomes = 0) {
    if (tested < step.tests.size()) {
        const auto arm = [&](unsigned bit) {
            work_on_run(step, out, run, from, to, tested + 1, outcomes | bit << tested);
        };
        return out.when(step.tests[tested], [&] { arm(1); }, [&] { arm(0); });
    }
    const Step::Work& work = tested > 0 ? step.variants[outcomes] : step.work;
    run.each([&](const Expr& k, const Here& here) {
        Exprs in;
        for (const Expr& array : from) in.push_back(index(array, k));
        const Exprs made = work ? work(out, here, in) : Exprs{changed(step, in[0])};
        for (std::size_t i = 0; i < to.size(); ++i) out.assign(index(to[i], k), made[i]);
    });
}

}  // namespace

Expr needs_sanitising(const RangeSums& sums) {
    return binary(Op::logical_or, exceeds(sums.squares, double{half_max} * half_max),
                  exceeds(builtin("fabs", {sums.products}), FLT_MAX));
}

Exprs one_pixel(const Steps& steps, Builder& out, const Here& here) {
    std::map<int, Expr> slots;
    for (const Step& step : steps.steps) {
        Exprs in;
        for (const int input : step.inputs) in.push_back(slots.at(input));
        const Exprs made = step.work ? step.work(out, here, in) : Exprs{changed(step, in[0])};
        if (step.kind == Step::Kind::sanitise) out.assign(in[0], made[0]);
        for (std::size_t i = 0; i < step.outputs.size(); ++i)
            slots[step.outputs[i]] = out.let("v", made[i]);
    }
    Exprs results;
    for (const int result : steps.results) results.push_back(slots[result]);
    return results;
}

Exprs whole_run(const Steps& steps, Builder& out, const Run& run) {
    RunArrays arrays(steps, run.length, out);
    for (const Step& step : steps.steps) {
        const Exprs from = arrays.read(step.inputs);
        const Exprs to = arrays.define(step.outputs);
        if (step.kind == Step::Kind::sanitise) {
            sanitise_run(step, out, run, from[0]);
        } else if (!step.work && run.looped) {
            convert_pairs(step, out, run, from[0], to[0]);
        } else {
            work_on_run(step, out, run, from, to);
        }
    }
    return arrays.read(steps.results);
}

}  // namespace baton::plan
