#include "tools/inject/keys.hpp"

#include <unistd.h>
#include <xcb/res.h>
#include <xcb/xcb_keysyms.h>
#include <xcb/xinput.h>
#include <xkbcommon/xkbcommon.h>

#include <chrono>
#include <cstdlib>
#include <utility>

#include "core/error.hpp"

namespace baton::inject {
namespace {

template <class Reply>
auto owned(Reply* reply) {
    return std::unique_ptr<Reply, void (*)(void*)>(reply, std::free);
}

/// The focus may have been elsewhere, while the program drew nothing. X counts on the monotonic
/// clock.
bool is_old(xcb_timestamp_t time) {
    const auto now =
        std::chrono::steady_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
    return static_cast<std::int32_t>(static_cast<std::uint32_t>(now) - time) > 2000;
}

}  // namespace

std::uint32_t key_named(const std::string& name) {
    const xkb_keysym_t key = xkb_keysym_from_name(name.c_str(), XKB_KEYSYM_CASE_INSENSITIVE);
    if (key == XKB_KEY_NoSymbol)
        bad_usage("'{}' is no key's name; F8, Home and Scroll_Lock are", name);
    return key;
}

struct Keyboard::Connection {
    int screen = 0;
    std::unique_ptr<xcb_connection_t, decltype(&xcb_disconnect)> link{xcb_connect(nullptr, &screen),
                                                                      xcb_disconnect};
    std::unique_ptr<xcb_key_symbols_t, decltype(&xcb_key_symbols_free)> symbols{
        nullptr, xcb_key_symbols_free};
    xcb_window_t root = 0;

    [[nodiscard]] xcb_window_t focus() const {
        xcb_connection_t* x = link.get();
        const auto reply = owned(xcb_get_input_focus_reply(x, xcb_get_input_focus(x), nullptr));
        if (!reply) return 0;
        if (reply->focus != XCB_INPUT_FOCUS_POINTER_ROOT && reply->focus != root)
            return reply->focus;
        // Keys then go to the innermost window under the pointer.
        for (xcb_window_t window = root;;) {
            const auto pointer =
                owned(xcb_query_pointer_reply(x, xcb_query_pointer(x, window), nullptr));
            if (!pointer || pointer->child == 0) return window;
            window = pointer->child;
        }
    }

    [[nodiscard]] bool is_ours(xcb_window_t window) const {
        const xcb_res_client_id_spec_t question{window, XCB_RES_CLIENT_ID_MASK_LOCAL_CLIENT_PID};
        const auto reply = owned(xcb_res_query_client_ids_reply(
            link.get(), xcb_res_query_client_ids(link.get(), 1, &question), nullptr));
        // Window 0 stands for every client.
        if (window == 0 || !reply || reply->num_ids == 0) return false;
        const auto ids = xcb_res_query_client_ids_ids_iterator(reply.get());
        return std::cmp_equal(*xcb_res_client_id_value_value(ids.data), getpid());
    }
};

Keyboard::Keyboard() : x_(std::make_unique<Connection>()) {
    xcb_connection_t* x = x_->link.get();
    if (xcb_connection_has_error(x) != 0) return;
    x_->symbols.reset(xcb_key_symbols_alloc(x));
    auto screens = xcb_setup_roots_iterator(xcb_get_setup(x));
    for (int i = 0; i < x_->screen; ++i) xcb_screen_next(&screens);
    x_->root = screens.data->root;
    // From version 2.1, raw events come even while a game has grabbed the keyboard.
    owned(xcb_input_xi_query_version_reply(x, xcb_input_xi_query_version(x, 2, 2), nullptr));
    const struct {
        xcb_input_event_mask_t head{XCB_INPUT_DEVICE_ALL_MASTER, 1};
        std::uint32_t mask = XCB_INPUT_XI_EVENT_MASK_RAW_KEY_PRESS;
    } wanted;
    xcb_input_xi_select_events(x, x_->root, 1, &wanted.head);
    xcb_flush(x);
}

Keyboard::~Keyboard() = default;

std::vector<std::uint32_t> Keyboard::presses() {
    std::vector<std::uint32_t> keys;
    while (const auto event = owned(xcb_poll_for_event(x_->link.get()))) {
        if (event->response_type == XCB_MAPPING_NOTIFY)
            xcb_refresh_keyboard_mapping(
                x_->symbols.get(), reinterpret_cast<xcb_mapping_notify_event_t*>(event.get()));
        if (event->response_type != XCB_GE_GENERIC) continue;
        const auto& press = *reinterpret_cast<xcb_input_raw_key_press_event_t*>(event.get());
        if (is_old(press.time)) continue;
        keys.push_back(xcb_key_symbols_get_keysym(x_->symbols.get(),
                                                  static_cast<xcb_keycode_t>(press.detail), 0));
    }
    if (!keys.empty() && !x_->is_ours(x_->focus())) keys.clear();
    return keys;
}

}  // namespace baton::inject
