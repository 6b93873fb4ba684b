#include "compiler/passes/lane_memory.hpp"

#include <algorithm>
#include <span>

#include "compiler/lang/builtins.hpp"
#include "core/assert.hpp"

namespace baton::passes {
namespace {

using namespace lang;

std::vector<int> series(int first, int count, int stride = 1) {
    std::vector<int> picks(count);
    for (int i = 0; i < count; ++i) picks[i] = first + i * stride;
    return picks;
}

/// True if such elements fill vectors with no gap.
bool is_packed(const Type& element) {
    return element.is_numeric() && element.count != 3 && element.count <= 4 &&
           element.scalar != Scalar::boolean && bytes_of(element.scalar) == 4;
}

/// A sample of a plane of bytes or shorts.
bool is_narrow(const Type& element) {
    return element.is_scalar() && element.has_integers() && bytes_of(element.scalar) < 4;
}

Expr in_place(std::string_view name, const Type& type, Exprs operands) {
    return make({.op = Op::builtin,
                 .type = type,
                 .operands = std::move(operands),
                 .builtin = find_builtin(name)});
}

/// True if each half of each vector, of `each` elements, is within one vector of memory that lies
/// between the lowest and the highest of the steps.
bool is_dense(std::span<const int> steps, int each) {
    const auto reach = [](std::span<const int> some) {
        return std::int64_t{std::ranges::max(some)} - std::ranges::min(some) + 1;
    };
    if (steps.empty() || reach(steps) < each || reach(steps) > 2 * std::ssize(steps)) return false;
    for (std::size_t first = 0; first < steps.size(); first += each / 2) {
        if (reach(steps.subspan(first, each / 2)) > each) return false;
    }
    return true;
}

}  // namespace

Exprs LaneMemory::arrays_of(const Expr& memory) {
    const Variable& whole = *memory->variable;
    if (whole.storage != Variable::Storage::shared) return {memory};
    Exprs& planes = planes_[memory->variable];
    const Type element = whole.type.part(0);
    while (std::ssize(planes) < element.count)
        planes.push_back(use(
            make_variable(whole.name, array_of(element.lane(), whole.type.count), whole.storage)));
    return planes;
}

void LaneMemory::by_steps(const Expr& at, const std::vector<int>& steps,
                          const std::function<void(const Expr&)>& whole,
                          const std::function<void(const Expr&)>& apart) {
    const Offset offset = Offset::of(at);
    const Expr& lanes = offset.lanes;
    const Expr strays = binary(
        Op::not_equal, lanes - constant(lanes->type, {steps.begin(), steps.end()}), part(lanes, 0));
    const auto together = [&] { whole(out_.let("first", part(lanes, 0) + offset.shared)); };
    if (is_all(strays, 0)) return together();
    out_.when(negation(Lanes::any(strays)), together, [&] { apart(out_.let("where", at)); });
}

Exprs LaneMemory::unzip(const Exprs& rows) {
    if (rows.size() == 1) return rows;
    std::array<Exprs, 2> halves;
    for (const int odd : {0, 1}) {
        const std::vector<int> picks = series(odd, count_ / 2, 2);
        for (std::size_t i = 0; i < rows.size(); i += 2)
            halves[odd].push_back(out_.let(
                "unzipped",
                compose(rows[0]->type, {select(rows[i], picks), select(rows[i + 1], picks)})));
        halves[odd] = unzip(halves[odd]);
    }
    Exprs scalars;
    for (std::size_t i = 0; i < rows.size(); ++i) scalars.push_back(halves[i % 2][i / 2]);
    return scalars;
}

Exprs LaneMemory::zip(const Exprs& scalars) {
    if (scalars.size() == 1) return {out_.let("row", lanes_.spread(scalars[0]))};
    std::array<Exprs, 2> halves;
    for (std::size_t i = 0; i < scalars.size(); ++i) halves[i % 2].push_back(scalars[i]);
    for (Exprs& half : halves) half = zip(half);
    std::vector<int> alternate(count_);
    for (int i = 0; i < count_; ++i) alternate[i] = i / 2 + i % 2 * (count_ / 2);
    Exprs rows;
    for (std::size_t i = 0; i < scalars.size(); ++i) {
        const std::vector<int> picks = series(static_cast<int>(i % 2) * (count_ / 2), count_ / 2);
        const Expr both = compose(
            halves[0][0]->type, {select(halves[0][i / 2], picks), select(halves[1][i / 2], picks)});
        rows.push_back(out_.let("zipped", select(both, alternate)));
    }
    return rows;
}

Exprs LaneMemory::one_by_one(const Expr& memory, const Expr& at) {
    const Expr where = out_.let("where", at);
    std::vector<Exprs> columns;
    for (int lane = 0; lane < count_; ++lane) {
        const Exprs scalars = scalars_of(index(memory, part(where, lane)));
        if (std::ranges::count(scalars, boolean(), [](const Expr& each) { return each->type; }) > 0)
            throw NotWidened{"it reads a table of bools"};
        columns.resize(scalars.size());
        for (std::size_t i = 0; i < scalars.size(); ++i) columns[i].push_back(scalars[i]);
    }
    Exprs found;
    for (const Exprs& column : columns)
        found.push_back(out_.let("gathered", compose(column[0]->type.with(count_), column)));
    return found;
}

Expr LaneMemory::narrow(const Expr& memory, const Expr& at) {
    const Type element = memory->type.part(0);
    // Two neighbours may share each sample, as they do in subsampled chroma.
    std::vector<int> steps = series(0, count_);
    for (int& step : steps) step /= 2;
    if (strides.of(at) != steps) steps = series(0, count_);
    const Expr samples = out_.declare("samples", element.with(count_));
    const auto whole = [&](const Expr& first) {
        const Expr near = in_place("load_lanes", element.with(steps.back() + 1),
                                   {index(memory, first), integer(0)});
        out_.assign(samples, select(out_.let("near", near), steps));
    };
    by_steps(at, steps, whole,
             [&](const Expr& places) { out_.assign(samples, one_by_one(memory, places)[0]); });
    return samples;
}

Expr LaneMemory::row_of(const Expr& array, const Expr& first, const std::vector<int>& steps,
                        int row) {
    const Type element = array->type.part(0);
    const Type type = element.with(count_);
    const int each = count_ / element.count;
    const auto from = [&](int step, int skipped) {
        return in_place("load_lanes", type, {index(array, first + step), integer(skipped)});
    };
    if (steps == series(0, count_)) return from(0, row);
    Exprs halves;
    for (const int half : {2 * row, 2 * row + 1}) {
        const auto wanted = std::span(steps).subspan(half * each / 2, each / 2);
        const int start = std::min(std::ranges::min(wanted), std::ranges::max(steps) + 1 - each);
        std::vector<int> picks;
        for (const int step : wanted)
            std::ranges::copy(series((step - start) * element.count, element.count),
                              std::back_inserter(picks));
        halves.push_back(select(out_.let("near", from(start, 0)), picks));
    }
    return compose(type, halves);
}

Exprs LaneMemory::load(const Expr& memory, const Expr& at, const Expr& mask) {
    const Exprs arrays = arrays_of(memory);
    const Type element = arrays[0]->type.part(0);
    Exprs scalars;
    const auto add = [&](const Exprs& more) {
        scalars.insert(scalars.end(), more.begin(), more.end());
    };
    if (!differs(at)) {
        for (const Expr& array : arrays) add(scalars_of(out_.let("element", index(array, at))));
        return scalars;
    }
    const Expr where = mask && !memory->variable->is_never_overrun
                           ? out_.let("where", lanes_.blend(mask, at, integer(0)))
                           : at;
    if (is_narrow(element)) return {narrow(memory, where)};
    if (!is_packed(element)) return one_by_one(memory, where);
    const Type type = element.with(count_);
    const int each = count_ / element.count;
    std::vector<Exprs> rows(arrays.size());
    for (Exprs& some : rows) {
        for (int row = 0; row < element.count; ++row) some.push_back(out_.declare("row", type));
    }
    const auto fill = [&](const std::function<Expr(const Expr&, int)>& value) {
        for (std::size_t i = 0; i < arrays.size(); ++i) {
            for (int row = 0; row < element.count; ++row)
                out_.assign(rows[i][row], value(arrays[i], row));
        }
    };
    std::vector<int> steps = strides.of(where);
    if (!is_dense(steps, each)) steps = series(0, count_);
    const auto whole = [&](const Expr& first) {
        fill([&](const Expr& array, int row) { return row_of(array, first, steps, row); });
    };
    const auto gathered = [&](const Expr& places) {
        fill([&](const Expr& array, int row) {
            Exprs elements;
            for (const int lane : series(row * each, each))
                elements.push_back(index(array, part(places, lane)));
            return compose(type, elements);
        });
    };
    by_steps(where, steps, whole, gathered);
    for (const Exprs& some : rows) add(unzip(some));
    return scalars;
}

void LaneMemory::store_some(const Expr& memory, const Expr& at, const Expr& value,
                            const Expr& mask) {
    const Expr taken = out_.let("taken", lanes_.spread(mask));
    out_.when(Lanes::any(taken), [&] {
        const Expr places = out_.let("where", lanes_.spread(at));
        const Expr values = out_.let("row", lanes_.spread(value));
        for (int lane = count_ - 1; lane >= 0; --lane) {
            out_.when(binary(Op::not_equal, part(taken, lane), 0),
                      [&] { out_.assign(index(memory, part(places, lane)), part(values, lane)); });
        }
    });
}

void LaneMemory::store(const Expr& memory, const Expr& at, const Exprs& scalars, const Expr& mask) {
    const Exprs arrays = arrays_of(memory);
    const Type element = arrays[0]->type.part(0);
    BATON_ASSERT(element.is_numeric());
    if (mask && !is_narrow(element)) throw NotWidened{"only some of its pixels are stored"};
    if (mask) return store_some(memory, at, scalars[0], mask);
    std::vector<Exprs> rows;
    for (auto first = scalars.begin(); first != scalars.end(); first += element.count)
        rows.push_back(zip({first, first + element.count}));
    const auto scattered = [&](const Expr& places) {
        for (int lane = count_ - 1; lane >= 0; --lane) {
            const int first = lane * element.count;
            for (std::size_t i = 0; i < arrays.size(); ++i)
                out_.assign(index(arrays[i], part(places, lane)),
                            select(rows[i][first / count_], series(first % count_, element.count)));
        }
    };
    if ((!is_packed(element) && !is_narrow(element)) || !differs(at))
        return scattered(out_.let("where", lanes_.spread(at)));
    const auto whole = [&](const Expr& first) {
        for (std::size_t i = 0; i < arrays.size(); ++i) {
            for (int row = 0; row < element.count; ++row)
                out_.run(in_place("store_lanes", {},
                                  {index(arrays[i], first), integer(row), rows[i][row]}));
        }
    };
    by_steps(at, series(0, count_), whole, scattered);
}

}  // namespace baton::passes
