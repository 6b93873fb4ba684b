/* An SDL2 renderer with multisampling, a depth buffer and an sRGB window gains fog and bloom.
 * The lines marked "baton" are all that it takes. Drag the bars to change the effects' values.
 *
 *   cc sdl_fog.c $(pkg-config --cflags --libs baton sdl2 opengl) -lm -o sdl_fog
 *   sdl_fog [BACKEND [check]]      with "check", it prints some pixels of its first frames and ends
 */
#define GL_GLEXT_PROTOTYPES
#include <GL/glcorearb.h>
#include <SDL.h>
#include <baton/baton.h>
#include <math.h>
#include <stdio.h>

enum {
    WIDTH = 960,
    HEIGHT = 540,
    SAMPLES = 4,
    BAR_WIDTH = 200,
    BAR_HEIGHT = 14,
    MARGIN = 12,
    MOST_BARS = 16
};

/* ---- The renderer: a floor, and rows of pillars with lamps on them. */

static const char* const vertex_shader =
    "#version 450\n"
    "layout(location = 0) uniform mat4 projection;\n"
    "layout(location = 1) uniform mat4 view;\n"
    "flat out vec3 light;\n"
    "void main() {\n"
    "    int face = gl_VertexID / 6, corner = 0x321210 >> 4 * (gl_VertexID % 6) & 3;\n"
    "    vec3 p = vec3(corner & 1, corner >> 1, face & 1) * 2 - 1;\n"
    "    p = face < 2 ? p : face < 4 ? p.zxy : p.yzx;\n"
    "    int place = gl_InstanceID / 2;\n"
    "    vec3 foot = vec3(place % 4 * 5 - 7.5, 0, -10 - place / 4 * 8);\n"
    "    bool lamp = gl_InstanceID % 2 == 1, ground = gl_InstanceID == 80;\n"
    "    p = ground ? p * vec3(500, 1, 500) - vec3(0, 1, 0)\n"
    "        : lamp ? foot + p * 0.2 + vec3(0, 4.3, 0) : foot + p * vec3(0.5, 2, 0.5) + vec3(0, 2, "
    "0);\n"
    "    light = ground ? vec3(0.002) : lamp ? vec3(24, 7, 1) : vec3(face < 2 ? 0.004 : 0.02);\n"
    "    gl_Position = projection * view * vec4(p, 1);\n"
    "}\n";
static const char* const fragment_shader =
    "#version 450\n"
    "flat in vec3 light;\n"
    "out vec4 colour;\n"
    "void main() { colour = vec4(light, 1); }\n";

typedef struct {
    GLuint program, vertices, framebuffer, colour, depth;
} Renderer;

static GLuint attach_texture(GLuint framebuffer, GLenum attachment, GLenum format) {
    GLuint texture = 0;
    glCreateTextures(GL_TEXTURE_2D_MULTISAMPLE, 1, &texture);
    glTextureStorage2DMultisample(texture, SAMPLES, format, WIDTH, HEIGHT, GL_TRUE);
    glNamedFramebufferTexture(framebuffer, attachment, texture, 0);
    return texture;
}

static Renderer make_renderer(void) {
    Renderer renderer = {.program = glCreateProgram()};
    for (int i = 0; i < 2; ++i) {
        const GLuint shader = glCreateShader(i == 0 ? GL_VERTEX_SHADER : GL_FRAGMENT_SHADER);
        glShaderSource(shader, 1, i == 0 ? &vertex_shader : &fragment_shader, NULL);
        glCompileShader(shader);
        glAttachShader(renderer.program, shader);
    }
    glLinkProgram(renderer.program);
    glCreateVertexArrays(1, &renderer.vertices);
    glCreateFramebuffers(1, &renderer.framebuffer);
    renderer.colour = attach_texture(renderer.framebuffer, GL_COLOR_ATTACHMENT0, GL_RGBA16F);
    renderer.depth =
        attach_texture(renderer.framebuffer, GL_DEPTH_ATTACHMENT, GL_DEPTH_COMPONENT24);
    glEnable(GL_DEPTH_TEST);
    glEnable(GL_FRAMEBUFFER_SRGB);
    return renderer;
}

