// The entry point of a pixel kernel: its loops, tiles and barriers.
#include "compiler/plan/pixel_kernel.hpp"

#include "compiler/lang/runtime.hpp"
#include "compiler/passes/lanes.hpp"
#include "compiler/plan/pixel_memory.hpp"
#include "compiler/plan/run_steps.hpp"
#include "compiler/plan/runs.hpp"
#include "core/assert.hpp"

namespace baton::plan {
namespace {

using namespace lang;
using Unroll = Stmt::Unroll;

Expr pair(const Expr& x, const Expr& y) {
    return compose(ints(2), {x, y});
}
Expr pair(Size size) {
    return pair(integer(size.width), integer(size.height));
}
Expr shared_array(std::string name, Type element, int count) {
    return use(
        std::make_shared<const Variable>(Variable{.name = std::move(name),
                                                  .type = array_of(std::move(element), count),
                                                  .storage = Variable::Storage::shared,
                                                  .is_never_overrun = true}));
}

class EntryBuilder {
public:
    EntryBuilder(const KernelContext& context, int lanes)
        : context_(context), group_(context.group), phases_(context.fusion.phases), lanes_(lanes) {}

    void build(std::string not_widened = {}) {
        const Phase& root = phases_[group_.root];
        const Extent& grid = context_.graph.values[root.value()].extent;
        Kernel kernel{.grid = grid,
                      .block = group_.block,
                      .items = group_.items,
                      .shared_bytes = group_.shared_bytes,
                      .lanes = lanes_,
                      .not_widened = std::move(not_widened)};
        item_ = group_.items == 1 ? integer(0) : out_.let("item", builtin("item_number", {}));
        size_ = out_.let("size", context_.assembly.size(grid));
        origin_ = out_.let(
            "origin", pair(builtin("group_x", {}), builtin("group_y", {})) * pair(group_.block));
        if (group_.tile_pixels > 0 && lanes_ > 1) {
            // The second half is where a tile waits until those under it have been read.
            parts_.tiles = shared_array("tiles", floats(4), 2 * group_.tile_pixels);
            kernel.shared_bytes = parts_.tiles->type.bytes();
        } else if (group_.tile_pixels > 0) {
            parts_.tiles = shared_array("tiles", cell_type(), group_.tile_pixels);
        }
        for (const Output& output : root.outputs) {
            const int bins = context_.graph.values[output.value].bins;
            if (context_.graph.values[output.value].scattered)
                kernel.cleared.push_back(output.resource);
            if (bins == 0) continue;
            const Expr counts = parts_.bins[output.value] = shared_array("bins", uints(), bins);
            each_bin(counts,
                     [&](const Expr& bin) { out_.assign(index(counts, bin), zero(uints())); });
            kernel.cleared.push_back(output.resource);
        }
        if (!parts_.bins.empty()) barrier();
        finish_pixels();
        if (!parts_.bins.empty()) barrier();
        for (const Output& output : root.outputs) {
            if (parts_.bins.contains(output.value)) add_counts(output);
        }
        kernel.stages = parts_.stage_names;
        context_.assembly.add_kernel(std::move(kernel), group_.resident, std::move(out_.block),
                                     parts_.last_block);
    }

private:
    /// One of a work-item's runs.
    struct Place {
        Expr pass{};
        Expr first{};  ///< Where along its line the run would start.
        Expr start{};  ///< The first cell, moved back if it would pass the region's edge.
        Expr count{};
    };

    [[nodiscard]] Type cell_type() const { return group_.half_tiles ? uints(2) : floats(4); }
    void barrier() { out_.run(builtin("barrier", {})); }
    Expr inside(const Expr& at) { return runtime("inside", {at, size_}); }

    void each_bin(const Expr& counts, const std::function<void(const Expr&)>& body) {
        out_.count("bin", item_, integer(counts->type.count), group_.items,
                   Unroll::as_the_compiler_likes, body);
    }

    void add_counts(const Output& output) {
        const Expr& counts = parts_.bins[output.value];
        const Resource resource = context_.assembly.plan.resources[output.resource];
        const Expr totals = context_.assembly.memory(resource, uints());
        each_bin(counts, [&](const Expr& bin) {
            out_.when(binary(Op::not_equal, index(counts, bin), 0), [&] {
                out_.run(builtin("atomic_add", {index(totals, bin), index(counts, bin)}));
            });
        });
    }

