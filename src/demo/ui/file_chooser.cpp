#include "demo/ui/file_chooser.hpp"

#include <utility>

#include "core/error.hpp"
#include "core/module.hpp"

namespace baton::ui {

void FileChooser::ask(Purpose purpose, const std::string& title,
                      std::function<void(const Path&)> then) {
    if (is_open()) return;
    const auto* gtk = static_cast<const Module*>(load_module("dialog"));
    dialog_ = gtk->open(purpose, title);
    if (!dialog_) unavailable("GTK cannot open the display; drop a file on the window instead");
    gtk_ = gtk;
    then_ = std::move(then);
}

void FileChooser::poll() {
    if (gtk_ != nullptr) gtk_->handle_events();
    if (!dialog_ || !dialog_->answer) return;
    const Path chosen = *std::exchange(dialog_, {})->answer;
    if (!chosen.empty()) then_(chosen);
}

}  // namespace baton::ui
