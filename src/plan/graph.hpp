// What a chain computes, as an expression over images. It says nothing of kernels.
#pragma once

#include "core/format.hpp"
#include "plan/writer.hpp"

namespace baton::plan {

/// How colour is coded. `data` is never converted.
enum class Space { linear, display, data };

/// A stage's read of another value.
struct Input {
    enum class Access {
        point,   ///< The stage's own pixel.
        window,  ///< Within `apron` of it.
        free,    ///< Anywhere, or at another size.
    };

    int binding = 0;
    int value = 0;
    Access access = Access::point;
    Size apron{};
    Space space = Space::linear;  ///< What the stage wants to see.
};

/// An image that is assigned once. It reads only values that come before it.
struct Value {
    enum class Kind {
        given,     ///< In `resource` before any kernel runs.
        constant,  ///< The value of `binding`, or black if that is -1.
        stage,     ///< What `block` writes to `binding`.
    };

    Kind kind = Kind::stage;
    std::string label{};
    Extent extent{};
    Space space = Space::linear;
    std::optional<Resource> resource{};  ///< A stage that has one is always stored, and there.
    int step = -1;
    int binding = -1;
    int block = -1;
    int iteration = 0;
    std::vector<Input> inputs{};
    std::map<int, Extent> sizes{};  ///< Of each layer that the stage mentions.
    int bins = 0;  ///< If not 0, the stage counts into this many bins and makes no pixels.
    bool live = false;
};

struct Graph {
    std::vector<Unit> units;
    std::vector<Value> values;
    int result = 0;

    [[nodiscard]] const effect::Block& block_of(const Value& stage) const {
        return units[stage.step].code.blocks[stage.block];
    }
};

/// Throws if a step needs a layer that is not there.
Graph build_graph(const PixelRequest& request);

inline Space space_of(Format format) {
    return is_encoded(format) ? Space::display : Space::linear;
}

}  // namespace baton::plan