    void each_run(const Phase& phase, const Runs& runs, bool unrolled,
                  const std::function<void(const Place&)>& body) {
        const int along = runs.along_x ? phase.region.width : phase.region.height;
        const int across = runs.along_x ? phase.region.height : phase.region.width;
        const Unroll unroll =
            unrolled && !runs.looped ? Unroll::fully : Unroll::as_the_compiler_likes;
        out_.count("pass", integer(0), integer(runs.passes), 1, unroll, [&](const Expr& pass) {
            const Expr run = out_.let("number", convert(uints(), item_ + pass * group_.items));
            if (runs.count % group_.items != 0)
                out_.when(binary(Op::greater_equal, run, runs.count),
                          [&] { out_.jump(Stmt::Kind::next); });
            const int in_band = runs.weave > 0 ? 2 * across : across;
            const Expr first = out_.let("first", convert(ints(), run / in_band) * runs.span());
            Expr begin = along % runs.span() == 0
                             ? first
                             : builtin("min", {first, integer(along - runs.span())});
            Expr line = binary(Op::remainder, run, in_band);
            if (runs.weave > 0) {
                begin = begin + convert(ints(), binary(Op::bit_and, line / runs.weave, 1));
                line =
                    line / (2 * runs.weave) * runs.weave + binary(Op::remainder, line, runs.weave);
            }
            line = convert(ints(), line);
            const Expr start =
                out_.let("start", runs.along_x ? pair(begin, line) : pair(line, begin));
            Expr count = integer(runs.length);
            if (runs.looped && phase.kind == Phase::Kind::root) {
                out_.when(negation(inside(origin_ + start)), [&] { out_.jump(Stmt::Kind::next); });
                count =
                    out_.let("count", builtin("min", {count, part(size_ - origin_ - start, 0)}));
            }
            body({pass, first, start, count});
        });
    }

    Expr corner_of(const Phase& phase) {
        return at_level(origin_, phase.level) - pair(phase.margin);
    }

    /// `body` gets a pixel's number in the run, and its place in the image, which for a tile's
    /// margin may be outside.
    void each_pixel(const Phase& phase, const Runs& runs, const Place& place, bool unrolled,
                    const std::function<void(const Expr&, const Expr&)>& body) {
        const Unroll unroll = unrolled && !runs.looped ? Unroll::fully : Unroll::never;
        out_.count("k", integer(0), place.count, 1, unroll, [&](const Expr& k) {
            const Expr along =
                runs.along_x ? pair(k, integer(0)) : pair(integer(0), k * runs.step().height);
            body(k, out_.let("at", corner_of(phase) + place.start + along));
        });
    }

    /// Where a run's pixel is in a tile. `k` is added last, or compilers do not see that
    /// neighbouring pixels read the same cells.
    static Expr cell_in(const Phase& tile, Size shift, const Runs& runs, const Place& place,
                        const Expr& k) {
        const Expr first = part(place.start, 1) * tile.pitch + part(place.start, 0);
        return first + (k * (runs.step().height * tile.pitch + runs.step().width) +
                        (tile.offset + shift.height * tile.pitch + shift.width));
    }

    Expr size_of(const Phase& phase) {
        return phase.level == 0
                   ? size_
                   : context_.assembly.size(context_.graph.values[phase.value()].extent);
    }

    Here here(int index, const Runs& runs, const Place& place, const Expr& k, const Expr& at) {
        const Phase& phase = phases_[index];
        Here result{phase.kind == Phase::Kind::root
                        ? at
                        : out_.let("from", bordered(phase, at, size_of(phase))),
                    {}};
        for (const int each : context_.fusion.tiles_of(index)) {
            const Phase& tile = phases_[each];
            const Expr corner = corner_of(tile);
            result.cells[each] =
                tile.level == 0
                    ? cell_in(tile, tile.apron, runs, place, k)
                    : integer(tile.offset) - (part(corner, 1) * tile.pitch + part(corner, 0));
        }
        // The root's runs go up, each from a multiple of its span or from the row after one.
        if (phase.kind == Phase::Kind::root && !runs.along_x && runs.span() % 2 == 0) {
            const Expr first = pair_of(origin_ + place.start);
            const bool woven = runs.weave > 0;
            result.pair = compose(
                ints(4),
                {part(first, 0), part(first, 1) + (woven ? k : binary(Op::shift_right, k, 1)),
                 part(first, 2), woven ? part(first, 3) : binary(Op::bit_and, k, 1)});
        }
        return result;
    }

    Exprs compute_run(int index, const Steps& steps, const Runs& runs, const Place& place) {
        const auto each = [&](const std::function<void(const Expr&, const Here&)>& body) {
            each_pixel(phases_[index], runs, place, true, [&](const Expr& k, const Expr& at) {
                Here pixel = here(index, runs, place, k, at);
                if (!runs.looped) pixel.slide = {binary(Op::greater, k, 0), runs.step()};
                body(k, pixel);
            });
        };
        return whole_run(steps, out_, {runs.length, place.count, runs.looped, each});
    }

