// Points to the tour, in each window until the user has taken it or turned it down.
#pragma once

#include "core/files.hpp"

namespace baton::ui {

class Invitation {
public:
    Invitation();

    /// Draws it into the panel, if it is still open. True if the user accepts.
    bool draw();
    /// No later window shows it either, if the user's state folder can be written.
    void close();

private:
    Path marker_;  ///< A file that exists once it is closed.
    bool is_open_;
};

}  // namespace baton::ui
