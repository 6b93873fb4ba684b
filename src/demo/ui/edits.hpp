// Follows what is edited in the window: the history for undo, and what is not yet saved.
#pragma once

#include "baton/preset.hpp"

namespace baton::ui {

/// True if the two have the same chains and keyframes. To move the camera or the time is no edit.
bool same_look(const Preset& a, const Preset& b);

class Edits {
public:
    /// Starts from a look that needs no saving.
    explicit Edits(const Preset& look) : settled_(look), saved_(look) {}

    /// Makes the changes since the last call one step of undo.
    void settle(const Preset& look);
    /// Takes `look` one step back, or with `again` forward.
    void undo(Preset& look, bool again);
    [[nodiscard]] bool can_undo(bool again) const { return !(again ? redo_ : undo_).empty(); }

    /// The look is in a file, or is one that baton ships. With nothing, every look is unsaved.
    void mark_saved(std::optional<Preset> look) { saved_ = std::move(look); }
    [[nodiscard]] bool is_saved(const Preset& look) const {
        return saved_ && same_look(look, *saved_);
    }

private:
    Preset settled_;
    std::optional<Preset> saved_;
    std::vector<Preset> undo_;
    std::vector<Preset> redo_;
};

}  // namespace baton::ui
