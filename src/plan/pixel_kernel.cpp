// The entry point of a pixel kernel: its loops, tiles and barriers.
#include "plan/pixel_kernel.hpp"

#include "plan/layout.hpp"
#include "plan/pixel_stages.hpp"

namespace baton::plan {
namespace {

constexpr std::string_view barrier = "barrier(CLK_LOCAL_MEM_FENCE);";

/// The arrays that hold a run's values. Each is reused after its value's last read, because a CPU
/// keeps them on a thread's stack, and a chain may have a thousand stages.
class RunArrays {
public:
    RunArrays(const StageWriter::Program& program, int length, Writer& out)
        : length_(length), out_(out) {
        ++reads_left_[program.result];
        for (const auto& step : program.steps) {
            for (const std::string& input : step.inputs) ++reads_left_[input];
        }
    }

    /// Declares an array if none is free.
    std::string define(const std::string& value) {
        if (free_.empty()) {
            free_.push_back(fmt::format("run{}", declared_++));
            out_.add("float4 {}[{}];", free_.back(), length_);
        }
        arrays_[value] = free_.back();
        free_.pop_back();
        return arrays_[value];
    }

    /// The arrays of the step's inputs. Its own value may then overwrite one, pixel by pixel.
    std::vector<std::string> read(const StageWriter::Program::Step& step) {
        std::vector<std::string> names;
        for (const std::string& input : step.inputs) {
            names.push_back(of(input));
            if (--reads_left_[input] == 0) free_.push_back(of(input));
        }
        return names;
    }

    [[nodiscard]] const std::string& of(const std::string& value) const {
        return arrays_.at(value);
    }

private:
    int length_;
    Writer& out_;
    int declared_ = 0;
    std::map<std::string, int> reads_left_;
    std::map<std::string, std::string> arrays_;
    std::vector<std::string> free_;
};

class EntryWriter {
public:
    EntryWriter(const KernelContext& context, Signature& signature, StageWriter& stages)
        : context_(context), signature_(signature), stages_(stages) {}

    Writer write() {
        const Group& group = context_.group;
        const Value& result = context_.graph.values[context_.fusion.phases[group.root].value];
        body_.add("const int item = (int)get_local_id(0);\nconst int2 size = {};",
                  stages_.size(result.extent));
        body_.add(
            "const int2 origin = (int2)((int)get_group_id(0) * {}, (int)get_group_id(1) * {});",
            group.block.width, group.block.height);
        if (group.tile_pixels > 0)
            body_.add("__local {} tiles[{}];", stages_.tile_type(), group.tile_pixels);
        const std::string each_bin =
            fmt::format("for (int bin = item; bin < {}; bin += {})", result.bins, group.items);
        if (result.bins > 0) {
            body_.add("__local uint bt_bins[{}];\n{} bt_bins[bin] = 0;\n{}", result.bins, each_bin,
                      barrier);
        }
        write_root();
        if (result.bins > 0) {
            body_.add(
                "\n{}\n{} {{\nif (bt_bins[bin] != 0) atomic_add({} + bin, bt_bins[bin]);\n}}",
                barrier, each_bin,
                signature_.memory({.resource = group.resource, .written = true}, "bins", "uint"));
        }
        return std::move(body_);
    }

private:
    /// Opens the loop over a work-item's runs. `first` is where the run would start; `start` is
    /// moved back if the run would pass the region's edge.
    void open_runs(const Phase& phase, const Runs& runs, bool unrolled) {
        const int along = runs.along_x ? phase.region.width : phase.region.height;
        const int across = runs.along_x ? phase.region.height : phase.region.width;
        if (unrolled && !runs.looped) body_.add_text("#pragma unroll");
        body_.add("for (int pass = 0; pass < {}; ++pass) {{", runs.passes);
        body_.add("const int run = item + pass * {};", context_.group.items);
        if (runs.count % context_.group.items != 0)
            body_.add("if (run >= {}) continue;", runs.count);
        body_.add("const int first = (int)((uint)run / {}u) * {};", across, runs.length);
        const std::string start =
            along % runs.length == 0 ? "first" : fmt::format("min(first, {})", along - runs.length);
        const std::string line = fmt::format("(int)((uint)run % {}u)", across);
        body_.add("const int2 start = (int2)({}, {});", runs.along_x ? start : line,
                  runs.along_x ? line : start);
        if (runs.looped && phase.kind == Phase::Kind::root) {
            body_.add_text("if (!bt_inside(origin + start, size)) continue;");
            body_.add("const int count = min({}, size.x - origin.x - start.x);", runs.length);
        } else if (runs.looped) {
            body_.add("const int count = {};", runs.length);
        }
    }

