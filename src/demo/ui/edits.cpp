#include "demo/ui/edits.hpp"

#include "baton/look.hpp"

#include <utility>

namespace baton::ui {

bool same_look(const Preset& a, const Preset& b) {
    return a.effects == b.effects && a.deformers == b.deformers && a.iterations == b.iterations &&
           a.camera_keys == b.camera_keys;
}

void Edits::settle(const Preset& look) {
    constexpr std::size_t most_steps = 200;
    if (same_look(look, settled_)) return;
    undo_.push_back(std::exchange(settled_, look));
    if (undo_.size() > most_steps) undo_.erase(undo_.begin());
    redo_.clear();
}

void Edits::undo(Preset& look, bool again) {
    if (!can_undo(again)) return;
    std::vector<Preset>& from = again ? redo_ : undo_;
    (again ? undo_ : redo_).push_back(look);
    // Only a scene in space has a camera, and a mesh to deform.
    look = merge(look, {from.back().effects, look.camera ? from.back().deformers : std::nullopt,
                        from.back().iterations});
    look.camera_keys = from.back().camera_keys;
    settled_ = look;
    from.pop_back();
}

}  // namespace baton::ui
