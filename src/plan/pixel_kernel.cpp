// The entry point of a pixel kernel: its loops, tiles and barriers.
#include "plan/pixel_kernel.hpp"

#include "core/text.hpp"
#include "plan/layout.hpp"
#include "plan/pixel_stages.hpp"

namespace baton::plan {
namespace {

constexpr std::string_view barrier = "barrier(CLK_LOCAL_MEM_FENCE);";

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
            body_.add("__local uint bins[{}];\n{} bins[bin] = 0;\n{}", result.bins, each_bin,
                      barrier);
        }
        write_phase(group.root);
        if (result.bins > 0) {
            body_.add(
                "\n{}\n{} {{\nif (bins[bin] != 0) atomic_add({} + bin, bins[bin]);\n}}", barrier,
                each_bin,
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
        if (unrolled) body_.add_text("#pragma unroll");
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
    }

    /// Opens the loop over a run's pixels.
    void open_pixels(const Phase& phase, const Runs& runs) {
        body_.add("#pragma unroll\nfor (int k = 0; k < {}; ++k) {{", runs.length);
        body_.add("const int2 cell = start + (int2)({});", runs.along_x ? "k, 0" : "0, k");
        body_.add("const int2 at = origin + cell{};",
                  phase.margin == Size{}
                      ? ""
                      : fmt::format(" - (int2)({}, {})", phase.margin.width, phase.margin.height));
    }

    /// The condition under which this run owns the pixel; empty if it always does.
    static std::string owns(const Phase& phase, const Runs& runs) {
        const int along = runs.along_x ? phase.region.width : phase.region.height;
        return along % runs.length == 0 ? ""
                                        : fmt::format("cell.{} >= first", runs.along_x ? 'x' : 'y');
    }

    void write_stores(const Phase& phase, const Runs& runs, std::string_view results) {
        open_pixels(phase, runs);
        const std::string owned = owns(phase, runs);
        std::string colour = fmt::format("{}[k]", results);
        if (phase.kind == Phase::Kind::root) {
            body_.add("if ({}bt_inside(at, size)) {};\n}}", owned.empty() ? "" : owned + " && ",
                      stages_.store(context_.group.resource, "at", colour));
            return;
        }
        for (const int axis : {0, 1}) {
            const int apron = axis == 0 ? phase.apron.width : phase.apron.height;
            if (phase.border[axis] != effect::Border::constant || apron == 0) continue;
            body_.add("if ((uint)at.{0} >= (uint)size.{0}) {1} = (float4)(0.0f);", "xy"[axis],
                      colour);
        }
        // Loads are finite already; what a stage computed must be made so before it spreads.
        if (context_.group.half_tiles) {
            colour = fmt::format("bt_to_halves({})", colour);
        } else if (!phase.stages.empty()) {
            colour = fmt::format("bt_finite({})", colour);
        }
        body_.add("{}tiles[{} + cell.y * {} + cell.x] = {};\n}}",
                  owned.empty() ? "" : "if (" + owned + ") ", phase.offset, phase.pitch, colour);
    }

    std::string call(int index, bool counts) {
        const Phase& phase = context_.fusion.phases[index];
        std::string arguments =
            signature_.arguments() + ", " + StageWriter::place(phase, "at", "size");
        for (const int child : context_.fusion.tiles_of(index)) {
            const Phase& tile = context_.fusion.phases[child];
            arguments += fmt::format(
                ",\ntiles + {} + cell.y * {} + cell.x",
                tile.offset + tile.apron.height * tile.pitch + tile.apron.width, tile.pitch);
        }
        for (const int value : phase.loads) arguments += fmt::format(", v{}[k]", value);
        return fmt::format("{}({}{})", stages_.phase_name(index), arguments,
                           counts ? ", bins" : "");
    }

    void write_phase(int index) {
        const Phase& phase = context_.fusion.phases[index];
        const std::vector<int> tiles = context_.fusion.tiles_of(index);
        for (const int tile : tiles) write_phase(tile);
        if (!tiles.empty()) body_.add_text(barrier);

        const Runs runs = runs_of(context_.fusion, index);
        const Value& value = context_.graph.values[phase.value];
        const bool is_tile = phase.kind == Phase::Kind::tile;
        // A tile takes the place of those it reads, so its results wait in registers for a barrier.
        const bool held = is_tile && !tiles.empty();
        body_.add("\n// {} {}x{} pixels of {}, in runs of {}.", is_tile ? "Stage" : "Finish",
                  phase.region.width, phase.region.height, identifier(value.label), runs.length);
        if (held) body_.add("float4 held{}[{}][{}];", index, runs.passes, runs.length);
        const std::string results = held ? fmt::format("held{}[pass]", index) : "results";

        open_runs(phase, runs, held);
        for (const int load : phase.loads) {
            body_.add("float4 v{}[{}];", load, runs.length);
            open_pixels(phase, runs);
            body_.add("const int2 from = {};\nv{}[k] = {};\n}}",
                      StageWriter::place(phase, "at", "size"), load, stages_.load(load, "from"));
        }
        if (!held && value.bins == 0) body_.add("float4 results[{}];", runs.length);
        open_pixels(phase, runs);
        if (value.bins > 0) {
            const std::string owned = owns(phase, runs);
            body_.add("if ({}bt_inside(at, size)) {};\n}}\n}}", owned.empty() ? "" : owned + " && ",
                      call(index, true));
            return;
        }
        body_.add("{}[k] = {};\n}}", results, call(index, false));
        if (held) {
            body_.add("}}\n{}", barrier);
            open_runs(phase, runs, true);
        }
        write_stores(phase, runs, results);
        body_.add_text("}");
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

    const int shared_bytes = group.tile_pixels * (group.half_tiles ? 8 : 16) + 4 * result.bins;
    Kernel kernel{.stages = stages.stage_names,
                  .grid = result.extent,
                  .block = group.block,
                  .items = group.items,
                  .shared_bytes = static_cast<std::size_t>(shared_bytes),
                  .cleared = result.bins > 0 ? group.resource : -1};
    signature.finish(kernel, stages.functions, body, out);
    return kernel;
}

}  // namespace baton::plan
