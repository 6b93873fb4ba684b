// OpenCL C to CUDA C++, on tokens. Types, operators and built-ins come from cuda/*.cuh; only what
// C++ cannot be taught is rewritten here.
#include "core/text.hpp"
#include "effect/subset.hpp"
#include "plan/dialect.hpp"

namespace baton::plan {
namespace {

using effect::assignments;
using effect::Token;
using effect::Tokens;

/// Collects text to put around tokens, so that indices hold while the code is read.
class Rewriter {
public:
    explicit Rewriter(Tokens code)
        : code_(std::move(code)), before_(code_.size()), after_(code_.size()) {}

    Tokens run() {
        int depth = 0;
        for (std::size_t i = 0; i < code_.size(); ++i) {
            const Token& token = code_[i];
            const bool users = token.at.source != nullptr;
            depth += token.is("{") && (depth > 0 || peek(code_, i - 1).is(")")) ? 1
                     : token.is("}") && depth > 0                               ? -1
                                                                                : 0;
            if (token.is("(")) literal(i);
            if (token.is_any(". ->")) swizzle(i + 1);
            if (token.kind == Token::Kind::member && !peek(code_, i - 1).is_any(". ->")) field(i);
            if (token.is("?") && users && depth > 0) choice(i);
            if (token.is_any("<< >> <<= >>=") && users) shift(i);
            if (token.kind == Token::Kind::identifier) word(i);
        }
        for (std::size_t i = 0; i < code_.size(); ++i) {
            if (const auto found = spelt_.find(i); found != spelt_.end())
                code_[i].text = found->second;
            code_[i].text = before_[i] + code_[i].text + after_[i];
        }
        return std::move(code_);
    }

private:
    /// `(float4)(a, b, c, d)` would be a cast of a comma expression. Braces also keep the order
    /// in which the parts are evaluated.
    void literal(std::size_t open) {
        const std::size_t name = open + (peek(code_, open + 1).is("struct") ? 2 : 1);
        if (!peek(code_, name + 1).is(")") || code_[name].kind != Token::Kind::identifier) return;
        const Token& next = peek(code_, name + 2);
        const Token& previous = peek(code_, open - 1);
        if (previous.kind == Token::Kind::identifier && !previous.is_any("return else do")) return;
        const bool vector = next.is("(") && (effect::is_vector_type(code_[name].text) ||
                                             aliases_.contains(code_[name].text));
        if (!vector && !next.is("{")) return;
        for (std::size_t i = open; i < name; ++i) spelt_[i] = "";
        spelt_[name + 1] = "";
        spelt_[name + 2] = "{";
        spelt_[partner(code_, name + 2)] = "}";
    }

    /// The template argument for a swizzle of several components; empty for any other name.
    static std::string lanes_of(const std::string& name) {
        if (is_one_of(name, "lo hi even odd")) return "bt_" + name;
        if (name.size() < 2 || name.size() > 4 ||
            name.find_first_not_of("xyzw") != std::string::npos)
            return "";
        std::string lanes;
        for (const char lane : name)
            lanes += lane == 'w' ? '4' : static_cast<char>('1' + lane - 'x');
        return lanes;
    }

    /// A field that is named like a swizzle gets the calls that its uses are rewritten to.
    void field(std::size_t index) {
        const std::string lanes = lanes_of(code_[index].text);
        std::size_t end = index;
        while (end < code_.size() && !code_[end].is(";")) ++end;
        if (!lanes.empty() && end < code_.size())
            after_[end] += fmt::format(" BT_FIELD({}, {})", code_[index].text, lanes);
    }

    /// `.xzy` becomes `.get<132>()`, or `.set<132>()` where it is assigned.
    void swizzle(std::size_t index) {
        const std::string lanes = lanes_of(peek(code_, index).text);
        if (lanes.empty()) return;
        std::size_t next = index + 1;
        while (peek(code_, next).is(")") && !is_header(partner(code_, next))) ++next;
        const bool assigned = peek(code_, next).is_any(assignments) ||
                              peek(code_, next).is_any("++ --") || is_incremented(index);
        spelt_[index] = fmt::format("{}<{}>()", assigned ? "set" : "get", lanes);
    }

    /// True if `++` or `--` stands before the operand that ends at `last`.
    [[nodiscard]] bool is_incremented(std::size_t last) const {
        std::size_t i = last;
        while (peek(code_, i).is_any(". -> ]") || peek(code_, i).kind == Token::Kind::member ||
               peek(code_, i).kind == Token::Kind::identifier) {
            i = (code_[i].is("]") ? partner(code_, i) : i) - 1;
        }
        return peek(code_, i).is_any("++ --");
    }

