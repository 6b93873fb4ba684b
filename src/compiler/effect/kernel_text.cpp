#include "compiler/effect/kernel_text.hpp"

#include <algorithm>
#include <cctype>
#include <span>
#include <utility>

#include "core/error.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"

namespace baton::effect {
namespace {

constexpr std::string_view own_directives = "bind launch space alpha role";

void blank(std::string& text, std::size_t first, std::size_t end) {
    for (char& c : std::span(text).subspan(first, end - first)) c = c == '\n' ? c : ' ';
}

/// With spaces in place of comments, and of what stands between quotes.
std::string bare_code(std::string_view source) {
    std::string text(source);
    for (std::size_t at = 0; at < text.size(); ++at) {
        const std::string_view rest = std::string_view(text).substr(at);
        if (rest.starts_with("//") || rest.starts_with("/*")) {
            const std::size_t close = rest[1] == '/' ? rest.find('\n') : rest.find("*/", 2);
            const std::size_t end =
                close == rest.npos ? text.size() : at + close + (rest[1] == '/' ? 0 : 2);
            blank(text, std::exchange(at, end - 1), end);
        } else if (rest[0] == '"' || rest[0] == '\'') {
            std::size_t end = 1;
            while (end < rest.size() && rest[end] != rest[0] && rest[end] != '\n')
                end += rest[end] == '\\' ? 2 : 1;
            if (end >= rest.size() || rest[end] == '\n') continue;
            blank(text, at + 1, at + end);
            at += end;
        }
    }
    return text;
}

/// For each line, the name of the directive that it is part of, or nothing.
std::vector<std::string> directive_names(std::string_view text) {
    const std::string code = bare_code(text);
    std::vector<std::string> names;
    bool continues = false;
    for (std::string_view line : split(code, '\n')) {
        line = trim(line);
        const std::string_view name = line.starts_with('#') ? trim(line.substr(1)) : "";
        names.push_back(continues ? names.back()
                                  : std::string(name.substr(0, name.find_first_of(" \t\"<("))));
        continues = line.ends_with('\\');
    }
    return names;
}

/// True if a declaration that begins so is of a function that only the host can run.
bool is_host_function(std::string head) {
    const std::size_t open = head.find('(');
    if (open == std::string::npos) return false;
    const bool is_template = trim(head).starts_with("template");
    if (!is_template && head.find('=') < open && head.find("operator") > open) return false;
    std::ranges::replace_if(
        head, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; }, ' ');
    const auto is_device = [](std::string_view word) {
        return is_one_of(word, "__device__ __global__ __constant__ __shared__");
    };
    // A word in capitals may be a macro for __device__.
    const auto is_other = [&](std::string_view word) {
        return is_one_of(word, "constexpr typedef using static_assert __align__ alignas") ||
               (!is_template && is_one_of(word, "struct class") &&
                word.data() == words(head)[0].data()) ||
               (word.size() > 1 && word[0] > '9' &&
                std::ranges::none_of(word, [](char c) { return c >= 'a'; }));
    };
    return std::ranges::none_of(words(head), is_device) &&
           std::ranges::none_of(words(std::string_view(head).substr(0, open)), is_other);
}

/// Finds the types and variables that only the host can have, such as a timer or a std::vector.
class HostDeclarations {
public:
    bool includes(std::string declaration) {
        const bool is_using = trim(declaration).starts_with("using namespace cv");
        std::ranges::replace_if(
            declaration,
            [](unsigned char c) { return std::isalnum(c) == 0 && c != '_' && c != ':'; }, ' ');
        const std::vector<std::string_view> parts = words(declaration);
        const auto is_device = [](std::string_view word) {
            return is_one_of(word, "__device__ __global__ __constant__");
        };
        const auto is_hosts = [&](std::string_view word) {
            return is_one_of(word, types_) || word.starts_with("cv::") ||
                   word.starts_with("std::chrono") || word.starts_with("thrust::");
        };
        if (!is_using &&
            (std::ranges::any_of(parts, is_device) || std::ranges::none_of(parts, is_hosts)))
            return false;
        if (parts.size() > 1 && is_one_of(parts[0], "struct class"))
            types_ += " " + std::string(parts[1]);
        return true;
    }

private:
    std::string types_ =
        "std::vector std::string std::map std::unique_ptr std::shared_ptr std::mt19937 "
        "std::ofstream std::ifstream "
        "std::runtime_error std::exception FILE GLuint GLint StopWatchInterface cudaEvent_t "
        "cudaStream_t cudaError_t cudaArray cudaArray_t "
        "cudaGraphicsResource cudaGraphicsResource_t cudaDeviceProp cudaMalloc cudaFree "
        "cublasHandle_t cufftHandle";
};

std::string without_host_code(const std::string& text) {
    std::string code = bare_code(text);
    const std::vector<std::string> directives = directive_names(text);
    const std::vector<std::string_view> lines = split(text, '\n');
    for (std::size_t i = 0; i < lines.size(); ++i) {
        const auto first = static_cast<std::size_t>(lines[i].data() - text.data());
        if (!directives[i].empty()) blank(code, first, first + lines[i].size());
    }
    std::string kept = text;
    HostDeclarations on_host;
    for (std::size_t start = 0, at = 0; (at = code.find_first_of("{};", start)) != code.npos;
         start = at + 1) {
        const std::string head = code.substr(start, at - start);
        const std::vector<std::string_view> parts = words(head);
        const bool is_scope = !parts.empty() && is_one_of(parts[0], "namespace extern") &&
                              head.find_first_of("(=") == head.npos;
        for (int depth = code[at] == '{' && !is_scope ? 1 : 0; depth > 0 && at + 1 < code.size();)
            depth += code[++at] == '{' ? 1 : code[at] == '}' ? -1 : 0;
        if (!is_host_function(head) &&
            (is_scope || !on_host.includes(code.substr(start, at - start))))
            continue;
        // Comments and directives stay, so that each #if keeps its #endif; a quoted text goes
        // whole.
        bool in_quotes = false;
        for (std::size_t i = start; i <= at; ++i) {
            in_quotes = (in_quotes != (code[i] == '"' || code[i] == '\'')) && code[i] != '\n';
            if (code[i] > ' ' || in_quotes) kept[i] = ' ';
        }
    }
    return kept;
}

class TextJoiner {
public:
    TextJoiner(std::string_view backend, const lang::Includer& includer)
        : backend_(backend), includer_(includer) {}