    static std::string count_of(const Runs& runs) {
        return runs.looped ? "count" : std::to_string(runs.length);
    }

    /// Opens the loop over a run's pixels.
    void open_pixels(const Phase& phase, const Runs& runs, bool unrolled = true) {
        body_.add("#pragma unroll{}\nfor (int k = 0; k < {}; ++k) {{",
                  unrolled && !runs.looped ? "" : " 1", count_of(runs));
        body_.add("const int2 cell = start + (int2)({});", runs.along_x ? "k, 0" : "0, k");
        body_.add("const int2 at = origin + cell{};",
                  phase.margin == Size{}
                      ? ""
                      : fmt::format(" - (int2)({}, {})", phase.margin.width, phase.margin.height));
    }

    /// A tile's margin may lie outside the image; the root's pixels are known to be inside.
    static std::string position(const Phase& phase) {
        return phase.kind == Phase::Kind::root ? "at" : StageWriter::place(phase, "at", "size");
    }

    /// The address of `cell` in a tile.
    [[nodiscard]] std::string cell_in(int index) const {
        const Phase& tile = context_.fusion.phases[index];
        return fmt::format("tiles + {} + cell.y * {} + cell.x",
                           tile.offset + tile.apron.height * tile.pitch + tile.apron.width,
                           tile.pitch);
    }

    /// Takes the whole run through each stage in turn, and leaves its pixels in `results`. So all
    /// loads are in flight together, and what a stage derives from parameters is computed once.
    void write_run(int index, const Runs& runs) {
        const Phase& phase = context_.fusion.phases[index];
        const StageWriter::Program& program = stages_.program(index);
        RunArrays arrays(program, runs.length, body_);
        for (const int load : phase.loads) {
            const std::string run = arrays.define(fmt::format("v{}", load));
            open_pixels(phase, runs);
            body_.add("const int2 from = {};\n{}[k] = {};\n}}", position(phase), run,
                      stages_.raw_load(load, "from"));
            if (stages_.may_not_be_finite(load))
                body_.add("bt_make_finite({}, {});", run, count_of(runs));
        }
        for (const auto& step : program.steps) {
            const std::vector<std::string> inputs = arrays.read(step);
            const std::string run = arrays.define(step.value);
            if (!step.conversion.empty()) {
                body_.add("bt_{}_run({}, {}, {});", step.conversion, run, inputs[0],
                          count_of(runs));
                continue;
            }
            open_pixels(phase, runs);
            body_.add("const int2 bt_ixy = {};", position(phase));
            for (const int tile : context_.fusion.tiles_of(index)) {
                body_.add("__local const {}* bt_tile{} = {};", stages_.tile_type(), tile,
                          cell_in(tile));
            }
            for (std::size_t i = 0; i < inputs.size(); ++i)
                body_.add("const float4 {} = {}[k];", step.inputs[i], inputs[i]);
            body_.add("{}{}[k] = {};\n}}", step.statements, run, step.value);
        }
        body_.add("float4* const results = {};", arrays.of(program.result));
    }

    /// The expression for one pixel of the root.
    std::string root_pixel() {
        const int index = context_.group.root;
        const Phase& phase = context_.fusion.phases[index];
        std::string arguments = signature_.arguments() + ", at";
        for (const int tile : context_.fusion.tiles_of(index)) arguments += ", " + cell_in(tile);
        for (const int value : phase.loads) arguments += ", " + stages_.load(value, "at");
        return fmt::format("{}({}{})", stages_.phase_name(index), arguments,
                           context_.graph.values[phase.value].bins > 0 ? ", bt_bins" : "");
    }

    /// Writes the tiles that the phase reads, and begins the phase.
    Runs open_phase(int index) {
        const Phase& phase = context_.fusion.phases[index];
        const std::vector<int> tiles = context_.fusion.tiles_of(index);
        for (const int tile : tiles) write_tile(tile);
        if (!tiles.empty()) body_.add_text(barrier);
        const Runs runs = runs_of(context_.fusion, index);
        body_.add("\n// {} {}x{} pixels of {}, in runs of {}.",
                  phase.kind == Phase::Kind::tile ? "Stage" : "Finish", phase.region.width,
                  phase.region.height, identifier(context_.graph.values[phase.value].label),
                  runs.length);
        return runs;
    }

