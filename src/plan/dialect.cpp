#include "plan/dialect.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include "core/files.hpp"
#include "core/text.hpp"

namespace baton::plan {
namespace {

using effect::Token;

/// True if the two tokens would read as one without a space between them.
bool would_merge(char left, char right) {
    const auto word = [](char c) {
        return c == '_' || (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z');
    };
    constexpr std::string_view operators = "+-*/<>=&|!%^";
    return (word(left) && word(right)) || (operators.find(left) != std::string_view::npos &&
                                           operators.find(right) != std::string_view::npos);
}

/// Keeps the tokens' line breaks, and indents by their brackets.
void print(const effect::Tokens& code, Module& module) {
    std::string& text = module.text;
    int line = static_cast<int>(std::ranges::count(text, '\n')) + 1;
    std::size_t line_start = text.size();
    std::size_t depth = 0;
    int breaks = 0;
    for (std::size_t i = 0; i < code.size(); ++i) {
        const Token& token = code[i];
        breaks = std::max(breaks, std::min(token.lines_before, 2));
        if (token.text.empty()) continue;
        if (token.is_any("} )") && depth > 0) --depth;
        const Token& before = peek(code, i - 1);
        if (breaks > 0) {
            text.append(breaks, '\n');
            line += std::exchange(breaks, 0);
            line_start = text.size();
            text.append(4 * depth, ' ');
        } else if (token.space_before || before.is(",") ||
                   (would_merge(text.back(), token.text[0]) && !before.text.ends_with('<'))) {
            text += ' ';
        }
        if (token.at.source) {
            module.anchors.push_back(
                {line, static_cast<int>(text.size() - line_start) + 1, token.at});
        }
        text += token.text;
        if (token.kind == Token::Kind::comment)
            line += static_cast<int>(std::ranges::count(token.text, '\n'));
        if (token.is_any("{ (")) ++depth;
    }
    text += '\n';
}

struct Complaint {
    int line = 0;
    int column = 0;
    std::string message;
};

/// Reads "FILE:LINE:COLUMN: error: TEXT" (clang), "error: FILE:LINE:COLUMN: TEXT" (PoCL) and
/// "FILE(LINE): error: TEXT" (NVRTC).
std::optional<Complaint> parse_complaint(const std::string& text) {
    const std::size_t error = text.find("error");
    if (error == std::string::npos || text.find("warning") < error || text.starts_with(' '))
        return {};
    for (std::size_t at = text.find_first_of(":("); at != std::string::npos;
         at = text.find_first_of(":(", at + 1)) {
        char* end = nullptr;
        Complaint complaint;
        complaint.line = static_cast<int>(std::strtol(text.c_str() + at + 1, &end, 10));
        if (complaint.line <= 0 || *end != (text[at] == '(' ? ')' : ':')) continue;
        if (*end == ':') complaint.column = static_cast<int>(std::strtol(end + 1, &end, 10));
        const auto after = static_cast<std::size_t>(end - text.c_str());
        const std::size_t colon = text.find(": ", std::max(error, after));
        complaint.message = colon == std::string::npos ? text : text.substr(colon + 2);
        return complaint;
    }
    return {};
}

const Module::Anchor* anchor_at(const Module& module, int line, int column) {
    const Module::Anchor* best = nullptr;
    for (const Module::Anchor& anchor : module.anchors) {
        if (anchor.line == line && (best == nullptr || anchor.column <= column)) best = &anchor;
    }
    return best;
}

/// Takes the translation's names for things out of a message.
std::string in_users_terms(std::string message) {
    const auto replace = [&](std::string_view from, std::string_view to) {
        for (auto at = message.find(from); at != std::string::npos;
             at = message.find(from, at + to.size())) {
            message.replace(at, from.size(), to);
        }
    };
    replace("cl::", "");
    replace("__private ", "");
    for (const int n : {2, 3, 4}) {
        for (const char* type : {"float", "double", "int", "uint"}) {
            replace(fmt::format("vec<{}, {}>", type, n), fmt::format("{}{}", type, n));
        }
        replace(fmt::format("bt_set{}", n), "set");
    }
    replace("bt_set1", "set");
    return message;
}

}  // namespace

Module spell(const Plan& plan, std::string_view language) {
    const bool cuda = language == "cuda";
    Module module;
    module.text = fmt::format("#define BT_CPU {}\n", plan.for_cpu ? 1 : 0);
    if (cuda) {
        module.text.append(embedded("cuda/vectors.cuh")).append(embedded("cuda/builtins.cuh"));
        module.text.append(embedded("cuda/prelude.cuh")).append("\nnamespace cl {\n");
    } else {
        module.text.append(embedded("cl/prelude.cl"));
    }
    for (const char* file : {"cl/ptx.cl", "cl/common.cl"}) {
        const effect::Tokens common = effect::lex(embedded(file));
        print(cuda ? to_cuda(common) : common, module);
    }
    module.prelude_bytes = module.text.size();
    print(cuda ? to_cuda(plan.code) : plan.code, module);
    if (cuda) module.text += "\n}  // namespace cl\n";
    return module;
}

std::string explain(const Module& module, std::string_view log) {
    const std::vector<std::string_view> lines = split(log, '\n');
    const std::vector<std::string_view> source = split(module.text, '\n');
    std::vector<std::string> errors;
    for (std::size_t i = 0; i < lines.size() && errors.size() < 8; ++i) {
        std::optional<Complaint> complaint = parse_complaint(std::string(lines[i]));
        if (!complaint) continue;
        const Module::Anchor* anchor = anchor_at(module, complaint->line, complaint->column);
        // NVRTC gives the column as a caret under an indented copy of the line, and the user's line
        // of an error inside a template as the last step of its instantiation.
        for (std::size_t k = i + 1; complaint->column == 0 && k < lines.size(); ++k) {
            if (parse_complaint(std::string(lines[k]))) break;
            const std::size_t mention = lines[k].rfind("at line ");
            if (trim(lines[k]) == "^" && anchor != nullptr) {
                const auto indent = [](std::string_view text) {
                    return static_cast<int>(text.find_first_not_of(' '));
                };
                anchor = anchor_at(module, complaint->line,
                                   indent(lines[k]) - indent(lines[k - 1]) +
                                       indent(source[complaint->line - 1]) + 1);
                break;
            }
            if (mention != std::string_view::npos && anchor == nullptr &&
                lines[k].find("instantiation") != std::string_view::npos) {
                const auto number = to_integer(words(lines[k].substr(mention + 8)).at(0));
                anchor = anchor_at(module, static_cast<int>(number.value_or(0)), 0);
                if (anchor != nullptr) break;
            }
        }
        if (anchor == nullptr) continue;
        std::string text = diagnostic(anchor->origin, "error", in_users_terms(complaint->message));
        if (std::ranges::count(errors, text) == 0) errors.push_back(std::move(text));
    }
    if (!errors.empty()) return join(errors, "\n");
    return "the generated kernels did not compile:\n" + std::string(trim(log.substr(0, 4000)));
}

}  // namespace baton::plan
