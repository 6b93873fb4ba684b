/* baton for C99, and for any language that can call C.
 *
 * A call that fails returns a status other than BATON_OK and leaves the pipeline usable;
 * baton_last_error has the cause. Calls on one pipeline must not overlap, and need the GL context
 * that it was made in to be current; with another they fail. None changes that context's state.
 *
 * A struct that you fill starts with `struct_size`: set it to the struct's sizeof, and zero the
 * rest for the defaults. A struct that baton gives belongs to the pipeline. It is good until the
 * next call of the function that gave it, and later releases may add members at its end. Lists end
 * with NULL.
 */
#ifndef BATON_BATON_H
#define BATON_BATON_H

#include <stddef.h>

#include "baton/version.h"

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

typedef struct baton_pipeline baton_pipeline;
typedef struct baton_preset baton_preset;

typedef enum baton_status {
    BATON_OK = 0,
    BATON_BAD_INPUT = 1,   /* A file, effect or value. */
    BATON_BAD_USAGE = 2,   /* Arguments that make no sense, or calls in the wrong order. */
    BATON_UNAVAILABLE = 3, /* This machine lacks the mode or device. */
    BATON_DRIVER_FAILED = 4,
    BATON_OUT_OF_MEMORY = 5
} baton_status;

/* The message of the last call that failed on this thread; never NULL. */
const char* baton_last_error(void);

/* ---- Making a pipeline */

/* RGBA8, RGB8 and RGBA16 hold sRGB-encoded colour, and floats hold linear Rec.709. */
typedef enum baton_format {
    BATON_DEFAULT_FORMAT = 0,
    BATON_RGBA8 = 1,
    BATON_RGBA16F = 2,
    BATON_RGBA32F = 3,
    BATON_R32F = 4,
    /* In host memory only. */
    BATON_RGB8 = 5,
    BATON_RGBA16 = 6,
    BATON_GBRP32F = 7,
    /* Data, in textures or in memory. */
    BATON_R8 = 8,
    BATON_R16F = 9,
    BATON_RG16F = 10,
    BATON_RG32F = 11,
    /* Whole numbers, such as object ids. An unsigned one keeps its bits. */
    BATON_R32I = 12,
    BATON_RG32I = 13,
    BATON_RGBA32I = 14
} baton_format;

/* What a frame's fourth channel means. Premultiplied alpha is multiplied into the linear light. */
enum { BATON_ALPHA_NONE = 0, BATON_ALPHA_STRAIGHT = 1, BATON_ALPHA_PREMULTIPLIED = 2 };

/* Another way for memory to hold one of the four RGBA formats, as arrays and tensors do. */
typedef struct baton_packing {
    int channels; /* Default: 4. 1 is read as grey, and 2 as red and green. */
    int planar;   /* Each channel has a plane of its own, and the planes follow each other. */
} baton_packing;

/* Planes of Y, Cb and Cr that follow each other without gaps, in BATON_RGBA8 or BATON_RGBA16. */
typedef struct baton_ycbcr {
    int matrix; /* As in ITU-T H.273: 1 for BT.709, 6 for BT.601, 9 for BT.2020. 0 means RGB. */
    int full_range;
    int subsampling[2]; /* The block that shares one Cb and Cr. Default: 2 by 2. */
    /* Where that sample lies, across and down: 0 on its block's first pixel, 1 on its last. */
    float siting[2];
    int interlaced;
    int has_alpha; /* A fourth plane. */
} baton_ycbcr;

/* All that decides what an image's bytes mean. Kernels convert between descriptions. */
typedef struct baton_image {
    size_t struct_size;
    baton_format format; /* Default: as for the member that this replaces. */
    /* srgb, linear, p3, rec2020, acescg, pq, hlg or data. Default: the format's; for an input,
     * data. */
    const char* space;
    int alpha;
    baton_packing packing;
    int top_row_first;
    int bits; /* How many of BATON_RGBA16's low bits are used, such as 10. Default: all. */
    baton_ycbcr ycbcr;
} baton_image;

