// Recursive descent over OpenCL C. After an error it goes on from the next statement.
#include <algorithm>
#include <map>

#include "compiler/lang/cursor.hpp"
#include "compiler/lang/diagnostics.hpp"
#include "compiler/lang/syntax.hpp"
#include "compiler/lang/type.hpp"
#include "core/error.hpp"

namespace baton::lang {
namespace {

using Kind = Syntax::Kind;

constexpr std::string_view storage_words = "static inline typedef";
constexpr std::string_view integer_words = "signed unsigned char short int long";
constexpr std::string_view statement_words =
    "break case continue default do else for if return sizeof switch while";

/// 0 for what is not a binary operator.
int precedence_of(const Token& token) {
    constexpr std::array<std::string_view, 10> levels{
        "||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %"};
    if (token.kind != Token::Kind::symbol) return 0;
    const auto* found =
        std::ranges::find_if(levels, [&](std::string_view level) { return token.is_any(level); });
    return found == levels.end() ? 0 : static_cast<int>(found - levels.begin()) + 1;
}

/// Takes its parts by value, since a list in braces would copy them.
template <class... Parts>
Syntax node(Kind kind, const Token* token, Parts... parts) {
    Syntax made{kind, token};
    (made.parts.push_back(std::move(parts)), ...);
    return made;
}

class Parser : Cursor {
public:
    Parser(const Tokens& tokens, const std::set<std::string>& types) : Cursor(tokens), scopes_(1) {
        for (const std::string& name : types) scopes_[0][name] = Meaning::vector;
    }

    std::vector<Syntax> file() {
        std::vector<Syntax> items;
        while (!at_end()) {
            if (!accept(";")) recovering([&] { items.push_back(item()); });
        }
        raise_errors();
        return items;
    }

    Syntax whole_expression() {
        Syntax result = initialiser();
        if (!at_end()) unexpected("an operator");
        return result;
    }

private:
    /// C cannot be parsed without knowing which names are types. OpenCL C also reads
    /// `(T)(a).x` differently if T is a vector.
    enum class Meaning { value, type, vector };

    void recovering(const std::function<void()>& work) {
        const std::size_t scopes = scopes_.size();
        if (!attempt(work)) scopes_.resize(scopes);
    }

    [[nodiscard]] Meaning meaning_of(const Token& token) const {
        if (token.kind != Token::Kind::identifier) return Meaning::value;
        for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
            if (const auto found = scope->find(token.text); found != scope->end())
                return found->second;
        }
        const std::optional<Type> type = built_in_type(token.text, 32);
        return !type ? Meaning::value : type->is_vector() ? Meaning::vector : Meaning::type;
    }

    static bool is_specifier(const Token& token) {
        return token.is_any(qualifiers) || token.is_any(storage_words) ||
               token.is_any(integer_words) || token.is_any("struct enum");
    }
    static bool is_name(const Token& token) {
        return token.kind == Token::Kind::identifier && !is_specifier(token) &&
               !token.is_any(statement_words);
    }
    [[nodiscard]] bool starts_type(std::size_t count = 0) const {
        return is_specifier(ahead(count)) || meaning_of(ahead(count)) != Meaning::value;
    }
    /// Two names in a row can only be a declaration, whose type the checker will not know.
    [[nodiscard]] bool starts_unknown_type() const {
        return is_name(ahead()) && ahead(1).kind == Token::Kind::identifier &&
               !ahead(1).is_any(statement_words);
    }

    const Token* name(std::string_view what) {
        if (!is_name(ahead())) unexpected(what);
        return take();
    }

    // ---- Declarations

    Syntax tagged() {
        const Deeper deeper(*this);
        const bool is_record = ahead().is("struct");
        Syntax result =
            node(is_record ? Kind::record : Kind::enumeration, take(), Syntax{}, Syntax{});
        if (!ahead().is("{")) result.parts[0] = node(Kind::name, name("a name or '{'"));
        if (!ahead().is("{")) return result;
        Syntax& body = result.parts[1] = node(Kind::list, take());
        while (!accept("}")) {
            if (is_record) {
                if (!accept(";")) body.parts.push_back(declaration(false));
                continue;
            }
            const Token* item = name("a name");
            scopes_.back()[item->text] = Meaning::value;
            body.parts.push_back(node(Kind::link, item, accept("=") ? conditional() : Syntax{}));
            if (!ahead().is("}")) expect(",");
        }
        return result;
    }

