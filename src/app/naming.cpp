#include "app/naming.hpp"

#include <algorithm>

#include "app/flags.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "io/picture.hpp"

namespace baton::app {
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
    return has_number(output) ? output : literal_pattern(output);
}

bool is_mesh_file(const std::string& output) {
    return lower_case(Path(output).extension().string()) == ".obj";
}

std::vector<std::string> outputs_for(const Options& options,
                                     const std::vector<std::string>& inputs) {
    std::error_code unknown;
    const bool sequence = options.last_frame.value_or(0) > options.first_frame;
    const bool folder =
        options.output.ends_with('/') || std::filesystem::is_directory(options.output, unknown) ||
        (inputs.size() > 1 && options.output != "-" && !Path(options.output).has_extension());
    if (inputs.size() > 1 && !folder && options.output != "-") {
        bad_usage("{} inputs need a folder for their output, as in -o out/", inputs.size());
    }
    if (!folder) warn_unused(options, "--ext", "unless the output is a folder");
    std::vector<std::string> outputs;
    for (const std::string& input : inputs) {
        std::string output = pattern_of(options.output);
        if (folder) {
            const std::string extension =
                options.extension.empty()
                    ? "png"
                    : options.extension.substr(options.extension.starts_with('.') ? 1 : 0);
            const std::string stem =
                input.empty() ? "baton" : io::parse_reference(input).path.stem().string();
            const auto named = [&](const std::string& name) {
                return fmt::format("{}{}.{}", literal_pattern(Path(options.output) / name),
                                   sequence ? "_%04d" : "", extension);
            };
            output = named(stem);
            if (std::ranges::count(outputs, output) > 0)
                output = named(Path(input).filename().string());
            if (std::ranges::count(outputs, output) > 0)
                bad_usage("two inputs would both be written to {}", frame_file(output, 0).string());
        }
        if (output != "-" && !is_mesh_file(output)) io::target_for(output, options.wishes);
        if (sequence && output != "-" && !has_number(output))
            bad_usage("a sequence needs a pattern such as f_%04d.png, not {}", options.output);
        outputs.push_back(output);
    }
    if (folder && !std::filesystem::create_directories(options.output, unknown) && unknown) {
        bad_input("{}: cannot make the folder: {}", options.output, unknown.message());
    }
    return outputs;
}

}  // namespace baton::app