/* A layer that comes with each frame, such as "normal" or "motion". */
typedef struct baton_input {
    size_t struct_size;
    const char* name;
    baton_format format; /* Default: RGBA16F; for "depth", R32F. */
    int width, height;   /* Default: the frame's. */
    int colour;          /* It is converted as the frame is. Otherwise its values are data. */
    baton_packing packing;
    const baton_image* image; /* If set, it replaces `format`, `colour` and `packing`. */
} baton_input;

/* An effect that has no file. */
typedef struct baton_source {
    size_t struct_size;
    const char* name;
    const char* text;
} baton_source;

/* ---- A function of your own as a step. docs/native.md is the manual, and baton/native.hpp says
 * more of each member. All that baton gives is good only during the call. */

typedef struct baton_native_device {
    const char* backend; /* cuda, opencl, gl or host. */
    void* context;       /* The cl_context. */
    void* queue;         /* The cl_command_queue or cudaStream_t. */
} baton_native_device;

typedef struct baton_native_layer {
    const char* name;
    void* memory; /* A device pointer, a cl_mem, a GL buffer's name or a host pointer. */
    int is_image; /* It is a surface, an image or a texture instead. */
    int writable;
    baton_format format;
    baton_packing packing;
    int top_row_first;
    int width, height;
} baton_native_layer;

typedef struct baton_native_value {
    const char* name;
    const double* numbers;
    size_t count;
} baton_native_value;

typedef struct baton_native_frame {
    const char* call;
    const baton_native_device* device;
    const baton_native_layer* const*
        layers; /* In the order of their #bind lines, or of the #call. */
    const baton_native_value* const* values;
    double seconds, step;
    int frame;
    const float *view, *projection; /* NULL if the frame has no camera. */
    float jitter[2];
} baton_native_frame;

/* `set_up` and `run` return NULL, or else an error's message, which baton copies. */
typedef struct baton_step {
    size_t struct_size;
    const char* name;
    const char* declaration; /* #bind lines, as in an effect's file. */
    const char* backends; /* Such as "cuda opencl". With "host" it runs on any, through copies. */
    int timeless;         /* Its result never depends on the time. */
    void* data;
    /* Optional. It may replace *state, which starts as `data`. */
    const char* (*set_up)(void** state, const baton_native_device* device);
    /* Queues the frame's work, and returns without waiting. It must not call the pipeline. */
    const char* (*run)(void* state, const baton_native_frame* frame);
    void (*tear_down)(void* state); /* Optional. The device has finished by then. */
} baton_step;

/* A plug-in is a shared library that defines this. The list lasts as long as the library. */
const baton_step* const* baton_plugin_steps(void);

enum {
    BATON_HAS_CAMERA = 1,        /* Effects can read the camera and the depth buffer. */
    BATON_HOST_MEMORY = 2,       /* Frames are in host memory, and no GL context is needed. */
    BATON_TOP_ROW_FIRST = 4,     /* The row order of host memory. */
    BATON_NO_Z_BUFFER = 8,       /* The lent framebuffer has no depth and stencil buffer. */
    BATON_BACKGROUND_BUILD = 16, /* Changes compile on another thread while the old kernels run. */
    BATON_NO_DISK_CACHE = 32,
    BATON_BAKE_RADIUS = 64, /* Faster filters, but a change of radius recompiles. */
    BATON_NO_FUSION = 128,
    BATON_FROM_MEMORY = 256, /* Frames and inputs are in memory, and results are textures. */
    BATON_TIME_KERNELS = 512 /* For baton_get_timings, at a few microseconds a kernel. */
};

