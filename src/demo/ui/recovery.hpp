// Keeps a window's unsaved edits in a preset, and offers those that an earlier window left.
#pragma once

#include <functional>

#include "baton/preset.hpp"
#include "core/files.hpp"
#include "core/handle.hpp"

namespace baton::ui {

class Recovery : Pinned {
public:
    /// The presets are in this folder under `state_folder()`. Each kind of window has its own.
    explicit Recovery(std::string_view name = "recovery");
    /// Leaves the recovery preset on disk.
    ~Recovery() override;

    /// Writes this window's preset, and gives its path. Throws if that fails.
    Path keep(const Preset& preset);
    /// Removes it, because the edits have been saved or undone.
    void drop() const;

    /// The newest preset of a window that has closed; empty if there is none.
    [[nodiscard]] const Path& offered() const { return offered_; }
    /// Removes that preset, and offers the one before it.
    void discard_offered();
    /// Draws the offer, if there is one, into the ImGui window in hand. `restore` opens the preset.
    void draw_offer(const std::function<void()>& restore);

private:
    [[nodiscard]] std::vector<Path> abandoned() const;

    Path folder_;
    Path own_;
    FileLock lock_;  ///< On a file beside the preset, since each write replaces that.
    Path offered_;
};

}  // namespace baton::ui
