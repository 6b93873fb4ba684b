// Each insertion is the start of an `if` that has its `else`, so it can stand before any statement,
// and nothing has to find where a statement ends.
#include "compiler/effect/glsl_loops.hpp"

#include "compiler/passes/guard.hpp"
#include "core/files.hpp"
#include "core/limits.hpp"

namespace baton::effect {

void guard_loops(const lang::Tokens& code, Insertions& after, std::vector<lang::Location>& loops) {
    for (std::size_t i = 1; i < code.size(); ++i) {
        if (code[i].is("discard")) after[i - 1] += " if (bt_end_loops()) ; else ";
        if (!code[i].is_any("for while") || !peek(code, i + 1).is("(")) continue;
        const std::size_t close = partner(code, i + 1);
        const std::size_t number = loops.size();
        loops.push_back(code[i].at);
        const std::string is_spent = fmt::format("bt_is_spent(bt_count_{0}, {0})", number);
        // This is also how a `do` loop ends, and nothing can stand before that `while`.
        if (code[i].is("while") && peek(code, close + 1).is(";")) {
            after[i + 1] += fmt::format("!{} && (", is_spent);
            after[close] += ")";
        } else {
            after[i - 1] += fmt::format(" if (bt_start_loop(bt_count_{})) ; else ", number);
            after[close] += fmt::format(" if ({}) break; else ", is_spent);
        }
    }
}

std::string loop_guard_prelude(std::size_t loops) {
    std::string text = fmt::format(
        "#define BT_LOOPS {}\n#define BT_EACH {}\n#define BT_SHARED {}\n#define BT_NUMBER_BITS "
        "{}\n{}",
        loops, limits::loop_iterations, limits::shared_loop_iterations, passes::loop_number_bits,
        embedded("shaders/loop_guard.glsl"));
    for (std::size_t loop = 0; loop < loops; ++loop)
        text += fmt::format("int bt_count_{} = 0;\n", loop);
    return text;
}

}  // namespace baton::effect
