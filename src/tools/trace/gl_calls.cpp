// Stands between glad's pointers and the driver.
#include "tools/trace/recorder.hpp"

namespace baton::trace {
namespace {

template <auto* Pointer>
struct Tap;

template <class Result, class... Arguments, Result (**Pointer)(Arguments...)>
struct Tap<Pointer> {
    static inline Result (*driver)(Arguments...) = nullptr;
    static inline std::string_view name;

    static Result call(Arguments... arguments) {
        instrument::call(name);
        return driver(arguments...);
    }
    /// Loading GL's functions again takes it out.
    static void install(std::string_view function) {
        if (*Pointer == nullptr || *Pointer == call) return;
        name = function;
        driver = std::exchange(*Pointer, call);
    }
};

}  // namespace

void tap_gl_calls() {
#define TAP(function) (Tap<&glad_##function>::install(#function))
    TAP(glFinish), TAP(glFlush), TAP(glFenceSync), TAP(glClientWaitSync), TAP(glWaitSync);
    TAP(glSignalSemaphoreEXT), TAP(glWaitSemaphoreEXT), TAP(glCreateSyncFromCLeventARB);
    TAP(glGetTextureImage), TAP(glGetTextureSubImage), TAP(glReadPixels), TAP(glTextureSubImage2D);
    TAP(glCopyNamedBufferSubData), TAP(glClearNamedBufferSubData), TAP(glDispatchCompute),
        TAP(glMemoryBarrier);
#undef TAP
}

}  // namespace baton::trace
