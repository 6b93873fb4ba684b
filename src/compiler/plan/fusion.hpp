// Decides where each value is computed: in registers, in a shared-memory tile, or in memory.
#pragma once

#include "compiler/plan/graph.hpp"

namespace baton::plan {

/// A value that leaves a phase, for memory, a tile or its parent.
struct Output {
    ValueId value{};
    Space space = Space::linear;
    int resource = -1;  ///< If it goes to memory.
    bool is_result = false;
};

/// Per-pixel code. A kernel is a tree of phases: each read that is not of the stage's own pixel is
/// served by a child phase.
struct Phase {
    enum class Kind {
        root,     ///< Runs for the work-group's pixels, and stores to memory.
        tile,     ///< Runs first, for those pixels and a margin, and stores to shared memory.
        sampled,  ///< Runs wherever its parent asks.
    };
    struct Child {
        StageId stage{};
        int binding = 0;
        int phase = 0;
    };

    Kind kind = Kind::root;
    int group = 0;
    std::vector<Output> outputs{};  ///< A finer tile has a second if it stores its level too.
    std::vector<ValueId> loads{};   ///< What it reads from memory, at its own pixel.
    std::vector<StageId> stages{};  ///< In order.
    std::vector<Child> children{};

    Size apron{};   ///< Beyond the parent's pixels.
    Size margin{};  ///< Beyond the work-group's.
    int level = 0;  ///< Of a tile: 1 if it is twice as fine as the root, -1 if half, and so on.
    std::array<effect::Border, 2> border{};
    bool shrinks = false;  ///< The parent has fewer pixels, so each pixel is asked for few times.
    bool fits_halves = false;  ///< A tile of halves would lose nothing but precision.

    Size region{};   ///< The pixels that one work-group computes.
    int pitch = 0;   ///< A tile's row, in pixels.
    int offset = 0;  ///< A tile's start in the kernel's shared memory, in pixels.
    int weave = 0;   ///< As in `Runs`.

    [[nodiscard]] ValueId value() const { return outputs[0].value; }
};

/// One kernel.
struct Group {
    int root = 0;
    Round round{};
    Size block{};
    int items = 1;
    int resident = 3;  ///< As in `lang::Entry`.
    int tile_pixels = 0;
    std::size_t shared_bytes = 0;
    bool half_tiles = false;
    bool rows = false;  ///< One work-item loops along the rows, as suits a CPU.
    int longest_run = 16;
};

struct Fusion {
    std::vector<Phase> phases;
    std::vector<Group> groups;           ///< In the order of launch.
    std::map<ValueId, int> resource_of;  ///< For each value in memory.
    std::map<ValueId, Space> stored_in;  ///< For those that are converted before they are stored.
    bool in_place = false;

    /// The tiles that the phase reads.
    [[nodiscard]] std::vector<int> tiles_of(int phase) const;
};

/// Adds to `resources` what the kernels load and store.
Fusion fuse(const Graph& graph, const PixelRequest& request, std::vector<Resource>& resources);

}  // namespace baton::plan
