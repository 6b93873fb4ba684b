// The Effects tab in a window of its own, for a program under `baton run`.
#pragma once

#include <functional>

#include "tools/inject/request.hpp"

namespace baton::ui {

/// Writes each edit to the request's `panel_file`. Returns when it is closed, or `is_over`.
void run_side_panel(const inject::Request& request, const std::string& program,
                    const std::function<bool()>& is_over);

}  // namespace baton::ui
