// All that baton keeps inside another program. Its calls may come from any thread, and never throw.
#pragma once

#include <future>
#include <mutex>

#include "tools/inject/keys.hpp"
#include "tools/inject/window.hpp"

namespace baton::inject {

class Injector {
public:
    struct Place {
        void* display = nullptr;
        std::uintptr_t drawable = 0;

        auto operator<=>(const Place&) const = default;
    };

    void before_swap(bool egl, Place place);
    /// A drawable of 0 stands for all of the display's.
    void forget(Place place);
    /// For a context of the program's that is about to be destroyed.
    void forget_context(void* context);
    /// For a process that is ending: compilers do not survive its destructors. No frame follows.
    void settle();

private:
    struct Entry {
        std::unique_ptr<Window> window;  ///< Null if it cannot be processed.
        Stopwatch idle;
        bool owes_screenshot = false;
    };
    Entry& entry_for(bool egl, Place place);
    /// Takes the place of any entry that is there. With `borrows` it works in the current context.
    Entry& open(bool egl, Place place, bool borrows);
    void remove(const std::function<bool(Place, const Entry&)>& which);
    /// `remove`, for a call from outside a frame.
    void forget(const std::function<bool(Place, const Entry&)>& which);
    void hear_keys();
    void take_screenshot(Window& window);
    /// Says what `work` throws, after `outcome`.
    void attempt(std::string_view outcome, const std::function<void()>& work);
    /// Once; but for what has `just_happened`, once among the windows each time.
    void say(const std::string& message, bool just_happened);

    std::mutex mutex_;
    /// Only for the keys of `windows_`. A driver's thread may close a display of its own while a
    /// frame waits for it.
    std::mutex places_mutex_;
    const Request request_ = request_from_environment();
    std::optional<LookReloader> look_;
    std::map<Place, Entry> windows_;
    Keyboard keyboard_;
    std::map<std::string, Stopwatch> said_;
    std::vector<std::string> stops_;  ///< The messages that said why the program runs unprocessed.
    std::vector<std::future<void>> saving_;
    bool enabled_ = true;
    bool settled_ = false;
};

}  // namespace baton::inject
