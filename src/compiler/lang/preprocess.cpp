#include "compiler/lang/preprocess.hpp"

#include <algorithm>

#include "compiler/lang/macros.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"

namespace baton::lang {
namespace {

std::string comment_text(const Token& comment) {
    std::string_view text = std::string_view(comment.text).substr(2);
    if (comment.text.starts_with("/*")) text.remove_suffix(2);
    std::string joined;
    for (const std::string_view word : words(text)) {
        if (word.find_first_not_of("*/") == std::string_view::npos) continue;
        joined.append(joined.empty() ? "" : " ").append(word);
    }
    return joined;
}

std::string opening_comment(const Tokens& tokens) {
    std::vector<std::string> lines;
    for (const Token& token : tokens) {
        if (token.kind != Token::Kind::comment || (!lines.empty() && token.lines_before > 1)) break;
        std::string line = comment_text(token);
        if (line.empty()) break;
        lines.push_back(std::move(line));
    }
    return join(lines, " ");
}

std::string joined_text(const Tokens& tokens) {
    std::string text;
    for (const Token& token : tokens) {
        text += (token.space_before && !text.empty() ? " " : "") + token.text;
    }
    return text;
}

std::vector<Tokens> split_words(const Tokens& line) {
    constexpr std::string_view operators = "+ - * / % << >> < > <= >= == != && || | ^ : ,";
    std::vector<Tokens> words;
    int depth = 0;
    bool in_value = false;
    for (const Token& token : line) {
        const bool continues =
            !words.empty() &&
            (!token.space_before || depth > 0 || token.is("=") || words.back().back().is("=") ||
             (in_value && (token.is_any(operators) || words.back().back().is_any(operators))));
        if (!continues) words.emplace_back();
        in_value = (continues && in_value) || token.is("=");
        words.back().push_back(token);
        depth += token.is_any("{ (") ? 1 : token.is_any("} )") ? -1 : 0;
    }
    return words;
}

class Preprocessor {
public:
    Preprocessor(const Includer& includer, const std::set<std::string>& defined,
                 std::size_t most_tokens)
        : includer_(includer), most_tokens_(most_tokens) {
        for (const std::string& name : defined)
            macros_.define(lex(name.find(' ') == name.npos ? name + " 1" : name));
    }

    void read(const std::shared_ptr<const Source>& source, int depth) {
        const Tokens tokens = lex(source);
        if (depth == 0) result.description = opening_comment(tokens);
        tokens_read_ += tokens.size() + 100;
        if (tokens_read_ > most_tokens_) error_at({source, 1, 1}, "too much code");

        std::vector<Branch> branches;
        Tokens pending;
        for (std::size_t i = 0; i < tokens.size();) {
            Directive line;
            const int lines_before = tokens[i].lines_before;
            do {
                if (tokens[i].kind == Token::Kind::comment) {
                    line.comment = comment_text(tokens[i]);
                } else {
                    line.arguments.push_back(tokens[i]);
                    line.arguments.back().space_before |=
                        peek(tokens, i - 1).kind == Token::Kind::comment;
                }
                ++i;
            } while (i < tokens.size() && tokens[i].lines_before == 0);

            Tokens& words = line.arguments;
            if (words.empty()) continue;
            if (!words[0].is("#")) {
                words[0].lines_before = lines_before;
                if (live(branches)) pending.insert(pending.end(), words.begin(), words.end());
            } else if (words.size() > 1) {
                flush(pending);
                line.name = words[1];
                words.erase(words.begin(), words.begin() + 2);
                if (!branch(line, branches) && live(branches)) obey(line, *source, depth);
            }
        }
        if (!branches.empty()) error_at(branches.back().at, "this #if has no #endif");
        flush(pending);
    }

    /// Bindings stand at the top by custom, so they also see the macros that follow them.
    void expand_late_macros() {
        for (Directive& directive : result.directives) {
            for (Word& word : directive.words) word.value = macros_.expand(word.value);
            if (directive.name.is_any("launch call"))
                directive.expanded = macros_.expand(directive.arguments);
        }
    }

    Preprocessed result;

private:
    struct Branch {
        Location at;
        bool live = false;
        bool settled = false;  ///< No later arm can be taken.
    };