    Syntax specifiers() {
        Syntax result = node(Kind::specifiers, &here());
        for (bool has_type = false;;) {
            if (ahead().is_any("struct enum")) {
                result.parts.push_back(tagged());
                has_type = true;
            } else if (is_specifier(ahead())) {
                has_type |= ahead().is_any(integer_words);
                result.parts.push_back(node(Kind::name, take()));
            } else if (!has_type && (starts_type() || starts_unknown_type())) {
                // An unknown word before a type is another language's qualifier.
                has_type = starts_type() || !starts_type(1) || ahead(2).is_any(", ) ; = [");
                result.parts.push_back(node(Kind::name, take()));
            } else if (has_type) {
                return result;
            } else {
                unexpected("a type");
            }
        }
    }

    Syntax parameters() {
        Syntax result = node(Kind::parameters, take());
        if (ahead().is("void") && ahead(1).is(")")) take();
        while (!accept(")")) {
            if (!result.parts.empty()) expect(",");
            result.parts.push_back(type_name());
            if (ahead().is("=")) error_at(here().at, "OpenCL C has no default arguments");
        }
        return result;
    }

    /// With no name, it has no token.
    Syntax declarator() {
        Deeper deeper(*this);
        Syntax result = node(Kind::declarator, nullptr, Syntax{});
        for (; ahead().is("*"); deeper.again()) {
            Syntax& pointer = result.parts.emplace_back(node(Kind::pointer, take()));
            while (ahead().is_any(qualifiers)) pointer.parts.push_back(node(Kind::name, take()));
        }
        if (ahead().is_any("& &&"))
            error_at(here().at, "OpenCL C has no references; use a pointer");
        Syntax inner;
        if (ahead().is("(") && ahead(1).is("*") && accept("(")) {
            inner = declarator();
            result.token = inner.token;
            expect(")");
        } else if (is_name(ahead())) {
            result.token = take();
        }
        const auto first_suffix = std::ssize(result.parts);
        for (; ahead().is("[") || (ahead().is("(") && result.token != nullptr); deeper.again()) {
            if (ahead().is("(")) {
                result.parts.push_back(parameters());
                continue;
            }
            const Token* open = take();
            while (ahead().is_any(qualifiers) || ahead().is("static")) take();
            result.parts.push_back(
                node(Kind::array, open, ahead().is("]") ? Syntax{} : assignment()));
            expect("]");
        }
        std::reverse(result.parts.begin() + first_suffix, result.parts.end());
        for (std::size_t i = 1; i < inner.parts.size(); ++i)
            result.parts.push_back(std::move(inner.parts[i]));
        return result;
    }

    Syntax type_name() {
        Syntax result = node(Kind::type_name, &here(), specifiers());
        result.parts.push_back(declarator());
        return result;
    }

    [[nodiscard]] bool is_vector(const Syntax& specified, const Syntax& declared) const {
        return declared.parts.size() == 1 &&
               std::ranges::any_of(specified.parts, [&](const Syntax& word) {
                   return meaning_of(*word.token) == Meaning::vector;
               });
    }

    Syntax initialiser() {
        if (!ahead().is("{")) return assignment();
        const Deeper deeper(*this);
        Syntax list = node(Kind::list, take());
        while (!accept("}")) {
            if (ahead().is_any(". ["))
                error_at(here().at, "designated initialisers are not supported; list the values");
            list.parts.push_back(initialiser());
            if (!ahead().is("}")) expect(",");
        }
        return list;
    }

    Syntax function(Syntax specified, Syntax declared) {
        scopes_.emplace_back();
        for (const Syntax& parameter : declared.parts.back().parts) {
            if (const Token* token = parameter.parts[1].token)
                scopes_.back()[token->text] = Meaning::value;
        }
        const Token* token = declared.token;
        Syntax result =
            node(Kind::function, token,
                 node(Kind::type_name, token, std::move(specified), std::move(declared)), block());
        scopes_.pop_back();
        return result;
    }

    /// A struct's members do not enter the scope.
    Syntax declaration(bool scoped = true) {
        Syntax result = node(Kind::declaration, &here(), specifiers());
        const bool names_types = std::ranges::any_of(
            result.parts[0].parts, [](const Syntax& word) { return word.token->is("typedef"); });
        for (bool more = !ahead().is(";"); more; more = accept(",")) {
            Syntax declared = declarator();
            if (declared.token == nullptr) unexpected("a name");
            if (ahead().is(":")) error_at(here().at, "bit fields are not supported");
            if (scoped) {
                const Meaning meaning = !names_types                           ? Meaning::value
                                        : is_vector(result.parts[0], declared) ? Meaning::vector
                                                                               : Meaning::type;
                scopes_.back()[declared.text()] = meaning;
            }
            if (ahead().is("{") && declared.parts.back().is(Kind::parameters)) {
                if (scopes_.size() > 1 || !scoped)
                    error_at(declared.at(), "a function can be defined only outside all braces");
                return function(std::move(result.parts[0]), std::move(declared));
            }
            if (accept("=")) declared.parts[0] = initialiser();
            result.parts.push_back(std::move(declared));
        }
        expect(";");
        return result;
    }