    /// Goes along each row of a tile a vector at a time. A row's last vector starts early.
    void across_tile(const Phase& phase,
                     const std::function<void(const Place&, const Expr&)>& body) {
        const auto [width, height] = phase.region;
        if (phase.level != 0) throw passes::NotWidened{"it has a tile of a layer of another size"};
        BATON_ASSERT(width >= lanes_);
        out_.count("line", integer(0), integer(height), 1, Unroll::never, [&](const Expr& line) {
            out_.count(
                "first", integer(0), integer(width), lanes_, Unroll::never, [&](const Expr& first) {
                    const Expr start = out_.let(
                        "start", pair(builtin("min", {first, integer(width - lanes_)}), line));
                    out_.count("k", integer(0), integer(lanes_), 1, Unroll::across_lanes,
                               [&](const Expr& k) { body({.start = start}, k); });
                });
        });
    }

    void fill_tile_in_lanes(int tile, const Steps& steps, const Runs& runs) {
        const Phase& phase = phases_[tile];
        const int aside = context_.fusion.tiles_of(tile).empty() ? 0 : group_.tile_pixels;
        const auto cell = [&](const Place& place, const Expr& k, int shift) {
            return index(parts_.tiles, cell_in(phase, {shift, 0}, runs, place, k));
        };
        across_tile(phase, [&](const Place& place, const Expr& k) {
            const Expr at = out_.let("at", corner_of(phase) + place.start + pair(k, integer(0)));
            const Expr made = cell_for(
                phase, steps, one_pixel(steps, out_, here(tile, runs, place, k, at))[0], at);
            out_.assign(cell(place, k, aside),
                        group_.half_tiles ? builtin("from_halves", {made}) : made);
        });
        if (aside == 0) return;
        across_tile(phase, [&](const Place& place, const Expr& k) {
            out_.assign(cell(place, k, 0), cell(place, k, aside));
        });
    }

    /// Lanes beyond the image's edge take its last pixel's place, where they lose to its own lane.
    void finish_in_lanes(const Steps& steps, const Runs& runs, const Place& place) {
        out_.count("k", integer(0), place.count, 1, Unroll::across_lanes, [&](const Expr& k) {
            const Expr first = origin_ + place.start;
            const Expr at = out_.let(
                "at",
                pair(builtin("min", {part(first, 0) + k, part(size_, 0) - 1}), part(first, 1)));
            store(one_pixel(steps, out_, here(group_.root, runs, place, k, at)), {}, at);
        });
    }

    /// Fills the tiles that the phase reads.
    void fill_tiles_of(int index) {
        const std::vector<int> tiles = context_.fusion.tiles_of(index);
        for (const int tile : tiles) fill_tile(tile);
        if (!tiles.empty()) barrier();
    }

    /// A pixel as the tile holds it.
    Expr cell_for(const Phase& phase, const Steps& steps, const Expr& pixel, const Expr& at) {
        for (const int axis : {0, 1}) {
            const int apron = axis == 0 ? phase.apron.width : phase.apron.height;
            // Twice a size that was rounded up reaches past the edge too.
            if (phase.border[axis] != effect::Border::constant || (apron == 0 && phase.level <= 0))
                continue;
            out_.when(negation(is_within(part(at, axis), part(size_of(phase), axis))),
                      [&] { out_.assign(pixel, zero(floats(4))); });
        }
        if (!group_.half_tiles) return pixel;
        return builtin(steps.fills_with_halves ? "round_to_halves" : "to_halves", {pixel});
    }

    /// A level that later kernels read too is stored by the work-group whose block it lies under.
    void store_level(const Phase& phase, const Expr& pixel, const Expr& at) {
        const Expr block = pair(group_.block) * (1 << phase.level);
        const Expr owned =
            binary(Op::logical_and, runtime("inside", {at - at_level(origin_, phase.level), block}),
                   runtime("inside", {at, size_of(phase)}));
        out_.when(owned,
                  [&] { store_pixel(context_, out_, phase.outputs[1].resource, at, pixel); });
    }