    static bool live(const std::vector<Branch>& branches) {
        return branches.empty() || branches.back().live;
    }

    void flush(Tokens& pending) {
        const Tokens expanded = macros_.expand(pending);
        result.code.insert(result.code.end(), expanded.begin(), expanded.end());
        if (result.code.size() > most_tokens_) error_at(pending[0].at, "too much code");
        pending.clear();
    }

    static const Tokens& operands(const Directive& line) {
        if (line.arguments.empty()) error_at(line.name.at, "#{} needs more", line.name.text);
        return line.arguments;
    }

    bool holds(const Directive& line) {
        if (line.name.is("else")) return true;
        if (line.name.is_any("if elif")) return macros_.evaluate(line.arguments, line.name.at);
        return macros_.defined(operands(line)[0].text) == line.name.is("ifdef");
    }

    /// Returns false if the line is not a conditional.
    bool branch(const Directive& line, std::vector<Branch>& branches) {
        if (line.name.is_any("if ifdef ifndef")) {
            branches.push_back({.at = line.name.at, .settled = !live(branches)});
        } else if (!line.name.is_any("elif else endif")) {
            return false;
        }
        if (branches.empty()) error_at(line.name.at, "#{} without #if", line.name.text);
        if (line.name.is("endif")) {
            branches.pop_back();
            return true;
        }
        Branch& current = branches.back();
        current.live = !current.settled && holds(line);
        current.settled |= current.live;
        return true;
    }

    void include(const Directive& line, const Source& from, int depth) {
        const std::string quoted = joined_text(operands(line));
        const Location& at = line.arguments[0].at;
        if (quoted.size() < 3 ||
            !is_one_of(std::string{quoted.front(), quoted.back()}, "\"\" <>")) {
            error_at(at, "expected a file name in quotes");
        }
        if (depth >= limits::include_depth) {
            error_at(at, "includes are nested more than {} deep", limits::include_depth);
        }
        const auto source = includer_(quoted.substr(1, quoted.size() - 2), from);
        if (!source) error_at(at, "cannot find {} beside this file or among the built-ins", quoted);
        if (once_.contains(source->path)) return;
        if (line.name.is("import")) once_.insert(source->path);
        read(source, depth + 1);
    }

    void obey(const Directive& line, const Source& from, int depth) {
        if (line.name.is("define")) {
            macros_.define(operands(line));
        } else if (line.name.is("undef")) {
            macros_.undefine(operands(line)[0].text);
        } else if (line.name.is_any("include import")) {
            include(line, from, depth);
        } else if (line.name.is("error")) {
            error_at(line.name.at, "{}", joined_text(line.arguments));
        } else if (line.name.is("pragma")) {
            // The compilers choose their own unrolling, and doubles are always enabled.
            const Token& pragma = operands(line)[0];
            if (!pragma.is_any("once unroll OPENCL")) error_at(pragma.at, "unsupported #pragma");
            if (pragma.is("once")) once_.insert(from.path);
        } else {
            Directive& kept = result.directives.emplace_back(line);
            for (const Tokens& word : split_words(line.arguments)) {
                const auto equals = std::ranges::find(word, "=", &Token::text);
                const Tokens value(equals == word.end() ? word.begin() : equals + 1, word.end());
                kept.words.push_back({text_of_tokens(word), word[0].at, macros_.expand(value)});
            }
        }
    }

    const Includer& includer_;
    std::size_t most_tokens_;
    Macros macros_;
    std::set<std::string> once_;
    std::size_t tokens_read_ = 0;
};

}  // namespace

std::string text_of_tokens(const Tokens& tokens) {
    std::string text;
    for (const Token& token : tokens) {
        // The numbers of "{1 2}" must not run together.
        const bool apart = token.space_before && token.kind == Token::Kind::number &&
                           text.find_last_of("{,=-+/@") + 1 != text.size();
        text += (apart ? " " : "") + token.text;
    }
    return text;
}

Preprocessed preprocess(const std::shared_ptr<const Source>& source, const Includer& includer,
                        const std::set<std::string>& defined, std::size_t most_tokens) {
    Preprocessor preprocessor(includer, defined, most_tokens);
    preprocessor.read(source, 0);
    preprocessor.expand_late_macros();
    return std::move(preprocessor.result);
}

}  // namespace baton::lang