    [[nodiscard]] bool is_header(std::size_t open) const {
        return peek(code_, open - 1).is_any("if for while switch");
    }

    /// The last token of the operand that starts at `first` and stops before one of `stops`.
    [[nodiscard]] std::size_t operand_end(std::size_t first, std::string_view stops) const {
        int open_choices = 0;
        std::size_t i = first;
        for (; i < code_.size() && !code_[i].is_any(") ] } ;"); ++i) {
            if (open_choices == 0 && (code_[i].is_any(stops) || code_[i].is(":"))) {
                // `&` after an operator takes an address.
                if (!code_[i].is("&") || code_[i - 1].kind != Token::Kind::symbol ||
                    code_[i - 1].is_any(") ]"))
                    break;
            }
            open_choices += code_[i].is("?") ? 1 : code_[i].is(":") ? -1 : 0;
            if (code_[i].is_any("( [ {")) i = partner(code_, i);
        }
        return i - 1;
    }

    /// With a vector condition, `?:` chooses each component, and C++ cannot overload it.
    void choice(std::size_t question) {
        std::size_t first = question;
        for (; first > 0; --first) {
            const Token& token = code_[first - 1];
            if (token.is_any("( [ { } , ; ? : return else do case") || token.is_any(assignments))
                break;
            if (!token.is_any(") ]")) continue;
            const std::size_t open = partner(code_, first - 1);
            if (is_header(open)) break;
            first = open + 1;
        }
        const std::size_t colon = operand_end(question + 1, "") + 1;
        if (first == question || !peek(code_, colon).is(":")) return;
        const std::size_t last = operand_end(colon + 1, ",");
        before_[first] += "BT_CHOOSE((";
        spelt_[question] = "), (";
        spelt_[colon] = "), (";
        code_[question].space_before = code_[question + 1].space_before = false;
        code_[colon].space_before = code_[colon + 1].space_before = false;
        after_[last].insert(0, "))");
    }

    /// OpenCL takes a shift's count modulo the width; CUDA does not.
    void shift(std::size_t op) {
        const std::size_t last = operand_end(
            op + 1, code_[op].text.ends_with('=') ? "," : ", ? << >> < > <= >= == != & ^ | && ||");
        std::string count = peek(code_, op + 1).text;
        if (count.ends_with('u') || count.ends_with('U')) count.pop_back();
        if (last == op || (last == op + 1 && to_integer(count).value_or(32) < 32)) return;
        before_[op + 1] += "bt_shift(";
        after_[last].insert(0, ")");
    }

    void word(std::size_t index) {
        const Token& token = code_[index];
        const std::string& text = token.text;
        if (token.is("typedef") && (effect::is_vector_type(peek(code_, index + 1).text) ||
                                    aliases_.contains(peek(code_, index + 1).text))) {
            aliases_.insert(peek(code_, index + 2).text);
        }
        if (token.is_any("global __global private __private")) spelt_[index] = "";
        if (token.is("__constant")) spelt_[index] = "const";
        if (token.is("restrict")) spelt_[index] = "__restrict__";
        if (token.is("__local")) spelt_[index] = peek(code_, index + 3).is("[") ? "__shared__" : "";
        if (!peek(code_, index + 1).is("(")) return;
        if (token.is("barrier")) {
            spelt_[index] = "__syncthreads";
            spelt_[index + 2] = "";
        } else if (text.starts_with("as_") && (effect::is_scalar_type(text.substr(3)) ||
                                               effect::is_vector_type(text.substr(3)))) {
            spelt_[index] = fmt::format("bt_as<{}>", text.substr(3));
        } else if (const effect::Conversion to = effect::parse_conversion(text); !to.type.empty()) {
            spelt_[index] = fmt::format("bt_convert{}<{}{}>", to.saturate ? "_sat" : "", to.type,
                                        to.rounding.empty() ? "" : ", bt_" + to.rounding);
        }
    }

    Tokens code_;
    std::vector<std::string> before_;
    std::vector<std::string> after_;
    std::map<std::size_t, std::string> spelt_;
    std::set<std::string> aliases_;  ///< The users' own names for vector types.
};

}  // namespace

Tokens to_cuda(Tokens code) {
    return Rewriter(std::move(code)).run();
}

}  // namespace baton::plan