    void add(const std::shared_ptr<const Source>& source, int depth) {
        const std::string text =
            backend_ == "cuda" ? without_host_code(source->text) : source->text;
        const std::vector<std::string> directives = directive_names(text);
        int number = 0;
        for (const std::string_view line : split(text, '\n')) {
            const std::string& directive = directives[number++];
            const Location at{source, number, 1};
            const std::vector<std::string_view> quoted = split(line, '"');
            const auto included = directive == "include" && quoted.size() > 2
                                      ? includer_(std::string(quoted[1]), *source)
                                      : nullptr;
            const bool is_once = directive == "pragma" && words(line).back() == "once";
            if (is_once) once_.insert(source->path);
            const bool is_read = included || is_once || is_one_of(directive, own_directives) ||
                                 (directive == "extension" && line.find("include") != line.npos);
            add_line((is_read ? "// " : "") + std::string(line), at);
            if (!included || once_.contains(included->path)) continue;
            // A header that includes itself has a guard, or it would never have compiled.
            if (!open_.insert(included->path).second) continue;
            if (depth >= limits::include_depth)
                error_at(at, "includes are nested more than {} deep", limits::include_depth);
            add(included, depth + 1);
            open_.erase(included->path);
        }
    }

    void add_line(const std::string& line, const Location& at) {
        if (joined.text.size() > 8 * limits::text_bytes) error_at(at, "too much code");
        joined.text += line + "\n";
        joined.lines.push_back(at);
    }

    KernelText joined;

private:
    std::string_view backend_;
    const lang::Includer& includer_;
    std::set<std::string> once_;
    std::set<std::string> open_;
};

}  // namespace

bool has_launch_line(std::string_view text) {
    return text.find("launch") != text.npos &&
           std::ranges::count(directive_names(text), "launch") > 0;
}

std::string directives_of(const std::string& text) {
    const std::vector<std::string> names = directive_names(text);
    const std::vector<std::string_view> lines = split(text, '\n');
    const auto macro_of = [&](std::size_t i) {
        return names[i] == "define" && words(lines[i]).size() > 2 ? words(lines[i])[1] : "";
    };
    std::map<std::string_view, int> definitions;
    for (std::size_t i = 0; i < lines.size(); ++i) ++definitions[macro_of(i)];
    std::string kept;
    bool is_opening = true;
    for (std::size_t i = 0; i < lines.size(); ++i) {
        is_opening &= trim(lines[i]).starts_with("//");
        // One that is defined twice depends on an #if, which only the compiler can decide.
        const bool is_plain_macro = !macro_of(i).empty() && definitions[macro_of(i)] == 1 &&
                                    trim(lines[i]).starts_with("#define") &&
                                    lines[i].find_first_of("\\\"'`$") == std::string_view::npos &&
                                    std::ranges::count(lines[i], '#') == 1 &&
                                    lines[i].find("...") == std::string_view::npos &&
                                    (lines[i].find("/*") == std::string_view::npos ||
                                     lines[i].find("*/") != std::string_view::npos);
        if (is_opening || is_plain_macro || is_one_of(names[i], own_directives)) kept += lines[i];
        kept += '\n';
    }
    return kept;
}

KernelText kernel_text_of(const std::shared_ptr<const Source>& source, std::string_view backend,
                          const lang::Includer& includer, const std::set<std::string>& defines) {
    TextJoiner joiner(backend, includer);
    const Location top{source, 1, 1};
    Source body = *source;
    if (backend == "gl") {
        // Nothing may come before a shader's version.
        const std::vector<std::string> names = directive_names(source->text);
        const auto version = std::ranges::find(names, "version");
        const std::string_view line = version == names.end()
                                          ? "#version 450"
                                          : split(source->text, '\n')[version - names.begin()];
        joiner.add_line(std::string(line), top);
        if (version != names.end()) body.text.insert(line.data() - source->text.data(), "// ");
    }
    for (const std::string& define : defines) joiner.add_line("#define " + define, top);
    joiner.add(std::make_shared<const Source>(std::move(body)), 0);
    return std::move(joiner.joined);
}

}  // namespace baton::effect
