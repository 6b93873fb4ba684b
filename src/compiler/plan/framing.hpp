// Which part of the frame the chain shows after crops and changes of size, and how the frame's
// other layers and its camera are made to line up with that.
#pragma once

#include "compiler/plan/plan.hpp"

namespace baton::plan {

class Assembly;

/// How a step sees a layer that covers the whole frame.
struct LayerView {
    Extent extent{};
    lang::Expr region{};               ///< As `Plan::region`, of the layer.
    bool holds_pixel_offsets = false;  ///< The layer's x and y are scaled to the view's pixels.
};

class Framing {
public:
    /// Of the frame as it came in.
    Framing() = default;
    /// Of a picture from outside the chain.
    explicit Framing(const Extent& picture) : extent_(picture), shows_frame_(false) {}

    /// The picture becomes one of that size, which shows the same part of the frame.
    void resize(const Extent& extent) { extent_ = extent; }
    /// The picture becomes the rectangle of that size whose first pixel is `origin`, an int2.
    void crop(Assembly& assembly, const lang::Expr& origin, const Extent& extent);

    /// Of the layer `name`, which has that size and the framing `own`. Nothing if the step reads it
    /// as it is.
    [[nodiscard]] std::optional<LayerView> view_of(Assembly& assembly, std::string_view name,
                                                   const Extent& layer, const Framing& own) const;
    /// The components of a part of the frame's camera, for the picture as it is now.
    [[nodiscard]] lang::Exprs camera(Assembly& assembly, const effect::CameraPart& part,
                                     lang::Exprs components) const;
    /// See `Plan::region`.
    [[nodiscard]] lang::Expr region() const;

private:
    Extent extent_;
    lang::Expr region_;  ///< Null until something is cropped.
    bool shows_frame_ = true;
};

}  // namespace baton::plan
