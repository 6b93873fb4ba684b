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

    struct Dialog : Pinned {
        std::optional<Path> answer;  ///< Set when it has closed; empty if nothing was chosen.
    };
    struct Module {
        /// Null if GTK cannot open the display.
        std::unique_ptr<Dialog> (*open)(Purpose purpose, const std::string& title);
        void (*handle_events)();
    };

    /// Returns at once; does nothing if a dialog is open already. Throws `unavailable`.
    void ask(Purpose purpose, const std::string& title, std::function<void(const Path&)> then);
    /// Lets the dialog work, and calls `then` once a file is chosen.
    void poll();
    [[nodiscard]] bool is_open() const { return dialog_ != nullptr; }

private:
    const Module* gtk_ = nullptr;
    std::unique_ptr<Dialog> dialog_;
    std::function<void(const Path&)> then_;
};

}  // namespace baton::ui
