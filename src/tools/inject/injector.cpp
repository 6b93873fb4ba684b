#include "tools/inject/injector.hpp"

#include "tools/inject/borrowing.hpp"

#include <algorithm>
#include <cstdio>

namespace baton::inject {
namespace {

constexpr std::string_view unprocessed = "the program runs unprocessed: ";

void print(const std::string& message) {
    std::fprintf(stderr, "baton: %s\n", message.c_str());
}

}  // namespace

void Injector::say(const std::string& message, bool just_happened) {
    const auto [known, is_new] = said_.try_emplace(message);
    if (is_new || (just_happened && known->second.lap() > 1000)) print(message);
}

void Injector::attempt(std::string_view outcome, const std::function<void()>& work) {
    try {
        work();
    } catch (const std::exception& error) {
        const std::string message = std::string(outcome) + error.what();
        if (outcome == unprocessed && !said_.contains(message)) stops_.push_back(message);
        say(message, outcome != unprocessed);
    }
}

void Injector::remove(const std::function<bool(Place, const Entry&)>& which) {
    std::map<Place, Entry> removed;
    const std::lock_guard lock(places_mutex_);
    for (auto next = windows_.begin(); next != windows_.end();) {
        const auto each = next++;
        if (which(each->first, each->second)) removed.insert(windows_.extract(each));
    }
}

Injector::Entry& Injector::entry_for(bool egl, Place place) {
    const auto known = windows_.find(place);
    Entry& entry = known != windows_.end() ? known->second
                                           : open(egl, place,
                                                  request_.near == 0 && is_capable_context() &&
                                                      !is_in_delicate_state());
    return entry.window && entry.window->must_leave_context() ? open(egl, place, false) : entry;
}

Injector::Entry& Injector::open(bool egl, Place place, bool borrows) {
    remove([&](Place each, const Entry&) { return each == place; });
    // GLX does not tell when a plain X window is destroyed.
    if (!egl) remove([](Place, const Entry& entry) { return entry.idle.elapsed() > 10'000; });
    Entry entry;
    attempt(unprocessed, [&] {
        entry.window = std::make_unique<Window>(
            (egl ? make_egl_surface : make_glx_surface)(place.display, place.drawable, borrows),
            request_, std::bind_front(&Injector::say, this));
    });
    const std::lock_guard lock(places_mutex_);
    return windows_[place] = std::move(entry);
}

void Injector::hear_keys() {
    for (const std::uint32_t key : keyboard_.presses()) {
        if (key == key_named(request_.toggle_key)) enabled_ = !enabled_;
        if (key != key_named(request_.screenshot_key)) continue;
        for (auto& [place, entry] : windows_) entry.owes_screenshot = true;
    }
}

void Injector::take_screenshot(Window& window) {
    std::erase_if(saving_, [](const std::future<void>& each) {
        return each.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    });
    const std::string preset = enabled_ ? spell_preset(merge({}, look_->look), "") : "";
    saving_.push_back(std::async(std::launch::async, [this, preset, image = window.picture()] {
        try {
            print("saved " + module_table<PicturesModule>()
                                 .save_screenshot(image, preset, request_.folder)
                                 .string());
        } catch (const std::exception& error) {
            print(error.what());
        }
    }));
}

void Injector::before_swap(bool egl, Place place) {
    const std::lock_guard lock(mutex_);
    if (settled_) return;
    const int version = look_ ? look_->version : 0;
    attempt(version == 0 ? unprocessed : "",
            [&] { (look_ ? *look_ : look_.emplace(follow_look(request_))).refresh(); });
    if (!look_ || look_->version == 0) return;
    if (version != look_->version) {
        for (const std::string& message : std::exchange(stops_, {})) said_.erase(message);
    }
    Entry& entry = entry_for(egl, place);
    attempt("", [&] { hear_keys(); });
    if (entry.window && enabled_) attempt(unprocessed, [&] { entry.window->process(*look_); });
    if (entry.window && std::exchange(entry.owes_screenshot, false))
        attempt("no screenshot: ", [&] { take_screenshot(*entry.window); });
    entry.idle.lap();
}

void Injector::forget(const std::function<bool(Place, const Entry&)>& which) {
    {
        const std::lock_guard lock(places_mutex_);
        if (std::ranges::none_of(windows_,
                                 [&](const auto& each) { return which(each.first, each.second); }))
            return;
    }
    const std::lock_guard lock(mutex_);
    // Once the process is ending, the drivers may be partly gone.
    if (!settled_) remove(which);
}

void Injector::forget(Place place) {
    forget([&](Place each, const Entry&) {
        return each.display == place.display && (place.drawable == 0 || each == place);
    });
}

void Injector::forget_context(void* context) {
    forget([&](Place, const Entry& entry) {
        return entry.window && entry.window->borrowed_context() == context;
    });
}

void Injector::settle() {
    const std::lock_guard lock(mutex_);
    settled_ = true;
    saving_.clear();
    for (auto& [place, entry] : windows_) {
        if (entry.window) entry.window->wait_for_builds();
    }
}

}  // namespace baton::inject
