#include "compiler/effect/cube.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"

namespace baton::effect {
namespace {

// Offsets into the header.
constexpr std::size_t curve = 0;
constexpr std::size_t grid = 8;
constexpr std::size_t minimum = 1;
constexpr std::size_t maximum = 4;
constexpr std::size_t header = 16;

class CubeReader {
public:
    explicit CubeReader(std::string_view path) : path_(path) {}

    void read(std::string_view line) {
        ++line_;
        const std::vector<std::string_view> fields = words(line.substr(0, line.find('#')));
        if (fields.empty()) return;
        const std::string key = lower_case(fields[0]);
        if (key[0] < 'a' || key[0] > 'z' || is_one_of(key, "nan inf")) {
            if (entries() == 0) reject("LUT_1D_SIZE or LUT_3D_SIZE must come before the entries");
            if (table_.size() == header + 3 * entries()) reject("more entries than the size says");
            for (const float value : numbers(fields, 0, 3)) table_.push_back(value);
        } else if (!is_one_of(key, "title bmd_title")) {
            keyword(key, fields);
        }
    }

    std::vector<float> finish() {
        if (entries() == 0) bad_input("{}: not a .cube file: it has no LUT size", path_);
        if (table_.size() != header + 3 * entries()) {
            bad_input("{}: the file is cut short: it has {} of {} entries", path_,
                      (table_.size() - header) / 3, entries());
        }
        for (const std::size_t at : {curve, curve + 1, curve + 2, grid, grid + 1, grid + 2}) {
            if (table_[at + minimum] >= table_[at + maximum]) {
                bad_input("{}: the domain's minimum must be below its maximum", path_);
            }
        }
        if (video_in_) widen_domain(table_[curve] > 0 ? curve : grid);
        const auto shaper = static_cast<std::size_t>(table_[grid] > 0 ? table_[curve] : 0);
        for (std::size_t i = header + 3 * shaper; video_out_ && i < table_.size(); ++i)
            table_[i] = from_video(table_[i]);
        return std::move(table_);
    }

private:
    /// Video's black and white are 64 and 940 of 1023.
    static float from_video(float level) { return (1023 * level - 64) / 876; }

    void widen_domain(std::size_t table) {
        for (std::size_t i = table + minimum; i < table + maximum + 3; ++i)
            table_[i] = from_video(table_[i]);
    }

    [[noreturn]] void reject(std::string_view why) const {
        bad_input("{}:{}: {}", path_, line_, why);
    }

    [[nodiscard]] std::size_t entries() const {
        const auto side = static_cast<std::size_t>(table_[grid]);
        return static_cast<std::size_t>(table_[curve]) + side * side * side;
    }

    [[nodiscard]] std::array<float, 3> numbers(const std::vector<std::string_view>& fields,
                                               std::size_t first, std::size_t count) const {
        if (fields.size() != first + count) reject(fmt::format("expected {} numbers", count));
        std::array<float, 3> values{};
        for (std::size_t i = 0; i < count; ++i) {
            const auto value = to_number(fields[first + i]);
            if (!value || std::abs(*value) > 1e30) {
                reject(fmt::format("'{}' is not a number such as 0.5",
                                   fields[first + i].substr(0, 40)));
            }
            values[i] = static_cast<float>(*value);
        }
        return values;
    }

    void keyword(const std::string& key, const std::vector<std::string_view>& fields) {
        const std::size_t table = key.starts_with("lut_1d") ? curve : grid;
        if (is_one_of(key, "lut_1d_size lut_3d_size")) {
            const float size = numbers(fields, 1, 1)[0];
            const float most = table == curve ? 65536 : 129;
            if (size < 2 || size > most || size != std::floor(size)) {
                reject(fmt::format("the size must be a whole number from 2 to {}", most));
            }
            if (table_.size() > header) reject("a size cannot follow the entries");
            table_[table] = size;
        } else if (is_one_of(key, "lut_1d_input_range lut_3d_input_range")) {
            const std::array<float, 3> range = numbers(fields, 1, 2);
            std::fill_n(&table_[table + minimum], 3, range[0]);
            std::fill_n(&table_[table + maximum], 3, range[1]);
        } else if (is_one_of(key, "lut_in_video_range lut_out_video_range")) {
            if (fields.size() > 1) reject("this keyword takes no value");
            (key.starts_with("lut_in") ? video_in_ : video_out_) = true;
        } else if (is_one_of(key, "domain_min domain_max")) {
            const std::size_t end = key == "domain_min" ? minimum : maximum;
            for (const std::size_t each : {curve, grid}) {
                std::ranges::copy(numbers(fields, 1, 3), &table_[each + end]);
            }
        } else {
            const std::string_view name = fields[0].substr(0, 40);
            reject(fmt::format(
                "unknown keyword '{}'{}", name,
                suggestion(name, {"TITLE", "LUT_1D_SIZE", "LUT_3D_SIZE", "DOMAIN_MIN", "DOMAIN_MAX",
                                  "LUT_1D_INPUT_RANGE", "LUT_3D_INPUT_RANGE", "LUT_IN_VIDEO_RANGE",
                                  "LUT_OUT_VIDEO_RANGE"})));
        }
    }

    std::string_view path_;
    std::size_t line_ = 0;
    bool video_in_ = false;
    bool video_out_ = false;
    std::vector<float> table_ = identity_cube();
};

}  // namespace

std::vector<float> identity_cube() {
    return {0, 0, 0, 0, 1, 1, 1, 0, 0, 0, 0, 0, 1, 1, 1, 0};
}

std::vector<float> pack_table(const LookUpTable& table) {
    std::vector<float> floats = identity_cube();
    floats[curve] = static_cast<float>(table.curve.size()) / 3;
    floats[grid] = static_cast<float>(table.side);
    const std::size_t first = table.curve.empty() ? grid : curve;
    std::ranges::copy(table.low, &floats[first + minimum]);
    std::ranges::copy(table.high, &floats[first + maximum]);
    floats.insert(floats.end(), table.curve.begin(), table.curve.end());
    floats.insert(floats.end(), table.cube.begin(), table.cube.end());
    return floats;
}

std::vector<float> parse_cube(std::string_view text, std::string_view path) {
    CubeReader reader(path);
    while (!text.empty()) {
        const std::size_t end = std::min(text.find('\n'), text.size() - 1) + 1;
        if (end > 4096) bad_input("{}: not a .cube file: a line is too long", path);
        reader.read(text.substr(0, end));
        text.remove_prefix(end);
    }
    return reader.finish();
}

}  // namespace baton::effect
