/* A plug-in that calls a CUDA library: cuBLAS turns each pixel's hue, as one product of matrices.
 *
 *   cc -shared -fPIC cublas_plugin.c $(pkg-config --cflags baton) -I$CUDA_HOME/include \
 *       -L$CUDA_HOME/lib64 -lcublas -o hue.so
 *   baton -e hue.so:degrees=120 -e tonemap
 */
#include <baton/baton.h>
#include <cublas_v2.h>

static const char* set_up(void** state, const baton_native_device* device) {
    cublasHandle_t handle = NULL;
    if (cublasCreate(&handle) != CUBLAS_STATUS_SUCCESS) return "cuBLAS does not start";
    cublasSetStream(handle, (cudaStream_t)device->queue);
    *state = handle;
    return NULL;
}

static void tear_down(void* state) {
    cublasDestroy((cublasHandle_t)state);
}

static const char* run(void* state, const baton_native_frame* frame) {
    const baton_native_layer* src = frame->layers[0];
    const baton_native_layer* matrix = frame->layers[1];
    const baton_native_layer* dst = frame->layers[2];
    const float one = 1;
    const float zero = 0;
    /* To cuBLAS a pixel is a column, so the frame is a matrix of 4 rows. */
    const cublasStatus_t status =
        cublasSgemm((cublasHandle_t)state, CUBLAS_OP_N, CUBLAS_OP_N, 4, src->width * src->height, 4,
                    &one, (const float*)matrix->memory, 4, (const float*)src->memory, 4, &zero,
                    (float*)dst->memory, 4);
    return status == CUBLAS_STATUS_SUCCESS ? NULL : cublasGetStatusString(status);
}

/* baton's own language fills the matrix, on the device, and only when the angle has changed. */
static const char declaration[] =
    "// Turns the hue around the axis of greys.\n"
    "#bind layer src\n"
    "#bind layer !&dst\n"
    "#bind layer !&matrix size={4, 1} cached\n"
    "#bind parm degrees float val=120 min=-180 max=180\n"
    "@KERNEL matrix {\n"
    "    const float3 turns = radians(@degrees - 120.0f * ((float3)(0, 1, 2) - (float)@ix));\n"
    "    @matrix.set(@ix < 3 ? (float4)((1.0f + 2.0f * cos(turns)) / 3.0f, 0.0f) : (float4)(0, 0, "
    "0, 1));\n"
    "}\n"
    "#call multiply(src, matrix, dst)\n";

const baton_step* const* baton_plugin_steps(void) {
    static const baton_step hue = {.struct_size = sizeof hue,
                                   .name = "hue",
                                   .declaration = declaration,
                                   .backends = "cuda",
                                   .timeless = 1,
                                   .set_up = set_up,
                                   .run = run,
                                   .tear_down = tear_down};
    static const baton_step* const steps[] = {&hue, NULL};
    return steps;
}
