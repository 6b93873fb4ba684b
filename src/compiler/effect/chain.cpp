// The syntax of a step on the command line: NAME_OR_FILE[:key=value...].
#include <algorithm>
#include <span>

#include "baton/settings.hpp"
#include "compiler/effect/library.hpp"
#include "compiler/effect/step_keys.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace baton {
namespace {

/// The key of "key=value", or empty if the piece does not begin like that.
std::string_view key_of(std::string_view piece) {
    const std::size_t equals = piece.find('=');
    if (equals == std::string_view::npos) return "";
    const std::string_view key = trim(piece.substr(0, equals));
    return is_path(effect::without_step_prefix(key)) ? "" : key;
}

/// How many of the pieces continue the name of a file that exists.
std::size_t rest_of_file(std::string name, std::span<const std::string_view> pieces) {
    std::size_t count = 0;
    for (std::size_t i = 0; i < pieces.size() && name.size() < 4096; ++i) {
        if (stamp_of(name.append(":").append(pieces[i]))) count = i + 1;
    }
    return count;
}

Step parse_step(std::string_view text) {
    const std::vector<std::string_view> pieces = split(text, ':');
    Step step{.effect = std::string(pieces[0])};
    std::string* last = &step.effect;
    for (std::size_t i = 1; i < pieces.size(); ++i) {
        for (std::size_t n = rest_of_file(*last, std::span(pieces).subspan(i)); n > 0; --n)
            last->append(":").append(pieces[i++]);
        if (i == pieces.size()) break;
        const std::string_view piece = pieces[i];
        if (const std::string key(key_of(piece)); !key.empty()) {
            if (step.values.contains(key)) bad_usage("'{}' sets {} twice", text, key);
            last = &(step.values[key] = trim(piece.substr(piece.find('=') + 1)));
        } else if (effect::is_define(piece)) {
            last = &(step.values[std::string(piece)] = "1");
        } else if (is_path(piece) && !to_number(piece)) {
            // A colon inside the name of a file that is missing, which is reported later.
            last->append(":").append(piece);
        } else {
            bad_usage("'{}': expected key=value after ':', not '{}'", text, piece);
        }
    }
    if (trim(step.effect).empty()) bad_usage("'{}' names no effect", text);
    return step;
}

}  // namespace

Chain parse_chain(const std::vector<std::string>& steps) {
    Chain chain;
    for (const std::string& text : steps) {
        if (text != "none") chain.push_back(parse_step(text));
    }
    return chain;
}

}  // namespace baton
