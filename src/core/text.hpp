// Small text tools. Numbers are read and written the same way in every locale.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace baton {

std::string_view trim(std::string_view text);
std::string lower_case(std::string_view text);
/// Keeps empty pieces.
std::vector<std::string_view> split(std::string_view text, char separator);
/// The pieces between spaces, tabs and line ends.
std::vector<std::string_view> words(std::string_view text);
std::string join(const std::vector<std::string>& pieces, std::string_view separator);
/// "a", "a and b" or "a, b and c".
std::string join_with_and(std::vector<std::string> pieces);
/// True if `word` stands in the space-separated `list`.
bool is_one_of(std::string_view word, std::string_view list);

/// The whole text as a finite number, or nothing.
std::optional<double> to_number(std::string_view text);
std::optional<std::int64_t> to_integer(std::string_view text);

/// The one of `known` that `name` is plausibly a slip for, or nothing.
std::string nearest(std::string_view name, const std::vector<std::string>& known);
/// "; did you mean 'x'?" if one of `known` is near `name`, else the list of `known`.
std::string suggestion(std::string_view name, const std::vector<std::string>& known);

/// UTF-8 with LF line ends and no byte-order mark, from text as any editor saves it.
std::string normalise_text(std::string_view bytes);

/// 64-bit FNV-1a: stable between runs, and not for security.
std::uint64_t hash_bytes(std::string_view bytes);

}  // namespace baton
