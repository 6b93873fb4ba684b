// Hears keys on an X connection of its own, so the program gets them too and its events are
// untouched.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/handle.hpp"

namespace baton::inject {

/// Throws `usage` unless X has a key of that name, such as "F8" or "Scroll_Lock".
std::uint32_t key_named(const std::string& name);

class Keyboard : Pinned {
public:
    /// With no X server it hears nothing.
    Keyboard();
    ~Keyboard() override;

    /// Those that were pressed since the last call and in the last two seconds, if a window of this
    /// process has the focus.
    std::vector<std::uint32_t> presses();

private:
    struct Connection;
    std::unique_ptr<Connection> x_;
};

}  // namespace baton::inject
