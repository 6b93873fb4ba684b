// Says whether baton can work in the program's current context without the program noticing. That
// saves two changes of context in each frame. Neither function changes any state, or raises an
// error.
#pragma once

namespace baton::inject {

/// True of a core profile of OpenGL 4.5 or later. In a compatibility profile a program may choose
/// its objects' names itself, and would take baton's.
bool is_capable_context();

/// True if a capable context is in a state that drawing would disturb, or that cannot be put back.
bool is_in_delicate_state();

}  // namespace baton::inject
