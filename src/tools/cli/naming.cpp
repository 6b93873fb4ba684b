#include "tools/cli/naming.hpp"

#include <algorithm>

#include "baton/pictures.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "tools/cli/flags.hpp"

namespace baton::cli {
namespace {

std::string literal_pattern(const std::string& name) {
    std::string pattern;
    for (const char c : name) pattern.append(c == '%' ? 2 : 1, c);
    return pattern;
}

}  // namespace

Path frame_file(const std::string& pattern, int frame) {
    std::string name;
    for (std::size_t i = 0; i < pattern.size(); ++i) {
        const std::size_t end = pattern.find_first_not_of("0123456789", i + 1);
        if (pattern[i] == '%' && end < pattern.size() && end <= i + 3 && pattern[end] == 'd') {
            name += fmt::format("{:0{}}", frame,
                                to_integer(pattern.substr(i + 1, end - i - 1)).value_or(1));
            i = end;
        } else {
            name += pattern[i];
            i += pattern.compare(i, 2, "%%") == 0 ? 1 : 0;
        }
    }
    return name;
}

bool has_number(const std::string& pattern) {
    return frame_file(pattern, 0) != frame_file(pattern, 1);
}

std::string pattern_of(const std::string& output) {
    // As much of the path as exists means itself.
    for (std::size_t end = output.size(); end > 0 && end != std::string::npos;
         end = output.rfind('/', end - 1)) {
        if (std::error_code missing; !std::filesystem::exists(output.substr(0, end), missing))
            continue;
        const std::string rest = output.substr(end);
        return literal_pattern(output.substr(0, end)) +
               (has_number(rest) ? rest : literal_pattern(rest));
    }
    return has_number(output) ? output : literal_pattern(output);
}

bool is_mesh_file(const std::string& output) {
    return lower_case(Path(output).extension().string()) == ".obj";
}

bool is_clip(const std::string& input) {
    try {
        return !is_one_of(input, "demo grid") && media::sniff(input) == media::FileKind::clip;
    } catch (const Error&) {
        return false;
    }
}

void hint_at_sequence(const std::vector<std::string>& inputs) {
    if (inputs.size() < 2) return;
    const std::string& first = inputs[0];
    const std::size_t end = first.find_last_of("0123456789", first.rfind('.')) + 1;
    if (end == 0 || is_clip(first)) return;
    const std::size_t start = first.find_last_not_of("0123456789", end - 1) + 1;
    const std::string pattern = fmt::format("{}%0{}d{}", literal_pattern(first.substr(0, start)),
                                            end - start, literal_pattern(first.substr(end)));
    const std::int64_t number = to_integer(first.substr(start, end - start)).value_or(0);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
        if (frame_file(pattern, static_cast<int>(number + i)) != inputs[i]) return;
    }
    say(fmt::format("these files are taken as separate stills; to make them one clip, give '{}'",
                    pattern));
}

std::vector<std::string> outputs_for(const Options& options,
                                     const std::vector<std::string>& inputs) {
    std::error_code unknown;
    const bool folder =
        options.output.ends_with('/') || std::filesystem::is_directory(options.output, unknown) ||
        (inputs.size() > 1 && options.output != "-" && !Path(options.output).has_extension());
    if (inputs.size() > 1 && !folder && options.output != "-") {
        bad_usage("{} inputs need a folder for their output, as in -o out/", inputs.size());
    }
    if (!folder) warn_unused(options, "--ext", "unless the output is a folder");
    std::vector<std::string> outputs;
    for (const std::string& input : inputs) {
        const bool clip = is_clip(input);
        const bool sequence =
            options.frames.last ? *options.frames.last > options.frames.first : clip;
        const bool one_file = !folder && video::is_movie_file(options.output);
        std::string output =
            one_file ? literal_pattern(options.output) : pattern_of(options.output);
        if (const auto marks = media::parse_numbered(options.output);
            marks && !one_file && (sequence || clip) && !has_number(output))
            output = fmt::format("{}%0{}d{}", literal_pattern(marks->before), marks->digits,
                                 literal_pattern(marks->after));
        if (folder) {
            const std::optional<media::Numbered> numbered = media::parse_numbered(input);
            const Path source =
                numbered ? Path(numbered->before + ".x") : media::parse_reference(input).path;
            std::string extension = options.extension;
            if (extension.empty())
                extension = !clip || numbered              ? "png"
                            : video::is_movie_file(source) ? source.extension().string()
                                                           : "mp4";
            if (!extension.starts_with('.')) extension.insert(0, ".");
            std::string stem = input.empty() ? "baton" : source.stem().string();
            std::string number = numbered           ? fmt::format("%0{}d", numbered->digits)
                                 : sequence || clip ? "_%04d"
                                                    : "";
            if (numbered) stem = Path(numbered->before).filename();
            if (video::is_movie_file("a" + extension)) {
                number.clear();
                if (numbered) stem.erase(stem.find_last_not_of("._-") + 1);
            }
            const auto named = [&](const std::string& name) {
                return fmt::format("{}{}{}", literal_pattern(Path(options.output) / name), number,
                                   extension);
            };
            output = named(stem);
            if (std::ranges::count(outputs, output) > 0)
                output = named(Path(input).filename().string());
            if (std::ranges::count(outputs, output) > 0)
                bad_usage("two inputs would both be written to {}", frame_file(output, 0).string());
        }
        const bool movie = video::is_movie_file(output);
        if (movie) video::target_for(output, options.movie());
        if (movie && !clip && !options.frames.last)
            bad_usage("{}: say how long the video is, as in --frames 300", options.output);
        if (!movie && output != "-" && !is_mesh_file(output))
            media::target_for(output, options.picture);
        if (sequence && !movie && output != "-" && !has_number(output))
            bad_usage("a sequence needs a pattern such as f_%04d.png, not {}{}", options.output,
                      clip ? "; --frames 1 takes one frame" : "");
        outputs.push_back(output);
    }
    if (folder && !std::filesystem::create_directories(options.output, unknown) && unknown) {
        bad_input("{}: cannot make the folder: {}", options.output, unknown.message());
    }
    return outputs;
}

}  // namespace baton::cli
