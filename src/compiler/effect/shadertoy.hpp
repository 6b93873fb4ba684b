// A shader of Shadertoy's, as its two readers describe it.
#pragma once

#include "compiler/effect/effect.hpp"

namespace baton::effect {

struct Toy {
    struct Channel {
        enum class Kind { none, layer, buffer, keyboard };
        Kind kind = Kind::none;
        Binding layer{};  ///< With `top_row_first` it is read upside down.
        int buffer = 0;   ///< Among `passes`.
        Sampling sampling{};
        bool decodes = false;  ///< The shader gets linear light.
    };
    struct Page {
        std::string name{};
        std::shared_ptr<const Source> code{};
        std::array<Channel, 4> channels{};
    };

    std::string description{};
    std::shared_ptr<const Source> common{};
    std::vector<Page> passes{};  ///< The buffers in order, and then the image.
};

Effect effect_of(std::string name, const std::shared_ptr<const Source>& source, const Toy& toy);

}  // namespace baton::effect
