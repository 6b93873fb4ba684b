#include "tools/inject/never_swapped.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

/* Longer than most programs take to load before their first frame. */
enum { patience_seconds = 10 };

static _Atomic(pid_t) drawing_process; /* A forked child has drawn nothing. */
static atomic_bool is_settled;

__attribute__((destructor)) static void tell(void) {
    if (drawing_process != getpid() || atomic_exchange(&is_settled, true)) return;
    fprintf(
        stderr,
        "baton: %s has set up OpenGL to draw, but has never swapped its buffers, so nothing has "
        "been processed; a window with a single buffer cannot be\n",
        program_invocation_short_name);
}

static void* tell_later(void* unused) {
    sleep(patience_seconds);
    tell();
    return unused;
}

void note_drawing(void) {
    if (is_settled || atomic_exchange(&drawing_process, getpid()) != 0) return;
    /* The program's signals must reach only its own threads. */
    sigset_t all;
    sigset_t usual;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &usual);
    pthread_t thread;
    if (pthread_create(&thread, NULL, tell_later, NULL) == 0) pthread_detach(thread);
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
}

void note_swap(void) {
    is_settled = true;
}
