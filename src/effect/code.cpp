// Finds the blocks of an effect, and checks every `@` reference in them against the bindings.
#include <algorithm>

#include "core/text.hpp"
#include "effect/effect.hpp"
#include "effect/subset.hpp"

namespace baton::effect {
namespace {

using Kind = Binding::Kind;

constexpr std::string_view called =
    "set setAt getAt add comp compAt entriesAt bufferIndex bufferSample imageSample textureSample";

std::string methods_of(const Binding& binding) {
    switch (binding.kind) {
        case Kind::layer:
            return "set bufferIndex bufferSample imageSample textureSample xres yres res bound";
        case Kind::point:
            return binding.type.array ? "entries comp entriesAt compAt len bound"
                                      : "set getAt setAt len bound";
        case Kind::bins:
            return "add getAt len";
        default:
            return "bound " + join(binding.choices, " ");
    }
}

std::string_view builtins_of(const Effect& effect) {
    return effect.is_deformer ? "elemnum Time TimeInc Frame Iteration"
                              : "ix iy ixy xres yres res P Time TimeInc Frame Iteration";
}

[[noreturn]] void unknown_reference(const Effect& effect, const Token& name) {
    std::vector<std::string> known{"@KERNEL", "@WRITEBACK"};
    for (const Binding& binding : effect.bindings) known.push_back("@" + binding.name);
    for (const std::string_view word : words(builtins_of(effect))) {
        known.push_back("@" + std::string(word));
    }
    const std::string nearest = suggestion("@" + name.text, known);
    error_at(name.at, "'@{}' is not bound{}", name.text,
             nearest.ends_with('?') ? nearest : "; add a #bind line for it");
}

/// Makes one token of each `@name` and `@name.method`.
Tokens collapse_references(const Effect& effect, const Tokens& code) {
    Tokens result;
    for (std::size_t i = 0; i < code.size(); ++i) {
        result.push_back(code[i]);
        if (!code[i].is("@")) continue;
        if (peek(code, ++i).kind != Token::Kind::identifier) {
            error_at(result.back().at, "expected a name after '@'");
        }
        Token& reference = result.back();
        reference.kind = Token::Kind::reference;
        reference.text = code[i].text;
        if (is_one_of(reference.text, "KERNEL WRITEBACK")) continue;

        const int index = effect.find(reference.text);
        if (index < 0 && !is_one_of(reference.text, builtins_of(effect))) {
            unknown_reference(effect, reference);
        }
        if (!peek(code, i + 1).is(".")) continue;
        const Token& member = peek(code, i + 2);
        const std::string methods = index >= 0              ? methods_of(effect.bindings[index])
                                    : reference.text == "P" ? "image texture pixel"
                                                            : "";
        if (member.is_any(methods)) {
            reference.method = member.text;
            i += 2;
        } else if (index >= 0 &&
                   (peek(code, i + 3).is("(") || !effect.bindings[index].choices.empty())) {
            const std::vector<std::string_view> known = words(methods);
            if (member.is("set")) error_at(member.at, "'@{}' is read-only", reference.text);
            error_at(member.at, "'@{}' has no '{}'{}", reference.text, member.text,
                     suggestion(member.text, {known.begin(), known.end()}));
        }
    }
    return result;
}

void refuse_assignment(const Binding* binding, const Tokens& body, std::size_t index) {
    std::size_t next = index + 1;
    while (peek(body, next).is(".")) next += 2;
    if (!peek(body, next).is_any(assignments) && !peek(body, next).is_any("++ --") &&
        !peek(body, index - 1).is_any("++ --")) {
        return;
    }
    const Token& token = body[index];
    if (binding != nullptr && binding->writable) {
        error_at(token.at, "'@{0}' cannot be assigned; write @{0}.set(value)", token.text);
    }
    error_at(token.at, "'@{}' is read-only; copy it to a variable first", token.text);
}

void record_use(const Binding& binding, const Token& token, bool has_call, Use& use) {
    const std::string& method = token.method;
    const bool callable = binding.kind == Kind::ramp || binding.kind == Kind::lut;
    const bool needs_call =
        binding.choices.empty() && (is_one_of(method, called) || (callable && method.empty()));
    const std::string spelt = "@" + token.text + (method.empty() ? "" : "." + method);
    if (needs_call && !has_call) error_at(token.at, "'{0}' is called, as in {0}(...)", spelt);
    if (has_call && !needs_call) error_at(token.at, "'{}' is a value and cannot be called", spelt);
    if (method.empty() && (binding.kind == Kind::bins || binding.type.array)) {
        error_at(token.at, "'{}' has many values; use one of: {}", spelt, methods_of(binding));
    }
    if (binding.kind == Kind::parm || is_one_of(method, "xres yres res len bound")) return;

    if (is_one_of(method, "set setAt add")) {
        if (!binding.writable) {
            error_at(token.at, "'@{0}' is read-only; bind it as '&{0}' to write it", token.text);
        }
        (method == "set" ? use.writes_own : use.writes_others) = true;
    } else {
        (method.empty() ? use.reads_own : use.reads_others) = true;
    }
}

void record_uses(const Effect& effect, Block& block, std::set<int>& written) {
    for (std::size_t i = 0; i < block.body.size(); ++i) {
        const Token& token = block.body[i];
        if (token.kind != Token::Kind::reference) continue;
        if (is_one_of(token.text, "KERNEL WRITEBACK")) {
            error_at(token.at, "@{} cannot stand inside another block", token.text);
        }
        const int index = effect.find(token.text);
        const Binding* binding = index < 0 ? nullptr : &effect.bindings[index];
        refuse_assignment(binding, block.body, i);
        if (binding == nullptr) continue;

        Use& use = block.uses[index];
        record_use(*binding, token, block.body[i + 1].is("("), use);
        if (use.writes()) written.insert(index);
        if (use.reads() && !binding->readable && !written.contains(index)) {
            error_at(token.at, "'@{}' is read before it is written; drop the '!' from its binding",
                     token.text);
        }
    }
}

}  // namespace

Code read_code(const Effect& effect, const std::set<int>& absent) {
    std::set<std::string> defined;
    for (int i = 0; i < std::ssize(effect.bindings); ++i) {
        if (!absent.contains(i)) defined.insert("HAS_" + effect.bindings[i].name);
    }
    const Includer remembered = [&](const std::string& name, const Source& from) {
        const auto found = effect.includes.find({from.path, name});
        return found == effect.includes.end() ? nullptr : found->second;
    };
    Tokens tokens =
        collapse_references(effect, preprocess(effect.source, remembered, defined).code);

    // A block's name is not code, so it moves into the marker before the subset is checked.
    for (std::size_t i = 0; i + 1 < tokens.size(); ++i) {
        if (tokens[i].kind == Token::Kind::reference && tokens[i].text == "KERNEL" &&
            tokens[i + 1].kind == Token::Kind::identifier) {
            tokens[i].method = tokens[i + 1].text;
            tokens.erase(tokens.begin() + static_cast<std::ptrdiff_t>(i) + 1);
        }
    }
    Code code{.helpers = {}, .globals = enforce_subset(tokens), .blocks = {}};
    std::set<int> written;
    int depth = 0;
    for (std::size_t i = 0; i < tokens.size(); ++i) {
        const Token& token = tokens[i];
        if (token.kind != Token::Kind::reference) {
            depth += token.is_any("{ (") ? 1 : token.is_any("} )") ? -1 : 0;
            code.helpers.push_back(token);
            continue;
        }
        if (!is_one_of(token.text, "KERNEL WRITEBACK") || depth > 0) {
            error_at(token.at, "'@{}' works only inside @KERNEL; pass its value as an argument",
                     token.text);
        }
        if (!peek(tokens, i + 1).is("{")) error_at(token.at, "expected '{{' after @{}", token.text);
        Block block{.name = token.method, .writeback = token.text == "WRITEBACK", .at = token.at};
        if (block.writeback && code.blocks.empty()) error_at(token.at, "@KERNEL must come first");
        if (block.writeback) block.name = "writeback";
        const std::size_t close = partner(tokens, i + 1);
        while (i < close) block.body.push_back(tokens[++i]);
        record_uses(effect, block, written);
        code.blocks.push_back(std::move(block));
    }
    if (code.blocks.empty()) error_at({effect.source, 1, 1}, "there is no @KERNEL {{ ... }} block");
    return code;
}

}  // namespace baton::effect
