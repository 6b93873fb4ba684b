// Decides where each value is computed: in registers, in a shared-memory tile, or in memory.
#pragma once

#include "plan/graph.hpp"

namespace baton::plan {

/// Per-pixel code that computes one value. A kernel is a tree of phases: each read that is not of
/// the stage's own pixel is served by a child phase.
struct Phase {
    enum class Kind {
        root,     ///< Runs for the work-group's pixels, and stores to memory.
        tile,     ///< Runs first, for those pixels and a margin, and stores to shared memory.
        sampled,  ///< Runs wherever its parent asks.
    };
    struct Child {
        int stage = 0;
        int binding = 0;
        int phase = 0;
    };

    Kind kind = Kind::root;
    int group = 0;
    int value = 0;
    Space space = Space::linear;  ///< Of its result.
    std::vector<int> loads{};     ///< The values that it reads from memory, at its own pixel.
    std::vector<int> stages{};    ///< In order.
    std::vector<Child> children{};

    Size apron{};   ///< Beyond the parent's pixels.
    Size margin{};  ///< Beyond the work-group's.
    std::array<effect::Border, 2> border{};
    bool shrinks = false;  ///< The parent has fewer pixels, so each pixel is asked for few times.

    Size region{};   ///< The pixels that one work-group computes.
    int pitch = 0;   ///< A tile's row, in pixels.
    int offset = 0;  ///< A tile's start in the kernel's shared memory, in pixels.
};

/// One kernel.
struct Group {
    int root = 0;
    int resource = 0;  ///< Where it writes.
    Size block{};
    int items = 1;
    int resident = 3;  ///< As in `Kernel`.
    int tile_pixels = 0;
    std::size_t shared_bytes = 0;
    bool half_tiles = false;
    bool rows = false;  ///< One work-item loops along the rows, as suits a CPU.
};

struct Fusion {
    std::vector<Phase> phases;
    std::vector<Group> groups;  ///< In the order of launch.
    std::vector<Resource> resources;
    std::map<int, int> resource_of;  ///< For each value in memory.
    std::vector<Space> spaces;       ///< For each value, as it is computed or stored.
    bool in_place = false;

    /// The tiles that the phase reads.
    [[nodiscard]] std::vector<int> tiles_of(int phase) const;
};

Fusion fuse(const Graph& graph, const PixelRequest& request);

}  // namespace baton::plan
