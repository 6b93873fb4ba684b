/* Tells the user when a program draws with OpenGL and baton sees no swap of its buffers. It is part
 * of the preloaded library, and needs only libc. */
#ifndef BATON_INJECT_NEVER_SWAPPED_H
#define BATON_INJECT_NEVER_SWAPPED_H

/* A context is being made current on a drawable. Unless a swap follows, one message is printed: ten
 * seconds later, or when the process exits. */
void note_drawing(void);
void note_swap(void);

#endif
