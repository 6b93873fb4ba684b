// `baton bench`.
#include "tools/bench/bench.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "device/gl/window.hpp"
#include "tools/cli/context.hpp"
#include "tools/cli/flags.hpp"
#include "tools/cli/output.hpp"

namespace baton::cli {

int bench(const Options& options) {
    const std::vector<std::pair<std::string, void (*)(const bench::Setup&)>> suites{
        {"modes", bench::time_modes},
        {"handover", bench::time_handover},
        {"timeline", bench::time_timeline},
        {"kernels", bench::time_kernels},
        {"effects", bench::time_effects},
        {"shaders", bench::time_shaders},
        {"host", bench::time_host},
        {"geometry", bench::time_geometry},
        {"expressions", bench::time_expressions},
        {"costs", bench::time_costs}};
    for (const std::string& name : options.suites) {
        if (std::ranges::none_of(suites, [&](const auto& suite) { return suite.first == name; })) {
            bad_usage("--only: there is no suite '{}'; see baton bench --help", name);
        }
    }
    // Some drivers share with OpenCL only under GLX, so that is preferred when it is a GPU's.
    HiddenContext hidden;
    if (options.context == "auto" && gl::has_x_display() && options.settings.device.empty()) {
        try {
            hidden = open_hidden_context(options, "glx");
            if (gl::attach().software) hidden = {};
        } catch (const Error& error) {
            say(fmt::format("using EGL: {}", error.what()));
        }
    }
    if (!hidden.context) hidden = open_hidden_context(options, options.context);

    const Settings& wanted = options.settings;
    bench::Report report{
        .size = {},
        .status = Pipeline({.mode = wanted.mode, .device = hidden.device}).status(),
        .context = gl::attach().api,
        .rows = {}};
    report.size =
        options.scene.size.value_or(report.status.cpu ? Size{1280, 720} : Size{3840, 2160});
    Progress progress(0);
    const bench::Setup setup{
        .size = report.size,
        .mode = wanted.mode,
        .device = hidden.device,
        .hint_wording = word_as_flag,
        .depths = wanted.in_flight > 1 ? std::vector{wanted.in_flight} : std::vector{1, 3},
        .report = [&](const bench::Row& row) {
            report.rows.push_back(row);
            progress.advance();
        }};
    for (const auto& [name, run] : suites) {
        if (options.suites.empty() || std::ranges::count(options.suites, name) > 0) run(setup);
    }
    progress.clear();
    print(options.json ? json_of(report) : table_of(report));
    if (!options.svg.empty()) write_file(options.svg, svg_of(report));
    return std::ranges::any_of(report.rows, &bench::Row::wrong) ? 3 : 0;
}

}  // namespace baton::cli