    Syntax item() {
        if (!accept("@")) return declaration();
        if (!ahead().is_any("KERNEL WRITEBACK"))
            error_at(previous().at, "'@{}' works only in a pass or a function", ahead().text);
        Syntax result = node(Kind::kernel, take(), Syntax{}, Syntax{}, Syntax{}, Syntax{});
        if (ahead().kind == Token::Kind::identifier && !ahead(1).is("("))
            result.parts[0] = node(Kind::name, take());
        for (;;) {
            if (result.parts[2].is(Kind::nothing) && accept("levels")) {
                expect("(");
                result.parts[2] = node(Kind::list, &previous(), assignment());
                expect(",");
                result.parts[2].parts.push_back(assignment());
                expect(")");
            } else if (result.parts[3].is(Kind::nothing) && accept("repeat")) {
                result.parts[3] = bracketed();
            } else {
                break;
            }
        }
        if (!ahead().is("{")) error_at(result.at(), "expected '{{' after @{}", result.text());
        result.parts[1] = block();
        return result;
    }

    // ---- Statements

    Syntax block() {
        Syntax result = node(Kind::block, take());
        scopes_.emplace_back();
        while (!accept("}")) recovering([&] { result.parts.push_back(statement()); });
        scopes_.pop_back();
        return result;
    }

    Syntax bracketed() {
        expect("(");
        Syntax inner = expression();
        expect(")");
        return inner;
    }

    Syntax expression_before(std::string_view end) {
        Syntax result = ahead().is(end) ? Syntax{} : expression();
        expect(end);
        return result;
    }

    Syntax simple_statement() {
        if ((starts_type() && !(ahead(1).is("(") && !ahead(2).is("*"))) || starts_unknown_type())
            return declaration();
        const Token* first = &here();
        return node(Kind::expression, first, expression_before(";"));
    }

    Syntax loop() {
        Syntax result = node(Kind::loop, take(), Syntax{}, Syntax{}, Syntax{}, Syntax{});
        scopes_.emplace_back();
        if (result.text() == "for") {
            expect("(");
            result.parts[0] = simple_statement();
            result.parts[1] = expression_before(";");
            result.parts[2] = expression_before(")");
        }
        if (result.text() == "while") result.parts[1] = bracketed();
        result.parts[3] = statement();
        scopes_.pop_back();
        if (result.text() != "do") return result;
        expect("while");
        result.parts[1] = bracketed();
        expect(";");
        return result;
    }

    Syntax statement() {
        const Deeper deeper(*this);
        if (ahead().is("{")) return block();
        if (ahead().is_any("for while do")) return loop();
        // Nothing can jump to a label, so it means nothing.
        if (is_name(ahead()) && ahead(1).is(":")) skip(2);
        if (!ahead().is_any("if switch case default break continue return"))
            return simple_statement();
        const Token* word = take();
        if (word->is_any("break continue return"))
            return node(Kind::jump, word, expression_before(";"));
        if (word->is_any("case default")) {
            Syntax label = node(Kind::label, word, word->is("case") ? conditional() : Syntax{});
            expect(":");
            return label;
        }
        Syntax result = node(word->is("if") ? Kind::if_else : Kind::cases, word, bracketed());
        if (word->is("switch") && !ahead().is("{")) unexpected("'{'");
        result.parts.push_back(statement());
        if (word->is("if")) result.parts.push_back(accept("else") ? statement() : Syntax{});
        return result;
    }

    // ---- Expressions

    void arguments(Syntax& to) {
        expect("(");
        for (bool more = !ahead().is(")"); more; more = accept(","))
            to.parts.push_back(assignment());
        expect(")");
    }

    Syntax primary() {
        if (ahead().is("(")) return bracketed();
        if (ahead().kind == Token::Kind::number) return node(Kind::number, take());
        if (ahead().kind == Token::Kind::character) return node(Kind::character, take());
        if (ahead().is("@")) {
            if (ahead(1).kind != Token::Kind::identifier)
                error_at(here().at, "expected a name after '@'");
            const Token* mark = take();
            return node(Kind::reference, mark, node(Kind::name, take()));
        }
        if (starts_type() && ahead(1).is("(")) {
            error_at(here().at, "OpenCL C writes this ({})(...), with the type in brackets",
                     here().text);
        }
        if (starts_type()) unexpected("a value");
        return node(Kind::name, name("a value"));
    }

