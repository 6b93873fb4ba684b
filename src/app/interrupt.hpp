// How `render` stops on Ctrl+C and SIGTERM.
#pragma once

namespace baton::app {

constexpr int interrupted_status = 130;

/// From now on those signals set `interrupted()`. Half a second later the process ends, whatever a
/// driver or a pipe is doing, and leaves no file half written. Call it before any thread starts.
void catch_interrupts();
bool interrupted();

}  // namespace baton::app
