#include "compiler/effect/slang_shader.hpp"

#include <algorithm>

#include "compiler/effect/driver_log.hpp"
#include "compiler/effect/glsl_text.hpp"
#include "core/error.hpp"
#include "core/limits.hpp"
#include "core/text.hpp"

namespace baton::effect {
namespace {

/// As RetroArch does, it resolves includes and pragmas before the preprocessor sees any `#if`.
class SlangReader {
public:
    SlangReader(const std::shared_ptr<const Source>& source, const SlangFinder& find)
        : find_(find) {
        read(source);
    }

    SlangShader translated() {
        const Location top = lines_.at(0);
        for (const int stage : {0, 1}) {
            SlangStage& made = shader_.stages.at(stage);
            made = module_table<SlangModule>().translate(texts_.at(stage), stage == 0,
                                                         shader_.samplers);
            if (!made.log.empty())
                bad_input("{}", errors_in_log(made.log, top.source->path,
                                              [&](int line) { return place_of(line); }));
            guard(made.code);
        }
        return std::move(shader_);
    }

private:
    [[nodiscard]] std::optional<Location> place_of(std::int64_t line) const {
        return line > 0 && line <= std::ssize(lines_) ? std::optional(lines_[line - 1])
                                                      : std::nullopt;
    }

    /// Takes out the `#line` directives, which say whose each loop is.
    void guard(std::string& code) {
        std::string plain;
        std::vector<Location> origins;
        Location origin = lines_[0];
        for (const std::string_view line : split(code, '\n')) {
            if (trim(line).starts_with("#line ")) {
                origin = place_of(to_integer(words(line).at(1)).value_or(0)).value_or(origin);
                continue;
            }
            plain.append(line).append("\n");
            origins.push_back(origin);
        }
        const std::size_t first = shader_.loops.size();
        code = guarded(plain, shader_.loops);
        for (std::size_t i = first; i < shader_.loops.size(); ++i)
            shader_.loops[i] = origins.at(shader_.loops[i].line - 1);
    }

    /// `rest` is: NAME "DESCRIPTION" INITIAL MINIMUM MAXIMUM [STEP].
    void add_parameter(std::string_view rest, const Location& at) {
        const std::vector<std::string_view> pieces = split(rest, '"');
        const std::vector<std::string_view> given = words(pieces.size() > 2 ? pieces[2] : "");
        Numbers numbers;
        for (const std::string_view word : given)
            if (const std::optional<double> number = leading_number(word))
                numbers.push_back(*number);
        if (numbers.size() < 3 || words(pieces[0]).size() != 1)
            error_at(at,
                     "expected '#pragma parameter NAME \"DESCRIPTION\" INITIAL MINIMUM MAXIMUM'");
        shader_.parameters.push_back({.name = std::string(trim(pieces[0])),
                                      .at = at,
                                      .tooltip = std::string(trim(pieces[1])),
                                      .initial = {numbers[0]},
                                      .min = std::min(numbers[1], numbers[2]),
                                      .max = std::max(numbers[1], numbers[2])});
    }

    void include(std::string_view rest, const Location& at, bool is_optional) {
        const std::shared_ptr<const Source> file =
            find_(std::string(quoted_or_first_word(rest)), at, is_optional);
        if (!file) return;
        if (std::ranges::count(open_, file->path) > 0)
            error_at(at, "this include leads in a circle back to {}", file->path);
        if (open_.size() >= limits::include_depth)
            error_at(at, "includes are nested more than {} deep", limits::include_depth);
        read(file);
    }

    /// Returns false if the line is for the compiler.
    bool obey(std::string_view line, const Location& at) {
        if (line.starts_with("#include")) return include(line.substr(8), at, false), true;
        const std::vector<std::string_view> all =
            line.starts_with("#pragma") ? words(line) : std::vector<std::string_view>();
        if (all.size() < 3) return false;
        const std::string_view rest = line.substr(all[2].data() - line.data());
        if (all[1] == "include_optional") include(rest, at, true);
        if (all[1] == "stage") stage_ = all[2] == "vertex" ? 0 : 1;
        if (all[1] == "name") shader_.name = all[2];
        if (all[1] == "format") std::tie(shader_.format, shader_.format_at) = std::pair(all[2], at);
        if (all[1] == "parameter") add_parameter(rest, at);
        return true;
    }

    void read(const std::shared_ptr<const Source>& file) {
        open_.push_back(file->path);
        bytes_ += file->text.size() + 100;
        if (bytes_ > limits::shader_bytes)
            bad_input("{}: with its includes it has more than {} MiB", open_[0],
                      limits::shader_bytes >> 20U);
        int number = 0;
        for (const std::string_view line : split(file->text, '\n')) {
            const Location at{file, ++number, 1};
            const bool is_obeyed = obey(line, at);
            lines_.push_back(at);
            for (const int stage : {0, 1})
                texts_.at(stage).append(is_obeyed || stage_ == 1 - stage ? "" : line).append("\n");
        }
        open_.pop_back();
    }

    const SlangFinder& find_;
    SlangShader shader_;
    std::array<std::string, 2> texts_;
    std::vector<Location> lines_;  ///< Where each line of both texts comes from.
    std::vector<std::string> open_;
    std::size_t bytes_ = 0;
    int stage_ = -1;  ///< Until a pragma names one, a line is for both.
};

}  // namespace

SlangShader read_slang_shader(const std::shared_ptr<const Source>& source,
                              const SlangFinder& find) {
    return SlangReader(source, find).translated();
}

}  // namespace baton::effect