    Syntax postfix(Syntax operand) {
        for (Deeper deeper(*this); ahead().is_any("( [ . -> ++ --"); deeper.again()) {
            if (ahead().is("(")) {
                operand = node(Kind::call, &here(), std::move(operand));
                arguments(operand);
                continue;
            }
            const Token* mark = take();
            if (mark->is("[")) {
                operand = node(Kind::subscript, mark, std::move(operand), expression());
                expect("]");
            } else if (mark->is_any("++ --")) {
                operand = node(Kind::postfix, mark, std::move(operand));
            } else {
                if (mark->is("->")) operand = node(Kind::prefix, mark, std::move(operand));
                if (ahead().kind != Token::Kind::identifier) unexpected("a member's name");
                operand = node(Kind::member, take(), std::move(operand));
            }
        }
        return operand;
    }

    Syntax cast() {
        Syntax result = node(Kind::cast, take());
        const Syntax& type = result.parts.emplace_back(type_name());
        expect(")");
        if (ahead().is("{")) {
            result.parts.push_back(initialiser());
            return postfix(std::move(result));
        }
        if (ahead().is("(") && !starts_type(1) && is_vector(type.parts[0], type.parts[1])) {
            result.kind = Kind::vector;
            arguments(result);
            return postfix(std::move(result));
        }
        result.parts.push_back(unary());
        return result;
    }

    [[nodiscard]] bool starts_cast() const {
        // In `(vec3)(...)` the checker names the type, and in `(float(x))` `primary` the mistake.
        if (!ahead().is("(")) return false;
        return starts_type(1) && !(ahead(2).is("(") && !ahead(3).is("*"));
    }

    Syntax unary() {
        const Deeper deeper(*this);
        if (starts_cast()) return cast();
        if (!ahead().is_any("+ - ! ~ * & ++ -- sizeof")) return postfix(primary());
        const Token* mark = take();
        if (!mark->is("sizeof")) return node(Kind::prefix, mark, unary());
        if (!starts_cast()) return node(Kind::size_of, mark, unary());
        take();
        Syntax result = node(Kind::size_of, mark, type_name());
        expect(")");
        return result;
    }

    /// A run of operators is one node, so that a long sum does not make a deep tree.
    Syntax binary(int least) {
        Syntax left = unary();
        if (precedence_of(ahead()) < least) return left;
        Syntax chain = node(Kind::chain, &here(), std::move(left));
        while (precedence_of(ahead()) >= least) {
            const Token* mark = take();
            chain.parts.push_back(node(Kind::link, mark, binary(precedence_of(*mark) + 1)));
        }
        return chain;
    }

    Syntax conditional() {
        Syntax test = binary(1);
        if (!ahead().is("?")) return test;
        const Deeper deeper(*this);
        Syntax result = node(Kind::conditional, take(), std::move(test));
        result.parts.push_back(expression());
        expect(":");
        result.parts.push_back(conditional());
        return result;
    }

    Syntax assignment() {
        Syntax left = conditional();
        if (!ahead().is_any(assignments)) return left;
        const Deeper deeper(*this);
        const Token* mark = take();
        return node(Kind::assignment, mark, std::move(left), assignment());
    }

    Syntax expression() {
        Syntax first = assignment();
        if (!ahead().is(",")) return first;
        Syntax chain = node(Kind::chain, &here(), std::move(first));
        while (ahead().is(",")) {
            const Token* comma = take();
            chain.parts.push_back(node(Kind::link, comma, assignment()));
        }
        return chain;
    }

    std::vector<std::map<std::string, Meaning>> scopes_;
};

}  // namespace

const Location& Syntax::start() const {
    const bool follows = is(Kind::postfix) || is(Kind::chain) || is(Kind::assignment) ||
                         is(Kind::conditional) || is(Kind::member) || is(Kind::subscript) ||
                         is(Kind::call) || (is(Kind::prefix) && text() == "->");
    return follows ? parts[0].start() : at();
}

SyntaxTree::SyntaxTree(Tokens tokens, const std::set<std::string>& types)
    : tokens_(std::move(tokens)), items_(Parser(tokens_, types).file()) {}

Syntax parse_expression(const Tokens& tokens) {
    return Parser(tokens, {}).whole_expression();
}

}  // namespace baton::lang
