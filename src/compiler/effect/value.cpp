#include <algorithm>
#include <cmath>
#include <limits>

#include "compiler/effect/binding.hpp"
#include "core/error.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"

namespace baton::effect {
namespace {

double parse_component(const Binding& binding, std::string_view text) {
    text = trim(text);
    if (text == "true" || text == "false") return text == "true" ? 1 : 0;
    std::optional<double> number = to_number(text);
    if (!number && text.ends_with('f')) number = to_number(text.substr(0, text.size() - 1));
    if (!number) bad_input("'{}' is not a finite number", text);
    check_component(binding, *number);
    return *number;
}

Numbers parse_vector(const Binding& binding, std::string_view text) {
    text = trim(text);
    if (text.starts_with('{') && text.ends_with('}')) text = text.substr(1, text.size() - 2);
    Numbers numbers;
    const int rows = binding.type.rows;
    for (std::string_view piece : split(text, ',')) {
        // A matrix may have braces around each row.
        piece = trim(piece);
        if (rows > 0 && piece.starts_with('{')) piece.remove_prefix(1);
        if (rows > 0 && piece.ends_with('}')) piece.remove_suffix(1);
        numbers.push_back(parse_component(binding, piece));
    }
    const auto wanted = static_cast<std::size_t>(binding.type.components);
    if (numbers.size() == 1) {
        // One number fills a vector, and a matrix's diagonal.
        numbers.resize(wanted, rows > 0 ? 0 : numbers[0]);
        for (int row = 0; row < rows; ++row) numbers[row * (rows + 1)] = numbers[0];
    }
    if (numbers.size() == wanted) return numbers;
    if (wanted == 1) bad_input("'{}' is not one number; decimals take a point, as in 0.5", text);
    bad_input("'{}' has {} numbers; give 1 or {}", text, numbers.size(), wanted);
}

Numbers parse_ramp(const Binding& binding, std::string_view text) {
    const std::vector<std::string_view> keys = split(text, '/');
    if (keys.size() > limits::ramp_keys) bad_input("a ramp has at most {} keys", limits::ramp_keys);
    Numbers numbers;
    double last = 0;
    for (const std::string_view key : keys) {
        const std::vector<std::string_view> parts = split(key, '@');
        const std::optional<double> position = to_number(parts[0]);
        if (parts.size() != 2 || !position) {
            bad_input("'{}' is not a ramp; write it POSITION@VALUE/..., as in 0@0/0.5@1/1@0", text);
        }
        if (*position < last || *position > 1) bad_input("ramp positions must rise from 0 to 1");
        last = *position;
        numbers.push_back(*position);
        for (const double number : parse_vector(binding, parts[1])) numbers.push_back(number);
    }
    return numbers;
}

/// Brackets may stand anywhere, so that a list can be written as in C or in JSON.
Numbers parse_list(const Binding& binding, std::string_view text) {
    std::string plain(text);
    std::ranges::replace_if(
        plain,
        [](char c) { return std::string_view("{}[](),;").find(c) != std::string_view::npos; }, ' ');
    Numbers numbers;
    for (const std::string_view piece : words(plain))
        numbers.push_back(parse_component(binding, piece));
    check_length(binding, numbers.size());
    return numbers;
}

}  // namespace

void check_length(const Binding& buffer, std::size_t numbers) {
    if (numbers > limits::buffer_numbers)
        bad_input("it has {} numbers; the limit is {}", numbers, limits::buffer_numbers);
    if (numbers % buffer.type.components != 0)
        bad_input("it has {} numbers, and each {} takes {}", numbers, buffer.type.name(),
                  buffer.type.components);
}

void check_component(const Binding& binding, double number) {
    if (!(std::abs(number) <= std::numeric_limits<float>::max()))
        bad_input("'{}' is not a finite number", number);
    if (!binding.type.is_integer()) return;
    // Whole numbers count loops and size tiles, so their range binds. A float's only sizes a
    // slider.
    const double low = binding.min.value_or(std::numeric_limits<int>::min());
    const double high = binding.max.value_or(std::numeric_limits<int>::max());
    if (number != std::floor(number)) bad_input("'{}' is not a whole number", number);
    if (number < low || number > high) bad_input("{} is outside {} to {}", number, low, high);
}

Numbers parse_value(const Binding& binding, std::string_view text) {
    if (binding.kind == Binding::Kind::ramp) return parse_ramp(binding, text);
    if (binding.kind == Binding::Kind::buffer) return parse_list(binding, text);
    for (const auto& [number, label] : binding.labels) {
        if (!to_number(text) && lower_case(label) == lower_case(trim(text))) return {1.0 * number};
    }
    if (binding.choices.empty()) return parse_vector(binding, text);
    const auto found = std::ranges::find(binding.choices, trim(text));
    if (found == binding.choices.end()) {
        bad_input("'{}' is not one of {}", text, join(binding.choices, ", "));
    }
    return {static_cast<double>(found - binding.choices.begin())};
}

std::string spell_value(const Binding& binding, const Numbers& numbers) {
    for (const double number : numbers) check_component(binding, number);
    if (!binding.choices.empty()) {
        if (numbers.size() != 1 || numbers[0] < 0 ||
            numbers[0] >= static_cast<double>(binding.choices.size()))
            bad_input("a choice is one number, from 0 to {}", binding.choices.size() - 1);
        return binding.choices[static_cast<std::size_t>(numbers[0])];
    }
    const bool ramp = binding.kind == Binding::Kind::ramp;
    const std::size_t stride = binding.type.components + (ramp ? 1 : 0);
    std::string text;
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        if (i > 0) text += ramp && i % stride == 0 ? '/' : ramp && i % stride == 1 ? '@' : ',';
        text += binding.type.is_integer() ? fmt::format("{}", static_cast<int>(numbers[i]))
                                          : fmt::format("{}", static_cast<float>(numbers[i]));
    }
    return text;
}

}  // namespace baton::effect