static void draw_scene(const Renderer* renderer, const float* projection, const float* view) {
    glBindFramebuffer(GL_FRAMEBUFFER, renderer->framebuffer);
    glViewport(0, 0, WIDTH, HEIGHT);
    glClearColor(0.04F, 0.08F, 0.2F, 1);
    glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
    glUseProgram(renderer->program);
    glUniformMatrix4fv(0, 1, GL_FALSE, projection);
    glUniformMatrix4fv(1, 1, GL_FALSE, view);
    glBindVertexArray(renderer->vertices);
    glDrawArraysInstanced(GL_TRIANGLES, 0, 36, 81);
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
}

/* ---- Sliders, one for each parameter that is a number with a range. */

typedef struct {
    const char* step;
    const baton_parameter* parameter;
    double fraction;
} Slider;

static int is_logarithmic(const baton_parameter* parameter) {
    return SDL_strcmp(parameter->ui, "log") == 0;
}

static int make_sliders(baton_pipeline* post, Slider* sliders) {
    const baton_effect* const* steps = NULL;
    int count = 0;
    if (baton_steps(post, &steps) != BATON_OK) return 0;
    for (; *steps != NULL; ++steps) {
        for (const baton_parameter* const* each = (*steps)->parameters; *each != NULL; ++each) {
            const baton_parameter* p = *each;
            if (p->components != 1 || p->integer || !p->has_min || !p->has_max ||
                count == MOST_BARS)
                continue;
            const double fraction = is_logarithmic(p)
                                        ? log(*p->value / p->min) / log(p->max / p->min)
                                        : (*p->value - p->min) / (p->max - p->min);
            sliders[count++] = (Slider){(*steps)->step, p, fraction};
        }
    }
    return count;
}

static void drag(baton_pipeline* post, SDL_Window* window, Slider* slider, double fraction) {
    const baton_parameter* p = slider->parameter;
    slider->fraction = fmin(fmax(fraction, 0), 1);
    const double value = is_logarithmic(p) ? p->min * pow(p->max / p->min, slider->fraction)
                                           : p->min + (p->max - p->min) * slider->fraction;
    baton_set_float(post, slider->step, p->name, value);
    char title[300];
    SDL_snprintf(title, sizeof title, "%s %s = %.3f: %s", slider->step, p->name, value, p->tooltip);
    SDL_SetWindowTitle(window, title);
}

static void draw_sliders(const Slider* sliders, int count) {
    glEnable(GL_SCISSOR_TEST);
    for (int i = 0; i < count; ++i) {
        const int y = HEIGHT - MARGIN - (i + 1) * BAR_HEIGHT;
        glScissor(MARGIN, y, BAR_WIDTH, BAR_HEIGHT - 4);
        glClearColor(0.02F, 0.02F, 0.03F, 1);
        glClear(GL_COLOR_BUFFER_BIT);
        glScissor(MARGIN, y, (int)(sliders[i].fraction * BAR_WIDTH), BAR_HEIGHT - 4);
        glClearColor(1, 0.4F, 0.08F, 1);
        glClear(GL_COLOR_BUFFER_BIT);
    }
    glDisable(GL_SCISSOR_TEST);
}

/* Returns 0 when the window is closed. */
static int handle_events(baton_pipeline* post, SDL_Window* window, Slider* sliders, int count) {
    static int held = -1;
    for (SDL_Event event; SDL_PollEvent(&event);) {
        if (event.type == SDL_QUIT) return 0;
        if (event.type == SDL_MOUSEBUTTONUP) held = -1;
        if (event.type == SDL_MOUSEBUTTONDOWN && event.button.x < BAR_WIDTH + 2 * MARGIN)
            held = (event.button.y - MARGIN) / BAR_HEIGHT;
        if (event.type == SDL_MOUSEMOTION && held >= 0 && held < count)
            drag(post, window, &sliders[held], (double)(event.motion.x - MARGIN) / BAR_WIDTH);
    }
    return 1;
}

