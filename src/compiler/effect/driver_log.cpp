#include "compiler/effect/driver_log.hpp"

#include <algorithm>
#include <utility>

#include "core/text.hpp"

namespace baton::effect {
namespace {

struct LoggedError {
    int line = 0;
    int column = 1;
    std::string_view text;
};

/// Mesa writes "0:23(4): error: ...", NVIDIA "0(23) : error C0000: ...", NVRTC "name(23): error:
/// ...", Clang "name:23:4: error: ...", and others "ERROR: 0:23: ..." or "error: name:23:4: ...".
LoggedError parse_logged(std::string_view line) {
    // The digits at `at`, if one of ":()" stands on each side of them.
    const auto number_at = [&](std::size_t& at) {
        const std::size_t end = line.find_first_not_of("0123456789", at);
        const auto is_mark = [&](std::size_t i) {
            return i < line.size() && std::string_view(":()").find(line[i]) != line.npos;
        };
        if (end == at || !is_mark(at - 1) || !is_mark(end)) return 0;
        const std::size_t first = std::exchange(at, end + 1);
        return static_cast<int>(std::min<std::int64_t>(
            to_integer(line.substr(first, end - first)).value_or(0), 1 << 30));
    };
    LoggedError error{.text = line};
    for (std::size_t at = 1; at < line.size() && error.line == 0; ++at) {
        error.line = number_at(at);
        if (error.line == 0) continue;
        error.column = std::max(number_at(at), 1);
        error.text = line.substr(std::min(line.find_first_not_of("): ", at), line.size()));
    }
    const std::size_t colon = error.text.find(':');
    if (lower_case(error.text.substr(0, colon)).find("error") != std::string::npos)
        error.text = trim(error.text.substr(colon + 1));
    return error;
}

}  // namespace

std::string errors_in_log(std::string_view log, const std::string& path,
                          const std::function<std::optional<lang::Location>(int line)>& place_of) {
    std::vector<std::string> placed;
    std::vector<std::string> others;
    for (const std::string_view line : split(log, '\n')) {
        if (lower_case(line).find("error") == std::string::npos ||
            placed.size() + others.size() >= 10)
            continue;
        const LoggedError error = parse_logged(line);
        const bool is_in_header =
            line.find(".h(") < line.find("error") || line.find(".hpp(") < line.find("error");
        std::optional<lang::Location> at = is_in_header ? std::nullopt : place_of(error.line);
        if (!at) {
            others.push_back(fmt::format("{}: error: {}", path, is_in_header ? line : error.text));
            continue;
        }
        const std::size_t length = split(at->source->text, '\n').at(at->line - 1).size();
        at->column = std::min(error.column, static_cast<int>(length) + 1);
        placed.push_back(diagnostic(*at, "error", error.text));
    }
    // Beside errors that have a place, the rest only count them, or quote the source.
    if (!placed.empty()) return join(placed, "\n");
    return others.empty() ? fmt::format("{}: error: {}", path, log) : join(others, "\n");
}

}  // namespace baton::effect
