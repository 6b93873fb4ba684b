#include "compiler/effect/number_file.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"

namespace baton::effect {
namespace {

/// True for a line such as "0,5;1,25", whose commas may be decimal ones: they stand between digits,
/// and something else separates numbers too.
bool may_have_decimal_commas(std::string_view line) {
    const auto is_digit = [&](std::size_t i) {
        return i < line.size() && line[i] >= '0' && line[i] <= '9';
    };
    bool commas = false;
    bool others = false;
    for (std::size_t i = 1; i < line.size(); ++i) {
        if (line[i] == '.') return false;
        commas |= line[i] == ',' && is_digit(i - 1) && is_digit(i + 1);
        others |= is_digit(i - 1) && std::string_view("; \t\"").find(line[i]) != line.npos;
    }
    return commas && others;
}

}  // namespace

bool names_file(std::string_view value) {
    return is_path(value) && value.find_first_not_of("0123456789+-.,;eEf{}[]() \t\n") != value.npos;
}

Numbers read_number_file(const Binding& buffer, const std::string& path) {
    const std::string text = read_text(path, limits::buffer_numbers * 32);
    Binding any_length = buffer;
    any_length.type.components = 1;
    Numbers numbers;
    int number = 0;
    bool may_be_heading = true;
    for (std::string_view line : split(text, '\n')) {
        ++number;
        line = trim(line.substr(0, line.find('#')));
        if (line.empty()) continue;
        std::string cells(line);
        std::erase(cells, '"');
        const bool has_names =
            std::ranges::any_of(cells, [](char c) { return (c | 32) >= 'a' && (c | 32) <= 'z'; }) &&
            !to_number(cells.substr(0, cells.find_first_of(",; \t"))) && cells[0] != '[' &&
            cells[0] != '{';
        if (std::exchange(may_be_heading, false) && has_names) continue;
        try {
            if (may_have_decimal_commas(line))
                bad_input("its commas may be decimal ones; decimals take a point, as in 0.5");
            if (cells.starts_with(',') || cells.find(",,") != cells.npos ||
                cells.find(";;") != cells.npos)
                bad_input("it has an empty cell");
            const Numbers row = parse_value(any_length, cells);
            // A file with one number on each line can fill vectors too.
            if (row.size() > 1) check_length(buffer, row.size());
            numbers.insert(numbers.end(), row.begin(), row.end());
            check_length(any_length, numbers.size());
        } catch (const Error& error) {
            bad_input("{}:{}: {}", path, number, std::string_view(error.what()).substr(0, 200));
        }
    }
    if (numbers.empty()) bad_input("{} has no numbers", path);
    check_length(buffer, numbers.size());
    return numbers;
}

}  // namespace baton::effect