/* ---- The program. */

static void print_green(int x, int y) {
    unsigned char pixel[4];
    glReadPixels(x, y, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel);
    printf("%d ", pixel[1]);
}

static int run(SDL_Window* window, const char* backend, int check) {
    const char* const effects[] = {"fog:density=0.03:colour=0.04,0.08,0.2",
                                   check ? NULL : "bloom:amount=0.15", "tonemap", "dither", NULL};
    const baton_settings settings = {.struct_size = sizeof settings,
                                     .effects = effects,
                                     .flags = BATON_HAS_CAMERA,
                                     .backend = backend,
                                     .gl_loader = SDL_GL_GetProcAddress};
    baton_pipeline* post = NULL;
    baton_status status = baton_create(&settings, &post); /* baton */

    const Renderer renderer = make_renderer();
    /* 90 degrees across, from 0.1 to infinity. */
    const float projection[16] = {1,  0, 0, 0,     0, (float)WIDTH / HEIGHT, 0, 0, 0, 0, -1,
                                  -1, 0, 0, -0.2F, 0};
    float view[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -1.7F, 0, 1};
    const baton_camera camera = {
        .struct_size = sizeof camera, .view = view, .projection = projection};
    Slider sliders[MOST_BARS];
    const int count = status == BATON_OK ? make_sliders(post, sliders) : 0;
    for (int frame = 0; status == BATON_OK && handle_events(post, window, sliders, count);
         ++frame) {
        if (!check) view[14] = 3 - 3 * cosf((float)SDL_GetTicks() / 2000);
        draw_scene(&renderer, projection, view);
        status = baton_set_camera(post, &camera); /* baton */
        if (status == BATON_OK)
            status = baton_process(post, renderer.colour, renderer.depth, NULL, NULL); /* baton */
        if (status == BATON_OK) status = baton_present(post, 0, 0, 0, WIDTH, HEIGHT);  /* baton */
        draw_sliders(sliders, count);
        if (check) {
            /* A pillar at a depth of 9.5, one at 17.5, and the sky; then the same in the densest
             * fog. */
            print_green(606, 280);
            print_green(548, 280);
            print_green(480, 500);
            if (frame == 1 || count == 0) break;
            drag(post, window, &sliders[0], 1);
        }
        SDL_GL_SwapWindow(window);
    }
    if (status != BATON_OK) fprintf(stderr, "%s\n", baton_last_error()); /* baton */
    baton_destroy(post);                                                 /* baton */
    return status;
}

int main(int count, char** arguments) {
    /* Under GLX, the llvmpipe of Mesa 25 offers no sRGB window. */
    SDL_SetHint(SDL_HINT_VIDEO_X11_FORCE_EGL, "1");
    SDL_Init(SDL_INIT_VIDEO);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MAJOR_VERSION, 4);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_MINOR_VERSION, 5);
    SDL_GL_SetAttribute(SDL_GL_CONTEXT_PROFILE_MASK, SDL_GL_CONTEXT_PROFILE_CORE);
    SDL_GL_SetAttribute(SDL_GL_RED_SIZE, 8);
    SDL_GL_SetAttribute(SDL_GL_FRAMEBUFFER_SRGB_CAPABLE, 1);
    SDL_Window* window = SDL_CreateWindow("fog", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED,
                                          WIDTH, HEIGHT, SDL_WINDOW_OPENGL);
    if (window == NULL || SDL_GL_CreateContext(window) == NULL) {
        fprintf(stderr, "%s\n", SDL_GetError());
        return 1;
    }
    const int status = run(window, count > 1 ? arguments[1] : "auto", count > 2);
    SDL_Quit();
    return status;
}
