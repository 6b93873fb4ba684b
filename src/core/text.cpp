#include "core/text.hpp"

#include <iconv.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <memory>
#include <numeric>
#include <utility>

namespace baton {
namespace {

constexpr std::string_view blanks = " \t\r\n\v\f";

template <class T>
std::optional<T> parse_whole(std::string_view text) {
    text = trim(text);
    if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
    T value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
    return value;
}

/// Swapping two neighbours counts as one edit.
std::size_t edit_distance(std::string_view a, std::string_view b) {
    std::vector<std::size_t> older(b.size() + 1);
    std::vector<std::size_t> old(b.size() + 1);
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (std::size_t i = 1; i <= a.size(); ++i) {
        older = std::exchange(old, row);
        row[0] = i;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            row[j] =
                std::min({old[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1), old[j] + 1, row[j - 1] + 1});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = std::min(row[j], older[j - 2] + 1);
        }
    }
    return row.back();
}

/// The byte-order mark says which end comes first. What is not UTF-16 is left out.
std::string from_utf16(std::string bytes) {
    const std::unique_ptr<void, int (*)(iconv_t)> converter(iconv_open("UTF-8//IGNORE", "UTF-16"),
                                                            iconv_close);
    std::string text(bytes.size() * 3 / 2, '\0');
    char* from = bytes.data();
    char* to = text.data();
    std::size_t left = bytes.size();
    std::size_t room = text.size();
    iconv(converter.get(), &from, &left, &to, &room);
    return text.substr(0, text.size() - room);
}

}  // namespace

std::string_view trim(std::string_view text) {
    const std::size_t first = text.find_first_not_of(blanks);
    if (first == std::string_view::npos) return "";
    return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string lower_case(std::string_view text) {
    std::string lower(text);
    for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    return lower;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> pieces;
    for (;;) {
        const std::size_t end = text.find(separator);
        pieces.push_back(text.substr(0, end));
        if (end == std::string_view::npos) return pieces;
        text.remove_prefix(end + 1);
    }
}

std::vector<std::string_view> words(std::string_view text) {
    std::vector<std::string_view> pieces;
    for (std::size_t at = text.find_first_not_of(blanks); at != std::string_view::npos;) {
        const std::size_t end = text.find_first_of(blanks, at);
        pieces.push_back(text.substr(at, end - at));
        at = text.find_first_not_of(blanks, end);
    }
    return pieces;
}

std::string join(const std::vector<std::string>& pieces, std::string_view separator) {
    std::string text;
    for (const std::string& piece : pieces) {
        if (&piece != pieces.data()) text += separator;
        text += piece;
    }
    return text;
}

std::string join_with_and(std::vector<std::string> pieces) {
    if (pieces.size() < 2) return join(pieces, "");
    const std::string last = std::move(pieces.back());
    pieces.pop_back();
    return join(pieces, ", ") + " and " + last;
}

bool is_one_of(std::string_view word, std::string_view list) {
    if (word.empty() || word.find(' ') != std::string_view::npos) return false;
    for (auto at = list.find(word); at != std::string_view::npos; at = list.find(word, at + 1)) {
        const std::size_t end = at + word.size();
        if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' ')) {
            return true;
        }
    }
    return false;
}

std::optional<double> to_number(std::string_view text) {
    const std::optional<double> value = parse_whole<double>(text);
    return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<std::int64_t> to_integer(std::string_view text) {
    return parse_whole<std::int64_t>(text);
}

std::string nearest(std::string_view name, const std::vector<std::string>& known) {
    const std::string wanted = lower_case(name.substr(0, 64));
    std::string best;
    std::size_t least = 3;
    for (const std::string& candidate : known) {
        // One slip in a word, or two in a long one. Any two of one or two letters are that close.
        const std::size_t longer = std::max(wanted.size(), candidate.size());
        const std::size_t allowed = longer < 3 ? 0 : longer < 8 ? 1 : 2;
        if (longer - std::min(wanted.size(), candidate.size()) > allowed) continue;
        const std::size_t distance = edit_distance(wanted, lower_case(candidate));
        if (distance > allowed || distance >= least) continue;
        least = distance;
        best = candidate;
    }
    return best;
}

std::string suggestion(std::string_view name, const std::vector<std::string>& known) {
    if (const std::string near = nearest(name, known); !near.empty())
        return "; did you mean '" + near + "'?";
    return known.empty() || known.size() > 32 ? "" : "; the choices are " + join(known, ", ");
}

std::string normalise_text(std::string_view bytes) {
    std::string decoded;
    if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) {
        decoded = from_utf16(std::string(bytes));
        bytes = decoded;
    }
    if (bytes.starts_with("\xef\xbb\xbf")) bytes.remove_prefix(3);
    std::string text;
    text.reserve(bytes.size());
    for (std::size_t at = 0; at < bytes.size(); ++at) {
        if (bytes[at] != '\r') {
            text += bytes[at];
        } else if (!bytes.substr(at).starts_with("\r\n")) {
            text += '\n';
        }
    }
    return text;
}

std::uint64_t hash_bytes(std::string_view bytes) {
    std::uint64_t hash = 0xcbf29ce484222325U;
    for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3U;
    return hash;
}

}  // namespace baton
