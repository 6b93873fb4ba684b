#include "compiler/lang/cursor.hpp"

#include "core/text.hpp"

namespace baton::lang {
namespace {

/// Brackets are checked first, so that recovery can rely on them.
void check_tokens(const Tokens& code) {
    std::vector<const Token*> open;
    for (const Token& token : code) {
        if (token.kind == Token::Kind::string) error_at(token.at, "effects cannot use strings");
        if (token.is_any(":: # ## $ ` \\ ' ...")) error_at(token.at, "stray '{}'", token.text);
        if (token.is_any("asm goto union") ||
            (token.text.starts_with("__") && !token.is_any(qualifiers)))
            error_at(token.at, "{}", outside_the_subset(token.text));
        if (token.is_any("( [ {")) open.push_back(&token);
        if (std::ssize(open) > limits::nesting)
            error_at(token.at, "this is nested more than {} deep", limits::nesting);
        if (!token.is_any(") ] }")) continue;
        if (open.empty()) error_at(token.at, "this '{}' closes nothing", token.text);
        if (!is_one_of(open.back()->text + token.text, "() [] {}")) {
            error_at(token.at, "found '{}', but the '{}' on line {} is still open", token.text,
                     open.back()->text, open.back()->at.line);
        }
        open.pop_back();
    }
    if (!open.empty()) error_at(open.back()->at, "this '{}' is never closed", open.back()->text);
}

}  // namespace

Cursor::Cursor(const Tokens& tokens) : tokens_(tokens) {
    check_tokens(tokens);
}

bool Cursor::accept(std::string_view text) {
    const bool found = ahead().is(text);
    next_ += found ? 1 : 0;
    return found;
}

void Cursor::expect(std::string_view text) {
    if (accept(text)) return;
    if (text != ";") unexpected(fmt::format("'{}'", text));
    Location after = previous().at;
    after.column += static_cast<int>(previous().text.size());
    // A new line is most likely a new statement, which can be read as it is.
    if (ahead().lines_before == 0 && !ahead().is("}")) unexpected("';'");
    errors_.add(located_error(after, "expected ';' here"));
}

void Cursor::unexpected(std::string_view wanted) const {
    if (at_end()) error_at(here().at, "expected {} after this", wanted);
    error_at(here().at, "expected {}, not '{}'", wanted, here().text);
}

bool Cursor::attempt(const std::function<void()>& work) {
    const std::size_t start = next_;
    if (errors_.attempt(work)) return true;
    const std::size_t failed = next_;
    for (next_ = start; !at_end() && !ahead().is("}");) {
        const std::size_t last = ahead().is_any("( [ {") ? partner(tokens_, next_) : next_;
        const bool is_body = ahead().is("{") && !peek(tokens_, next_ - 1).is("=");
        next_ = last + 1;
        if (next_ > failed && (is_body || tokens_[last].is(";")) && !ahead().is("else")) break;
    }
    return false;
}

}  // namespace baton::lang
