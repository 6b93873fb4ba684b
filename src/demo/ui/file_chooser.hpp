// The desktop's own dialogs for opening and saving, through GTK 3, which is loaded for the first.
#pragma once

#include <functional>
#include <memory>

#include "core/files.hpp"
#include "core/handle.hpp"

namespace baton::ui {

class FileChooser : Pinned {
public:
    enum class Purpose { open, save, folder };

    FileChooser();
    ~FileChooser() override;

    /// Returns at once; does nothing if a dialog is open already. Throws `unavailable`.
    void ask(Purpose purpose, const std::string& title, std::function<void(const Path&)> then);
    /// Lets the dialog work, and calls `then` once a file is chosen.
    void poll();
    [[nodiscard]] bool is_open() const { return dialog_ != nullptr; }

private:
    struct Gtk;
    std::unique_ptr<Gtk> gtk_;
    void* dialog_ = nullptr;
    int response_ = 0;
    std::function<void(const Path&)> then_;
};

}  // namespace baton::ui
