// Each insertion is the start of an `if` that has its `else`, so it can stand before any statement,
// and nothing has to find where a statement ends.
#include "compiler/effect/glsl_loops.hpp"

#include "compiler/passes/guard.hpp"
#include "core/files.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"

#include <algorithm>
#include <set>

namespace baton::effect {
namespace {

/// Finds the loops that are plainly short. They go without a guard, so that a driver can unroll
/// them.
class ShortLoops {
public:
    explicit ShortLoops(const lang::Tokens& code) : code_(code) {
        for (std::size_t i = 0; i < code.size(); ++i) {
            const bool has_precision = peek(code, i + 1).is_any("highp mediump lowp");
            if (code[i].is_any("out inout"))
                written_types_.insert(peek(code, i + (has_precision ? 2 : 1)).text);
        }
        has_integer_outputs_ = std::ranges::any_of(code, [](const lang::Token& each) {
            return each.is_any("frexp uaddCarry usubBorrow umulExtended imulExtended");
        });
    }

    /// `start` is the index of a `for`. Ask in the order of the code.
    bool is_short(std::size_t start) {
        while (!around_.empty() && around_.back().first < start) around_.pop_back();
        const std::size_t close = partner(code_, start + 1);
        const std::int64_t trips =
            trips_of(start + 2, close) * (around_.empty() ? 1 : around_.back().second);
        const std::size_t end = trips > 0 && trips <= most_trips ? end_of_body(close + 1) : 0;
        if (end == 0 || may_change(code_[start + 2].text, code_[start + 3].text, close + 1, end))
            return false;
        around_.emplace_back(end, trips);
        return true;
    }

private:
    static constexpr std::int64_t most_trips =
        128;  ///< Of a loop, and of the short ones around it.

    /// For the head "int i = A; i < B; ++i" and its kin; else 0.
    [[nodiscard]] std::int64_t trips_of(std::size_t at, std::size_t close) const {
        const std::string counter = peek(code_, at + 1).text;
        const auto take = [&](std::string_view spellings) {
            const bool found = peek(code_, at).is_any(spellings);
            if (found) ++at;
            return found;
        };
        const auto take_number = [&] {
            const int sign = take("-") ? -1 : 1;
            const std::optional<std::int64_t> number = to_integer(peek(code_, at++).text);
            return number && *number < 1000 ? std::optional(sign * *number) : std::nullopt;
        };
        if (!take("int") || !take(counter) || !take("=")) return 0;
        const std::optional<std::int64_t> first = take_number();
        if (!take(";") || !take(counter)) return 0;
        const int inclusive = peek(code_, at).is("<=") ? 1 : 0;
        const std::optional<std::int64_t> last = take("< <=") ? take_number() : std::nullopt;
        const bool steps = take(";") && (take("++") ? take(counter) : take(counter) && take("++"));
        return first && last && steps && at == close ? *last - *first + inclusive : 0;
    }

    /// 0 unless the statement is a block, a plain one, or a `for` around such.
    [[nodiscard]] std::size_t end_of_body(std::size_t at) const {
        while (peek(code_, at).is("for") && peek(code_, at + 1).is("("))
            at = partner(code_, at + 1) + 1;
        if (peek(code_, at).is("{")) return partner(code_, at);
        if (peek(code_, at).is_any("if do while switch")) return 0;
        while (at < code_.size() && !code_[at].is(";")) ++at;
        return at;
    }

    [[nodiscard]] bool may_change(const std::string& type, const std::string& counter,
                                  std::size_t first, std::size_t end) const {
        const bool may_be_output = has_integer_outputs_ || written_types_.contains(type);
        for (std::size_t i = first; i < end; ++i) {
            if (!code_[i].is(counter)) continue;
            std::size_t before = i - 1;
            std::size_t after = i + 1;
            while (code_[before].is("(") && peek(code_, after).is(")") &&
                   code_[before - 1].kind != lang::Token::Kind::identifier)
                --before, ++after;
            const lang::Token& next = peek(code_, after);
            if (next.is_any(lang::assignments) || next.is_any("++ -- .") ||
                code_[before].is_any("++ --") ||
                (may_be_output && code_[before].is_any("( ,") && next.is_any(") ,")))
                return true;
        }
        return false;
    }

    const lang::Tokens& code_;
    std::set<std::string> written_types_;
    bool has_integer_outputs_ = false;
    std::vector<std::pair<std::size_t, std::int64_t>>
        around_;  ///< Each one's end, and its trips in all.
};

}  // namespace

void guard_loops(const lang::Tokens& code, Insertions& after, std::vector<lang::Location>& loops) {
    ShortLoops short_loops(code);
    for (std::size_t i = 1; i < code.size(); ++i) {
        if (code[i].is("discard")) after[i - 1] += " if (bt_end_loops()) ; else ";
        if (!code[i].is_any("for while") || !peek(code, i + 1).is("(")) continue;
        if (code[i].is("for") && short_loops.is_short(i)) continue;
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
