// Keeps baton's work from showing in the program's process.
#include "tools/inject/entry.h"

#include <unistd.h>

#include <cfenv>
#include <csignal>
#include <cstdlib>

#include "tools/inject/injector.hpp"

namespace baton::inject {
namespace {

/// Threads that start meanwhile inherit both changes, so the program's signals reach only its own
/// threads, and the floating-point traps or rounding that it may have set do not reach baton's.
class Visit : Pinned {
public:
    Visit() {
        sigset_t signals;
        sigfillset(&signals);
        for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS})
            sigdelset(&signals, fault);
        pthread_sigmask(SIG_BLOCK, &signals, &mask_);
        std::fegetenv(&floats_);
        std::fesetenv(FE_DFL_ENV);
        is_inside = true;
    }
    ~Visit() override {
        is_inside = false;
        std::fesetenv(&floats_);
        pthread_sigmask(SIG_SETMASK, &mask_, nullptr);
    }

    static inline thread_local bool is_inside = false;

private:
    sigset_t mask_{};
    std::fenv_t floats_{};
};

const pid_t process = getpid();

/// It is never destroyed, since by then the program's display may be gone.
Injector& injector() {
    static auto* const one = new Injector;
    return *one;
}

/// A forked child has none of the threads, and Xlib calls `exit` from inside a frame if the server
/// goes away.
bool can_enter() {
    return getpid() == process && !Visit::is_inside;
}

void settle() {
    if (can_enter()) injector().settle();
}

/// `exit` destroys its thread's objects before it runs any handler, even those that a compiler has
/// only just added.
void settle_at_exit() {
    struct Leaver {
        ~Leaver() {
            if (gettid() == process) settle();
        }
    };
    thread_local const Leaver leaver;
    [[maybe_unused]] static const int registered = std::atexit(settle);
}

}  // namespace
}  // namespace baton::inject

void baton_inject_swap(bool egl, void* display, uintptr_t drawable) {
    using namespace baton::inject;
    if (!can_enter()) return;
    const Visit visit;
    injector().before_swap(egl, {display, drawable});
    settle_at_exit();
}

void baton_inject_forget(void* display, uintptr_t drawable) {
    using namespace baton::inject;
    if (!can_enter()) return;
    const Visit visit;
    injector().forget({display, drawable});
}

void baton_inject_forget_context(void* context) {
    using namespace baton::inject;
    if (!can_enter()) return;
    const Visit visit;
    injector().forget_context(context);
}