/* baton keeps none of these pointers but the functions, `log_data` and each callback's `data`. */
typedef struct baton_settings {
    size_t struct_size;
    const char* const* effects; /* Steps such as "tonemap:curve=aces". */
    const baton_preset* preset; /* Its effects come before those. */
    unsigned flags;
    const char* backend; /* auto, fastest, gl, opencl or cuda. */
    const char* route;
    const char* sync;
    const char* device;      /* An index, or part of a name. */
    int in_flight;           /* 1 to 4. A result arrives in_flight - 1 frames after its input. */
    baton_format format;     /* Default: RGBA16F. */
    baton_format out_format; /* Default: RGBA8. */
    const baton_input* const* inputs;
    const baton_source* const* sources;
    const char* const* search_folders; /* For NAME.cl and included files. */
    const char* cache_folder;
    void* (*gl_loader)(const char* name); /* Such as SDL_GL_GetProcAddress. Optional. */
    /* Gets the chosen mode, warnings, and errors of background builds, during calls. */
    void (*log)(const char* message, void* log_data);
    void* log_data;
    int alpha;     /* Unless it is NONE, frames are converted for effects that declare #alpha. */
    int out_alpha; /* Default: the frame's. */
    baton_packing packing, out_packing; /* Of frames and results in memory. */
    /* If set, each replaces the format, alpha, packing and row order of the frame or the result. */
    const baton_image* frame;
    const baton_image* result;
    /* For dynamic resolution. Frames may then have any size up to this, and a change of size
     * allocates nothing, compiles nothing and loses no frame. A frame lies in the bottom left
     * corner of the lent textures, which have this size. */
    int max_width, max_height;
    const baton_step* const* callbacks; /* Steps can name these as their effect. */
} baton_settings;

/* Picks the mode and compiles the chain. Blocks. On failure *pipeline is NULL. */
baton_status baton_create(const baton_settings* settings, baton_pipeline** pipeline);
/* NULL is allowed. */
void baton_destroy(baton_pipeline* pipeline);
/* Replaces all the settings, between frames. */
baton_status baton_configure(baton_pipeline* pipeline, const baton_settings* settings);
/* Reads the files that have changed on disk, and says whether there were any. `changed` may be
 * NULL. */
baton_status baton_reload(baton_pipeline* pipeline, int* changed);
/* The error of a background build that failed, once. */
baton_status baton_take_error(baton_pipeline* pipeline);
/* Starts the effects' state afresh. Call it when time jumps, or the camera cuts. */
baton_status baton_restart(baton_pipeline* pipeline);

/* For a pause: while `holds` is not 0, a frame leaves the state as it found it. */
baton_status baton_hold_state(baton_pipeline* pipeline, int holds);

/* ---- Frames */

/* Where clip space's z starts. */
enum { BATON_CLIP_AS_GL = 0, BATON_CLIP_MINUS_ONE = 1, BATON_CLIP_ZERO = 2 };

typedef struct baton_camera {
    size_t struct_size;
    const float* view;       /* 16 floats, column after column. Default: the identity. */
    const float* projection; /* The same, without the jitter. */
    float jitter[2];         /* How far this frame's picture was moved, in pixels. */
    int clip;                /* Default: as glClipControl stands when the frame ends. */
} baton_camera;

/* Where a pointer to one is NULL, baton uses a clock. */
typedef struct baton_time {
    size_t struct_size;
    double seconds;
    double step; /* Seconds since the frame before. */
    int frame;
} baton_time;

typedef struct baton_input_texture {
    const char* name;
    unsigned texture;
    int attachment; /* 1 for depth, 2 for normal, 3 for motion, 4 to 7 for others by name; or -1. */
} baton_input_texture;

/* GL objects that are lent from baton_begin until baton_end. Their contents start undefined. */
typedef struct baton_canvas {
    unsigned framebuffer; /* 0 if the size is empty. */
    unsigned colour;
    const baton_input_texture* const* inputs; /* Those that an effect binds. */
    float jitter[2];                          /* Zero unless an effect reads it. */
} baton_canvas;

typedef struct baton_result {
    unsigned texture; /* 0 if there is no frame. It is good until the next frame begins. */
    baton_format format;
    int width, height;
    int frame;
    int fresh;       /* 0 if it was given before, as happens while frames fill the pipe. */
    unsigned buffer; /* A GL buffer in place of `texture`, if no texture can hold the result. */
    int texture_width, texture_height; /* With max_width, the result fills only a corner of it. */
} baton_result;