    void fill_tile(int tile) {
        const Phase& phase = phases_[tile];
        fill_tiles_of(tile);
        const Steps steps = steps_of(context_, parts_, tile);
        const Runs runs = runs_of(context_.fusion, tile);
        if (lanes_ > 1) return fill_tile_in_lanes(tile, steps, runs);
        const Type cells_type = array_of(cell_type(), runs.length);
        // A tile takes the place of those it reads, so its cells wait in registers for a barrier.
        const bool waits = !context_.fusion.tiles_of(tile).empty();
        const Expr held = waits ? out_.declare("held", array_of(cells_type, runs.passes)) : Expr();
        // The last run starts early, on cells that belong to the one before it.
        const int along = runs.along_x ? phase.region.width : phase.region.height;
        const int overlap = (runs.span() - along % runs.span()) % runs.span();
        const auto write = [&](const Place& place, const Expr& cells) {
            each_pixel(phase, runs, place, true, [&](const Expr& k, const Expr&) {
                const Expr passed = k * (runs.span() / runs.length);
                const Expr owned =
                    binary(Op::logical_or, binary(Op::greater_equal, passed, overlap),
                           binary(Op::greater_equal,
                                  part(place.start, runs.along_x ? 0 : 1) + passed, place.first));
                out_.when(overlap == 0 ? number(boolean(), 1) : owned, [&] {
                    out_.assign(index(parts_.tiles, cell_in(phase, {}, runs, place, k)),
                                index(cells, k));
                });
            });
        };
        each_run(phase, runs, waits, [&](const Place& place) {
            const Expr cells = waits ? index(held, place.pass) : out_.declare("cells", cells_type);
            const Exprs made = compute_run(tile, steps, runs, place);
            each_pixel(phase, runs, place, true, [&](const Expr& k, const Expr& at) {
                if (made.size() > 1) store_level(phase, index(made[1], k), at);
                out_.assign(index(cells, k), cell_for(phase, steps, index(made[0], k), at));
            });
            if (!waits) write(place, cells);
        });
        if (!waits) return;
        barrier();
        each_run(phase, runs, true,
                 [&](const Place& place) { write(place, index(held, place.pass)); });
    }

    void store(const Exprs& pixels, const Expr& k, const Expr& at) {
        for (std::size_t i = 0; i < pixels.size(); ++i) {
            if (!pixels[i]) continue;
            store_pixel(context_, out_, phases_[group_.root].outputs[i].resource, at,
                        k ? index(pixels[i], k) : pixels[i]);
        }
    }

    /// The root's steps with sums for its sanitising steps, where that is safe; else as they are.
    Steps unsanitised_steps(const Steps& steps, const RangeSums& sums) {
        if (!can_defer_sanitising(context_, group_.root)) return steps;
        const std::vector<std::string> names = parts_.stage_names;
        parts_.sums = sums;
        Steps hasty = steps_of(context_, parts_, group_.root);
        parts_.sums.reset();
        parts_.stage_names = names;
        return hasty;
    }

    /// A run that lies inside the image needs no test for each pixel, so the compiler can
    /// interleave its pixels and share their taps. One that crosses the edge is cut short if it is
    /// a loop, and else goes pixel by pixel, as does one whose sums find something to sanitise.
    void finish_pixels() {
        const int root = group_.root;
        const Phase& phase = phases_[root];
        fill_tiles_of(root);
        const Steps steps = steps_of(context_, parts_, root);
        const Runs runs = runs_of(context_.fusion, root);
        each_run(phase, runs, false, [&](const Place& place) {
            const auto store_all = [&](const Exprs& arrays) {
                each_pixel(phase, runs, place, true,
                           [&](const Expr& k, const Expr& at) { store(arrays, k, at); });
            };
            const auto one_by_one = [&] {
                each_pixel(phase, runs, place, false, [&](const Expr& k, const Expr& at) {
                    out_.when(inside(at), [&] {
                        store(one_pixel(steps, out_, here(root, runs, place, k, at)), {}, at);
                    });
                });
            };
            if (lanes_ > 1) return finish_in_lanes(steps, runs, place);
            if (runs.looped) return store_all(compute_run(root, steps, runs, place));
            const bool defers =
                resamples_raw_halves(context_, root) && can_defer_sanitising(context_, root);
            if (runs.length == 1 && !defers) return one_by_one();
            out_.when(
                inside(origin_ + place.start + pair({0, (runs.length - 1) * runs.step().height})),
                [&] {
                    const RangeSums sums{per_item("squares", floats()),
                                         per_item("products", floats())};
                    for (const Expr& sum : {sums.squares, sums.products})
                        out_.assign(sum, zero(floats()));
                    const Exprs arrays =
                        compute_run(root, unsanitised_steps(steps, sums), runs, place);
                    out_.when(negation(needs_sanitising(sums)), [&] {
                        store_all(arrays);
                        out_.jump(Stmt::Kind::next);
                    });
                });
            one_by_one();
        });
    }

    const KernelContext& context_;
    const Group& group_;
    const std::vector<Phase>& phases_;
    int lanes_;
    KernelParts parts_;
    Builder out_;
    Expr item_;
    Expr size_;
    Expr origin_;
};

}  // namespace

void add_pixel_kernel(const KernelContext& context) {
    const int lanes = context.request.target.lanes;
    const bool has_rows = context.group.rows && context.group.block.width % lanes == 0;
    try {
        EntryBuilder(context, has_rows ? lanes : 1).build();
    } catch (const passes::NotWidened& refusal) {
        EntryBuilder(context, 1).build(refusal.reason);
    }
    for (Argument& argument : context.assembly.plan.kernels.back().arguments) {
        if (!argument.written) argument.taps = taps_in(context, argument.resource);
    }
}

}  // namespace baton::plan
