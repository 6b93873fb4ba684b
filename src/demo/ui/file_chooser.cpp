#include "demo/ui/file_chooser.hpp"

#include "core/shared_library.hpp"

// The few of GTK's functions that this needs, so that building takes none of its headers.
extern "C" {
void gtk_disable_setlocale();
int gtk_init_check(int*, char***);
int gtk_events_pending();
int gtk_main_iteration_do(int blocking);
void* gtk_file_chooser_native_new(const char* title, void* parent, int action, const char* accept,
                                  const char* cancel);
void gtk_file_chooser_set_do_overwrite_confirmation(void*, int);
int gtk_file_chooser_set_current_folder(void*, const char*);
char* gtk_file_chooser_get_filename(void*);
void gtk_native_dialog_show(void*);
void gtk_native_dialog_destroy(void*);
unsigned long g_signal_connect_data(void*, const char*, void (*)(void*, int, void*), void*, void*,
                                    int);
void g_object_unref(void*);
void g_free(void*);
}

namespace baton::ui {

struct FileChooser::Gtk {
    SharedLibrary library{{"libgtk-3.so.0"}};
    BATON_IMPORT(gtk_disable_setlocale);
    BATON_IMPORT(gtk_init_check);
    BATON_IMPORT(gtk_events_pending);
    BATON_IMPORT(gtk_main_iteration_do);
    BATON_IMPORT(gtk_file_chooser_native_new);
    BATON_IMPORT(gtk_file_chooser_set_do_overwrite_confirmation);
    BATON_IMPORT(gtk_file_chooser_set_current_folder);
    BATON_IMPORT(gtk_file_chooser_get_filename);
    BATON_IMPORT(gtk_native_dialog_show);
    BATON_IMPORT(gtk_native_dialog_destroy);
    BATON_IMPORT(g_signal_connect_data);
    BATON_IMPORT(g_object_unref);
    BATON_IMPORT(g_free);
};

FileChooser::FileChooser() = default;
FileChooser::~FileChooser() = default;

void FileChooser::ask(Purpose purpose, const std::string& title,
                      std::function<void(const Path&)> then) {
    if (is_open()) return;
    if (!gtk_) {
        auto loaded = std::make_unique<Gtk>();
        // Numbers in kernels and presets must keep their points, and the GL context must stay ours.
        loaded->gtk_disable_setlocale();
        setenv("GDK_GL", "disable", 1);
        if (loaded->gtk_init_check(nullptr, nullptr) == 0)
            unavailable("GTK cannot open the display; drop a file on the window instead");
        gtk_ = std::move(loaded);
    }
    // The purposes are in the order of GtkFileChooserAction.
    dialog_ = gtk_->gtk_file_chooser_native_new(title.c_str(), nullptr, static_cast<int>(purpose),
                                                nullptr, nullptr);
    response_ = 0;
    then_ = std::move(then);
    gtk_->gtk_file_chooser_set_do_overwrite_confirmation(dialog_, 1);
    gtk_->gtk_file_chooser_set_current_folder(dialog_, std::filesystem::current_path().c_str());
    gtk_->g_signal_connect_data(
        dialog_, "response",
        [](void*, int response, void* to) { *static_cast<int*>(to) = response; }, &response_,
        nullptr, 0);
    gtk_->gtk_native_dialog_show(dialog_);
}

void FileChooser::poll() {
    constexpr int accepted = -3;
    if (!gtk_) return;
    while (gtk_->gtk_events_pending() != 0) gtk_->gtk_main_iteration_do(0);
    if (!is_open() || response_ == 0) return;
    char* name = response_ == accepted ? gtk_->gtk_file_chooser_get_filename(dialog_) : nullptr;
    const Path chosen = name != nullptr ? name : "";
    gtk_->g_free(name);
    gtk_->gtk_native_dialog_destroy(dialog_);
    gtk_->g_object_unref(std::exchange(dialog_, nullptr));
    if (!chosen.empty()) then_(chosen);
}

}  // namespace baton::ui