    /// Turns `results` into what the tile holds.
    void write_cells(const Phase& phase, const Runs& runs, std::string_view cells) {
        // Loads are finite already; what a stage computed must be made so before it spreads.
        const bool halves = context_.group.half_tiles;
        if (!halves && !phase.stages.empty())
            body_.add("bt_make_finite(results, {});", runs.length);
        open_pixels(phase, runs);
        for (const int axis : {0, 1}) {
            const int apron = axis == 0 ? phase.apron.width : phase.apron.height;
            if (phase.border[axis] != effect::Border::constant || apron == 0) continue;
            body_.add("if ((uint)at.{0} >= (uint)size.{0}) results[k] = (float4)(0.0f);",
                      "xy"[axis]);
        }
        body_.add("{}[k] = {}(results[k]);\n}}", cells,
                  !halves                   ? ""
                  : stages_.is_bytes(phase) ? "bt_round_to_halves"
                                            : "bt_to_halves");
    }

    void write_tile(int index) {
        const Phase& phase = context_.fusion.phases[index];
        const Runs runs = open_phase(index);
        // A tile takes the place of those it reads, so its cells wait in registers for a barrier.
        const bool held = !context_.fusion.tiles_of(index).empty();
        const std::string cells = held ? fmt::format("held{}[pass]", index) : "cells";
        if (held) {
            body_.add("{} held{}[{}][{}];", stages_.tile_type(), index, runs.passes, runs.length);
        }
        open_runs(phase, runs, held);
        write_run(index, runs);
        if (!held) body_.add("{} cells[{}];", stages_.tile_type(), runs.length);
        write_cells(phase, runs, cells);
        if (held) {
            body_.add("}}\n{}", barrier);
            open_runs(phase, runs, true);
        }
        open_pixels(phase, runs);
        // The last run starts early, on cells that belong to the one before it.
        const int along = runs.along_x ? phase.region.width : phase.region.height;
        const int overlap = (runs.length - along % runs.length) % runs.length;
        body_.add("{}tiles[{} + cell.y * {} + cell.x] = {}[k];\n}}\n}}",
                  overlap == 0 ? ""
                               : fmt::format("if (k >= {} || first + {} <= {}) ", overlap,
                                             runs.length, along),
                  phase.offset, phase.pitch, cells);
    }

    void write_root_run(const Runs& runs) {
        const Phase& phase = context_.fusion.phases[context_.group.root];
        write_run(context_.group.root, runs);
        if (context_.graph.values[phase.value].bins > 0) return;
        if (stages_.stores_floats()) body_.add("bt_make_finite(results, {});", count_of(runs));
        open_pixels(phase, runs);
        body_.add("{};\n}}", stages_.store("at", "results[k]"));
    }

    /// A run that lies inside the image needs no test for each pixel, so the compiler can
    /// interleave its pixels and share their taps. One that crosses the edge is cut short if it is
    /// a loop, and else goes pixel by pixel.
    void write_root() {
        const Phase& phase = context_.fusion.phases[context_.group.root];
        const Runs runs = open_phase(context_.group.root);
        open_runs(phase, runs, false);
        if (runs.looped) {
            write_root_run(runs);
            body_.add_text("}");
            return;
        }
        if (runs.length > 1) {
            body_.add("if (bt_inside(origin + start + (int2)(0, {}), size)) {{", runs.length - 1);
            write_root_run(runs);
            body_.add_text("continue;\n}");
        }
        open_pixels(phase, runs, false);
        std::string pixel = root_pixel();
        if (context_.graph.values[phase.value].bins == 0)
            pixel =
                stages_.store("at", stages_.stores_floats() ? "bt_finite(" + pixel + ")" : pixel);
        body_.add("if (bt_inside(at, size)) {};\n}}\n}}", pixel);
    }

    const KernelContext& context_;
    Signature& signature_;
    StageWriter& stages_;
    Writer body_;
};

}  // namespace

Kernel write_pixel_kernel(const KernelContext& context, Plan& plan, Writer& out) {
    const Group& group = context.group;
    const Value& result = context.graph.values[context.fusion.phases[group.root].value];
    const std::string name = fmt::format("k{}", plan.kernels.size());
    Signature signature(name, plan);
    StageWriter stages(context, signature, name);
    if (result.bins > 0) {
        stages.functions.add(R"(
BT_INLINE void bt_{}_count(__local uint* bins, int bin, uint weight) {{
if ((uint)bin < {}u) atomic_add(bins + bin, weight);
}})",
                             name, result.bins);
    }
    stages.write_phase(group.root);
    const Writer body = EntryWriter(context, signature, stages).write();

    Kernel kernel{.stages = stages.stage_names,
                  .grid = result.extent,
                  .block = group.block,
                  .items = group.items,
                  .shared_bytes = group.shared_bytes,
                  .resident = group.resident,
                  .cleared = result.bins > 0 ? group.resource : -1};
    signature.finish(kernel, stages.functions, body, out);
    return kernel;
}

}  // namespace baton::plan
