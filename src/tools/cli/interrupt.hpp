// How `render` and the window stop on Ctrl+C, SIGTERM and SIGHUP.
#pragma once

#include <chrono>

namespace baton::cli {

constexpr int interrupted_status = 130;

/// From now on those signals set `interrupted()`. After `grace` the process ends, whatever a driver
/// or a pipe is doing, and leaves no file half written. Call it before any thread starts.
void catch_interrupts(std::chrono::milliseconds grace);
bool interrupted();

}  // namespace baton::cli