/* The camera of the frame that ends next, and of later ones until it is set again. */
baton_status baton_set_camera(baton_pipeline* pipeline, const baton_camera* camera);
/* That frame's jitter, and the projection to draw with for a camera's jitter. */
baton_status baton_jitter(int frame, float jitter[2]);
baton_status baton_jittered_projection(const baton_camera* camera, int width, int height,
                                       float projection[16]);

/* Each later frame reads the input from this texture or memory, as it is when the frame ends. 0 or
 * NULL goes back to the lent texture. A stride of 0 means tightly packed. */
baton_status baton_set_input_texture(baton_pipeline* pipeline, const char* name, unsigned texture);
baton_status baton_set_input_memory(baton_pipeline* pipeline, const char* name, const void* pixels,
                                    size_t stride);
/* Each later result also goes into this texture, which has its size. 0 ends that. */
baton_status baton_set_output(baton_pipeline* pipeline, unsigned texture);

/* In each of these, `result` may be NULL. */
baton_status baton_begin(baton_pipeline* pipeline, int width, int height, const baton_time* time,
                         const baton_canvas** canvas);
baton_status baton_end(baton_pipeline* pipeline, const baton_result** result);
/* Gives up a frame that was begun. */
baton_status baton_cancel(baton_pipeline* pipeline);
/* A whole frame from your own textures, multisampled or not. `depth` may be 0. */
baton_status baton_process(baton_pipeline* pipeline, unsigned colour, unsigned depth,
                           const baton_time* time, const baton_result** result);
/* The same for a frame that fills only the bottom left corner of its textures. */
baton_status baton_process_part(baton_pipeline* pipeline, unsigned colour, unsigned depth,
                                int width, int height, const baton_time* time,
                                const baton_result** result);
/* The oldest frame that is still in flight. */
baton_status baton_drain(baton_pipeline* pipeline, const baton_result** result);
/* Draws the last result, whether or not the framebuffer is sRGB. A size of 0 is the result's own.
 */
baton_status baton_present(baton_pipeline* pipeline, unsigned framebuffer, int x, int y, int width,
                           int height);

/* With BATON_HOST_MEMORY, `out` has the size that baton_result_size gives. With BATON_FROM_MEMORY
 * it is NULL. Blocks. */
baton_status baton_process_memory(baton_pipeline* pipeline, const void* in, size_t in_stride,
                                  void* out, size_t out_stride, int width, int height,
                                  const baton_time* time);
/* The same for CUDA's memory, which the inputs are then in too. All of it is tightly packed. The
 * work is queued in order on the cudaStream_t, and not waited for. */
baton_status baton_process_cuda(baton_pipeline* pipeline, const void* in, void* out, int width,
                                int height, void* stream, const baton_time* time);
/* What the last frame gave. */
baton_status baton_last_result(baton_pipeline* pipeline, const baton_result** result);
baton_status baton_result_size(baton_pipeline* pipeline, int width, int height, int* result_width,
                               int* result_height);

/* ---- Values
 *
 * `step` is an effect's name, or "blur#2" for the second of several. These may be called at any
 * time. Numbers allocate nothing; a choice's index, or a value that sizes a layer, may compile. */

baton_status baton_set_float(baton_pipeline* pipeline, const char* step, const char* name,
                             double value);
baton_status baton_set_int(baton_pipeline* pipeline, const char* step, const char* name, int value);
baton_status baton_set_floats(baton_pipeline* pipeline, const char* step, const char* name,
                              const float* values, size_t count);
/* A double holds any int exactly, as a buffer of ints needs. */
baton_status baton_set_doubles(baton_pipeline* pipeline, const char* step, const char* name,
                               const double* values, size_t count);
