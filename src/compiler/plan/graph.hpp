// What a chain computes, as an expression over images. It says nothing of kernels.
#pragma once

#include "compiler/plan/assembly.hpp"
#include "compiler/plan/layer_formats.hpp"

namespace baton::plan {

enum class ValueId : int {};
enum class StageId : int {};

/// A vector that only its own kind of id can index.
template <class Id, class Item>
class Table {
public:
    Id add(Item item) {
        items_.push_back(std::move(item));
        return static_cast<Id>(items_.size() - 1);
    }
    Item& operator[](Id id) { return items_.at(static_cast<std::size_t>(id)); }
    const Item& operator[](Id id) const { return items_.at(static_cast<std::size_t>(id)); }
    [[nodiscard]] int size() const { return static_cast<int>(items_.size()); }

private:
    std::vector<Item> items_;
};

/// An image that is assigned once.
struct Value {
    enum class Kind {
        given,     ///< In `resource` before any kernel runs.
        constant,  ///< The value of `binding`, or black if that is -1.
        computed,  ///< What `stage` writes to `binding`.
    };

    Kind kind = Kind::computed;
    std::string label{};
    Extent extent{};
    Space space = Space::linear;
    /// What it is stored as. It is limited to what that holds even if it never is stored.
    Format format = Format::rgba32f;
    passes::Range range{};  ///< The range of each channel before sanitising.
    std::optional<Resource>
        resource{};  ///< A computed value that has one is always stored, and there.
    int step = -1;
    int binding = -1;
    StageId stage{};
    int bins = 0;  ///< If not 0, it is this many counters and no pixels.
    Texture texture = Texture::none;
    bool top_row_first = false;  ///< Of a texture that a user's shader reads or writes.
    bool scattered = false;
    bool exact = false;    ///< Not even a tile in shared memory may round it to halves.
    bool foreign = false;  ///< Native code writes it, so it may hold NaN.
    bool cached = false;   ///< It stays in its memory from frame to frame; see `Kernel::caches`.
    bool live = false;
    Gates gates{};  ///< While any is shut, nothing needs it.

    /// True if its stage writes the value straight to memory, at any place.
    [[nodiscard]] bool is_written_anywhere() const { return bins > 0 || scattered; }
    [[nodiscard]] Limit limit() const {
        return kind == Kind::computed ? limit_of(format) : Limit::finite;
    }
    /// The range that a reader sees in that space.
    [[nodiscard]] passes::Range range_in(Space wanted) const;
};

/// A stage's read of a value.
struct Input {
    enum class Access {
        point,   ///< The stage's own pixel.
        window,  ///< Within `apron` of it.
        under,   ///< At twice the size, within `apron` of the four pixels under it.
        over,    ///< At half the size, within `apron` of the pixel over it.
        free,    ///< Anywhere, or at another size.
    };

    int binding = 0;
    ValueId value{};
    Space space = Space::linear;  ///< What the stage wants it in.
    Access access = Access::point;
    Size apron{};
    std::optional<LayerView> view{};  ///< Positions are in this, and not in the value's own pixels.
};

/// A step that iterates is planned as three rounds at most, of which the middle one is repeated.
struct Round {
    enum class Kind { last, first, middle };
    Kind kind = Kind::last;
    int step = -1;  ///< -1 for the last round, which is fused like any other stage.

    bool operator==(const Round&) const = default;
};

/// One run of a block over an image. It reads only values that come before it.
struct Stage {
    std::string label{};
    int step = -1;
    int block = -1;
    Round round{};
    Extent extent{};
    std::vector<Input> inputs{};
    std::vector<ValueId> outputs{};
    std::map<int, Extent> sizes{};  ///< The size of each layer that the stage mentions.
    lang::FunctionPtr code{};       ///< The stage's code, with its guards.
    Exprs uniforms{};               ///< For a pass of a user's shader, as the host evaluates them.
    Expr repeats{};  ///< For a block with `repeat(...)`, the count as the host evaluates it.
    /// What each repeat reads from the one before, and what it leaves for the next.
    std::vector<std::pair<ValueId, ValueId>> swaps{};
    bool keeps_loop = false;  ///< Its code has a loop that is not unrolled for a GPU.
    bool live = false;

    /// Null if it does not read that binding.
    [[nodiscard]] const Input* input(int binding) const;
};

struct Graph {
    std::vector<Unit> units;
    Table<ValueId, Value> values;
    Table<StageId, Stage> stages;
    ValueId result{};
    /// What a middle round reads from the round before, and what it leaves for the next.
    std::vector<std::pair<ValueId, ValueId>> carried;
    /// From a value to the one whose memory it takes over, in a later frame, iteration or repeat.
    std::map<ValueId, ValueId> follows;

    [[nodiscard]] const effect::Block& block_of(const Stage& stage) const {
        return units[stage.step].block(stage.block);
    }
    [[nodiscard]] bool has_loop(const Stage& stage) const;
    /// True if native code writes the result straight to the caller's memory.
    [[nodiscard]] bool is_result_stored() const {
        const std::optional<Resource>& memory = values[result].resource;
        return memory && memory->role == Resource::Role::result;
    }
    /// Stores the value in `resource`. Those that share its memory move with it.
    void relocate(ValueId id, const Resource& resource);
    /// Throws if the chain becomes too long.
    ValueId add(Value value);
    /// True for long code with loops, which is never worth computing twice or unrolling.
    [[nodiscard]] bool is_heavy(const Stage& stage) const {
        return block_of(stage).function->weight > 400 && has_loop(stage);
    }
};

/// Throws if a step needs a layer that is not there.
Graph build_graph(const PixelRequest& request, Assembly& assembly);

}  // namespace baton::plan
