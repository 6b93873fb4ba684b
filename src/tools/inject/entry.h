/* What the preloaded library calls in the one that does the work. */
#ifndef BATON_INJECT_ENTRY_H
#define BATON_INJECT_ENTRY_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* Before a swap of a GLXDrawable, or of an EGLSurface. */
void baton_inject_swap(bool egl, void* display, uintptr_t drawable);
/* Before a drawable is destroyed; with 0, before its display is closed. */
void baton_inject_forget(void* display, uintptr_t drawable);
/* Before a GLXContext or an EGLContext is destroyed. */
void baton_inject_forget_context(void* context);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