/* Any value, written as in a step: "aces", "look.cube", "0@0/1@1". */
baton_status baton_set_text(baton_pipeline* pipeline, const char* step, const char* name,
                            const char* text);

/* ---- Reflection */

typedef enum baton_parameter_kind {
    BATON_NUMBER = 0,
    BATON_CHOICE = 1,
    BATON_RAMP = 2,
    BATON_LUT = 3,
    BATON_BUFFER =
        4 /* An array of any length, which baton_set_floats or baton_set_doubles fills. */
} baton_parameter_kind;

typedef struct baton_parameter {
    const char* name;
    const char* tooltip;
    baton_parameter_kind kind;
    const char* type; /* As the file has it: "float", "int2", "mat3". */
    int components;
    int integer;
    int has_min, has_max;
    double min, max; /* An integer's limits, or the ends of a float's slider. */
    const char* ui;  /* "color", "log" or "". */
    const char* const* choices;
    /* The components; a choice's index; or a ramp's keys, each a position and components. */
    const double* initial;
    size_t initial_count;
    const double* value; /* As the step had it when the list was made. */
    size_t value_count;
} baton_parameter;

typedef struct baton_effect {
    const char* name;
    const char* step; /* What the setters take; NULL unless it is from baton_steps. */
    const char* description;
    const baton_parameter* const* parameters;
    const char* const* layers; /* Those that it reads from outside. */
    int reads_camera;
} baton_effect;

typedef struct baton_mode {
    const char* backend;
    const char* route;
    const char* sync;
    const char* obstacle; /* Why it is unavailable, with the fix; "" if it is not. */
    int zero_copy;
} baton_mode;

typedef struct baton_state {
    const baton_mode* mode;
    const char* device;
    const char* driver;
    int building;     /* A background build has not finished. */
    int wants_jitter; /* An effect reads it. */
} baton_state;

typedef struct baton_kernel_time {
    const char* stages;
    double milliseconds;
} baton_kernel_time;

typedef struct baton_timings {
    double acquire, launch, release; /* The calling thread's milliseconds, in the last frame. */
    const baton_kernel_time* const* kernels; /* With BATON_TIME_KERNELS, of a recent frame. */
} baton_timings;

baton_status baton_get_timings(baton_pipeline* pipeline, const baton_timings** timings);
/* The chain. */
baton_status baton_steps(baton_pipeline* pipeline, const baton_effect* const** steps);
/* Every effect that can be named, or one by its name or file. Here `pipeline` may be NULL, which
 * needs no device; the answer then belongs to the thread. */
baton_status baton_effects(baton_pipeline* pipeline, const baton_effect* const** effects);
baton_status baton_describe(baton_pipeline* pipeline, const char* name,
                            const baton_effect** effect);
/* The chain that the settings would give, with no device. Each step's `layers` follow its keys,
 * such as mask=. The answer belongs to the thread. */
baton_status baton_describe_chain(const baton_settings* settings,
                                  const baton_effect* const** effects);
/* In the order that "auto" tries them. With `probe` each is tried once, which blocks. */
baton_status baton_modes(baton_pipeline* pipeline, int probe, const baton_mode* const** modes);
baton_status baton_get_state(baton_pipeline* pipeline, const baton_state** state);

/* ---- Presets */

/* A file, or a built-in look such as "noir". */
baton_status baton_preset_load(const char* name_or_path, baton_preset** preset);
/* The same, even if it names a kernel file or a plug-in, which can do whatever a program can. */
baton_status baton_preset_load_trusted(const char* name_or_path, baton_preset** preset);
/* Errors name `origin`, and relative paths start beside it. */
baton_status baton_preset_parse(const char* text, const char* origin, baton_preset** preset);
/* The chain with its values as they are now. */
baton_status baton_preset_of(baton_pipeline* pipeline, baton_preset** preset);
/* The text of a file at `destination`, which may be NULL. It belongs to the preset. */
baton_status baton_preset_text(baton_preset* preset, const char* destination, const char** text);
void baton_preset_destroy(baton_preset* preset);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
#endif
