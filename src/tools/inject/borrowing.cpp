#include "tools/inject/borrowing.hpp"

#include <glad/gl.h>
#define EGL_NO_X11
#include <EGL/egl.h>

#include <string_view>

/// glad's table is filled only once baton has a context. These addresses serve GLX's contexts too.
// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name.
#define BATON_GL(name) reinterpret_cast<decltype(name)>(eglGetProcAddress(#name))

namespace baton::inject {

bool is_capable_context() {
    const auto* text = reinterpret_cast<const char*>(BATON_GL(glGetString)(GL_VERSION));
    const std::string_view version = text == nullptr ? "" : text;
    if (!version.starts_with("4.") || version < "4.5") return false;
    GLint profile = 0;
    BATON_GL(glGetIntegerv)(GL_CONTEXT_PROFILE_MASK, &profile);
    return (profile & GL_CONTEXT_CORE_PROFILE_BIT) != 0;
}

bool is_in_delicate_state() {
    static const auto get_integer = BATON_GL(glGetIntegerv);
    static const auto get_query = BATON_GL(glGetQueryiv);
    static const auto get_program = BATON_GL(glGetProgramiv);
    static const auto get_stage = BATON_GL(glGetProgramStageiv);
    const auto ask = [](auto function, auto... arguments) {
        GLint answer = 0;
        function(arguments..., &answer);
        return answer;
    };
    bool found = ask(get_integer, GL_TRANSFORM_FEEDBACK_ACTIVE) != 0;
    for (const GLenum counter : {GL_SAMPLES_PASSED, GL_ANY_SAMPLES_PASSED,
                                 GL_ANY_SAMPLES_PASSED_CONSERVATIVE, GL_PRIMITIVES_GENERATED})
        found |= ask(get_query, counter, GL_CURRENT_QUERY) != 0;
    const GLint program = ask(get_integer, GL_CURRENT_PROGRAM);
    if (found || program == 0) return found;
    // A change of program frees one that is deleted, and forgets the choice of subroutines.
    found = ask(get_program, program, GL_DELETE_STATUS) != 0 ||
            ask(get_program, program, GL_LINK_STATUS) == 0;
    for (const GLenum stage : {GL_VERTEX_SHADER, GL_FRAGMENT_SHADER})
        found = found || ask(get_stage, program, stage, GL_ACTIVE_SUBROUTINE_UNIFORMS) != 0;
    return found;
}

}  // namespace baton::inject
