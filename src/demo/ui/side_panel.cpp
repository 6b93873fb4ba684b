#include "demo/ui/side_panel.hpp"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <glad/gl.h>

#include "core/timing.hpp"
#include "demo/ui/chain_editor.hpp"
#include "demo/ui/file_chooser.hpp"
#include "demo/ui/gui.hpp"
#include "demo/ui/recovery.hpp"
#include "demo/ui/saving.hpp"
#include "demo/ui/widgets.hpp"
#include "device/gl/window.hpp"
#include "tools/inject/look.hpp"

namespace baton::ui {
namespace {

LookReloader follow_preset(inject::Request request) {
    request.panel_file.clear();
    return inject::follow_look(request);
}

class SidePanel {
public:
    SidePanel(const inject::Request& request, std::string program)
        : request_(request), program_(std::move(program)), look_(follow_preset(request)) {}

    void draw() {
        attempt([&] {
            const int version = look_.version;
            look_.refresh();
            if (look_.version == version) return;
            // The program has read that file too.
            sent_ = saved_ = look_.look.effects.value_or(Chain{});
            message_.clear();
        });
        if (since_reading_.elapsed() > 1000) {
            since_reading_.lap();
            effects_.clear();
        }
        ImGui::SetNextWindowPos({0, 0});
        ImGui::SetNextWindowSize(ImGui::GetIO().DisplaySize);
        ImGui::Begin("baton", nullptr, fixed_window);
        large_text(program_, accent);
        wrapped(fmt::format(
                    "In its window, {} turns the effects off and on, and {} takes a screenshot.",
                    request_.toggle_key, request_.screenshot_key),
                quiet);
        recovery_.draw_offer([&] { attempt([&] { restore_edits(); }); });
        heading("Effects");
        Chain& chain = look_.look.effects ? *look_.look.effects : look_.look.effects.emplace();
        editor_.draw(chain, false,
                     {.describe = [&](const std::string& effect) { return describe(effect); },
                      .addable = [](bool) { return effect_names(); }});
        if (ImGui::Button("Save a preset...", {-1, 0})) attempt([&] { ask_to_save(); });
        for (const Step& step : chain) {
            const auto known = effects_.find(step.effect);
            if (known != effects_.end() && known->second.name.empty())
                code_text(known->second.description, bad, true);
        }
        if (!message_.empty()) wrapped(message_, failed_ ? bad : text_colour);
        ImGui::End();
        attempt([&] {
            chooser_.poll();
            if (std::exchange(sent_, chain) == chain) return;
            write_file(request_.panel_file, spell_preset({.effects = chain}, ""));
            if (chain == saved_) return recovery_.drop();
            recovery_.keep(merge({}, look_.look));
        });
    }

    [[nodiscard]] bool has_dialog() const { return chooser_.is_open(); }

private:
    void attempt(const std::function<void()>& work) {
        try {
            work();
        } catch (const Error& error) {
            message_ = error.what();
            failed_ = true;
        }
    }

    EffectInfo describe(const std::string& effect) {
        const auto [known, is_new] = effects_.try_emplace(effect);
        try {
            if (is_new) known->second = describe_effect(effect);
        } catch (const Error& error) {
            known->second.description = error.what();
        }
        if (known->second.name.empty()) throw Error(Error::Kind::input, known->second.description);
        return known->second;
    }

    void restore_edits() {
        look_.look.effects = load_preset(recovery_.offered(), NativeCode::allowed).effects;
        recovery_.keep(merge({}, look_.look));
        recovery_.discard_offered();
    }

    void ask_to_save() {
        chooser_.ask(FileChooser::Purpose::save, "Save a preset", [this](const Path& file) {
            message_ = "saved " + save_chosen_preset(merge({}, look_.look), {}, file);
            saved_ = look_.look.effects.value_or(Chain{});
            recovery_.drop();
            failed_ = false;
        });
    }

    const inject::Request& request_;
    std::string program_;
    LookReloader look_;
    Chain sent_;
    Chain saved_;
    Recovery recovery_{"recovery-run"};
    ChainEditor editor_;
    FileChooser chooser_;
    /// An effect that does not load has no name, and its error as its description.
    std::map<std::string, EffectInfo> effects_;
    Stopwatch since_reading_;
    std::string message_;
    bool failed_ = false;
};

}  // namespace

void run_side_panel(const inject::Request& request, const std::string& program,
                    const std::function<bool()>& is_over) {
    const gl::Window window({.size = {380, 720}});
    glfwSetWindowTitle(window.handle(), ("baton - " + program).c_str());
    Gui gui(window.handle(), 0);
    SidePanel panel(request, program);
    for (int redraws = 4; glfwWindowShouldClose(window.handle()) == 0 && !is_over(); --redraws) {
        // It shares the GPU with the program, so it rests. ImGui takes a few frames to settle after
        // an event.
        const Stopwatch watch;
        glfwWaitEventsTimeout(redraws > 0 || panel.has_dialog() ? 0.015 : 0.25);
        if (watch.elapsed() < (redraws > 0 ? 14 : 240)) redraws = 4;
        gui.begin_frame();
        panel.draw();
        ImGui::Render();
        glClear(GL_COLOR_BUFFER_BIT);
        Gui::draw();
        glfwSwapBuffers(window.handle());
    }
}

}  // namespace baton::ui
