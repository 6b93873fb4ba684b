// The module that links GTK, for the desktop's own file dialogs.
#include <gtk/gtk.h>
#include <array>

#include "core/module.hpp"
#include "demo/ui/file_chooser.hpp"

namespace baton::ui {
namespace {

class GtkChooser : public FileChooser::Dialog {
public:
    GtkChooser(GtkFileChooserAction action, const std::string& title)
        : dialog_(gtk_file_chooser_native_new(title.c_str(), nullptr, action, nullptr, nullptr)) {
        gtk_file_chooser_set_do_overwrite_confirmation(GTK_FILE_CHOOSER(dialog_), TRUE);
        gtk_file_chooser_set_current_folder(GTK_FILE_CHOOSER(dialog_),
                                            std::filesystem::current_path().c_str());
        g_signal_connect(dialog_, "response", G_CALLBACK(respond), this);
        gtk_native_dialog_show(GTK_NATIVE_DIALOG(dialog_));
    }
    ~GtkChooser() override {
        gtk_native_dialog_destroy(GTK_NATIVE_DIALOG(dialog_));
        g_object_unref(dialog_);
    }

private:
    static void respond(GtkFileChooser* dialog, int response, GtkChooser* self) {
        char* name =
            response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_filename(dialog) : nullptr;
        self->answer = name != nullptr ? name : "";
        g_free(name);
    }

    GtkFileChooserNative* dialog_;
};

std::unique_ptr<FileChooser::Dialog> open_dialog(FileChooser::Purpose purpose,
                                                 const std::string& title) {
    // Numbers in kernels and presets must keep their points, and the GL context must stay ours.
    static const bool started = (gtk_disable_setlocale(), setenv("GDK_GL", "disable", 1),
                                 gtk_init_check(nullptr, nullptr) != FALSE);
    constexpr std::array actions{GTK_FILE_CHOOSER_ACTION_OPEN, GTK_FILE_CHOOSER_ACTION_SAVE,
                                 GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER};
    return started
               ? std::make_unique<GtkChooser>(actions.at(static_cast<std::size_t>(purpose)), title)
               : nullptr;
}

void handle_events() {
    while (gtk_events_pending() != FALSE) gtk_main_iteration_do(FALSE);
}

}  // namespace

BATON_MODULE(FileChooser::Module){open_dialog, handle_events};

}  // namespace baton::ui
