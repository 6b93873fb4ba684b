// The benchmark's results as a table, as JSON and as a chart.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "core/text.hpp"
#include "tools/bench/bench.hpp"

namespace baton::bench {
namespace {

/// At least three digits, and no exponent for a large number.
std::string figure(double value) {
    return value < 999.5 ? fmt::format("{:.3g}", value) : fmt::format("{:.0f}", value);
}

/// Rows of the same work together, in the order in which each work first came.
std::vector<Row> grouped(const std::vector<Row>& rows) {
    std::vector<Row> sorted = rows;
    std::ranges::stable_sort(
        sorted, {}, [&](const Row& row) { return std::ranges::find(rows, row.work, &Row::work); });
    return sorted;
}

std::vector<std::string> findings(const std::vector<Row>& rows) {
    std::vector<std::string> lines;
    const Row* quickest = fastest(rows, 1);
    const Row* deep = fastest(rows, 3);
    for (const Row* row : {quickest, deep}) {
        if (row == nullptr || !row->mode ||
            (row == deep && quickest != nullptr && deep->median > 0.8 * quickest->median))
            continue;
        lines.push_back(fmt::format(
            "For {}: --backend {} --route {} --sync {} --in-flight {} ({:.3f} ms a frame).",
            row == quickest ? "one frame at a time" : "throughput", row->mode->backend,
            row->mode->route, row->mode->sync, row->in_flight, row->median));
    }
    if (quickest != nullptr) {
        std::vector<std::string> tied;
        for (const Row& row : rows) {
            if (row.mode && row.in_flight == 1 && &row != quickest &&
                row.spread.low <= quickest->spread.high)
                tied.push_back(row.runner);
        }
        if (!tied.empty())
            lines.push_back(fmt::format("{} cannot be told apart from {}: their times overlap.",
                                        quickest->runner, join_with_and(tied)));
    }
    if (const Row* handed = fastest(rows, 1, true); handed != nullptr && handed != quickest) {
        lines.push_back(fmt::format(
            "With a hand-over, for CUDA or OpenCL code of your own: {} ({:.3f} ms a frame).",
            handed->runner, handed->median));
    }
    for (const std::string kind : {"light", "heavy"}) {
        double threads = 0;
        for (const Row& row : rows) {
            if (!row.work.starts_with(kind + " ripple") || !row.skipped.empty()) continue;
            if (row.runner == "CPU threads") threads = row.median;
            if (!row.runner.starts_with("shared") || row.median >= threads) continue;
            lines.push_back(
                fmt::format("The shared buffer first beats the CPU's threads at: {}.", row.work));
            break;
        }
    }
    return lines;
}

std::string escaped(std::string_view text) {
    std::string result;
    for (const char c : text)
        result += c == '&' ? "&amp;" : c == '<' ? "&lt;" : c == '>' ? "&gt;" : std::string(1, c);
    return result;
}

}  // namespace

const Row* fastest(const std::vector<Row>& rows, int in_flight, bool handed_over) {
    const Row* best = nullptr;
    for (const Row& row : rows) {
        if (row.mode && row.in_flight == in_flight && !(handed_over && row.mode->route == "none") &&
            (best == nullptr || row.median < best->median))
            best = &row;
    }
    return best;
}

std::string table_of(const Report& report) {
    std::string text = fmt::format("{}x{} on {} ({})\nOpenGL: {}, through {}\n", report.size.width,
                                   report.size.height, report.status.device, report.status.driver,
                                   report.status.gl_renderer, report.context);
    std::string work;
    std::map<std::string, int> skipped;
    for (const Row& row : grouped(report.rows)) {
        if (!row.skipped.empty()) {
            ++skipped[row.wrong ? row.work + ", " + row.runner + ": " + row.skipped
                                : row.skipped.substr(
                                      row.suite == "modes" ? row.skipped.find(": ") + 1 : 0)];
            continue;
        }
        if (std::exchange(work, row.work) != row.work)
            text += fmt::format("\n{:<50} {:>9} {:>9}\n", work, "median ms", "p99 ms");
        text += fmt::format("  {:<48}", row.runner) +
                (row.median > 0 ? fmt::format(" {:>9.4f} {:>9.4f}", row.median, row.p99) : "");
        for (const auto& [name, value] : row.figures)
            text += fmt::format("  {} {}", name.substr(0, name.rfind("_ms")), figure(value));
        text += '\n';
    }
    if (fastest(report.rows, 1) != nullptr)
        text +=
            "\nFor modes, cpu is the time that all threads spend on a frame, and handover is the "
            "median less the kernels.\n"
            "Under gl nothing is handed over, so that figure is only the time to fill and read the "
            "frame.\n"
            "p99, latency and kernels come from a second run, with timers.\n";
    if (!skipped.empty()) text += "\nNot timed:\n";
    for (const auto& [reason, count] : skipped)
        text += fmt::format("  {:>2} row{}: {}\n", count, count == 1 ? "" : "s",
                            reason.substr(reason.starts_with(' ') ? 1 : 0));
    for (const std::string& line : findings(report.rows)) text += "\n" + line;
    return text + "\n";
}

std::string json_of(const Report& report) {
    using Json = nlohmann::ordered_json;
    Json all{{"size", {report.size.width, report.size.height}},
             {"device", report.status.device},
             {"driver", report.status.driver},
             {"gl_renderer", report.status.gl_renderer},
             {"context", report.context},
             {"results", Json::array()},
             {"recommendations", findings(report.rows)}};
    for (const Row& row : report.rows) {
        Json entry{{"suite", row.suite}, {"work", row.work}, {"runner", row.runner}};
        if (row.mode)
            entry.update({{"backend", row.mode->backend},
                          {"route", row.mode->route},
                          {"sync", row.mode->sync},
                          {"in_flight", row.in_flight}});
        if (row.median > 0) entry.update({{"median_ms", row.median}, {"p99_ms", row.p99}});
        if (!row.skipped.empty()) entry["skipped"] = row.skipped;
        entry.update(Json(row.figures));
        all["results"].push_back(entry);
    }
    return all.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string svg_of(const Report& report) {
    std::vector<Row> rows = grouped(report.rows);
    std::erase_if(rows, [](const Row& row) { return row.median <= 0; });
    // Times differ a thousandfold, so bars start at 0.01 ms and each tenfold is 90 pixels.
    const auto place = [](double ms) { return 300 + 90 * std::max(std::log10(ms) + 2, 0.02); };
    std::string body;
    std::string work;
    int y = 60;
    for (const Row& row : rows) {
        if (std::exchange(work, row.work) != row.work) {
            body += fmt::format("<text x='16' y='{}' font-weight='bold'>{}</text>\n", y += 30,
                                escaped(work));
        }
        y += 18;
        body += fmt::format(
            "<text x='292' y='{0}' text-anchor='end'>{1}</text><rect x='300' y='{2}' "
            "width='{3:.1f}' height='12' rx='2' "
            "fill='{4}'/><text x='{5:.1f}' y='{0}'>{6}</text>\n",
            y, escaped(row.runner), y - 10, place(row.median) - 300,
            row.runner.find("cuda") != std::string::npos                      ? "#5aa469"
            : row.runner.find("opencl") != std::string::npos                  ? "#e0873a"
            : row.runner.starts_with("gl") || row.runner.ends_with("barrier") ? "#4f8fd6"
                                                                              : "#8a93a6",
            place(row.median) + 6, figure(row.median));
    }
    std::string axis;
    for (const double ms : {0.01, 0.1, 1.0, 10.0, 100.0, 1000.0}) {
        axis += fmt::format(
            "<path d='M{0:.0f} 66V{1}' stroke='#e4e6ec'/><text x='{0:.0f}' y='58' "
            "text-anchor='middle'>{2} ms</text>\n",
            place(ms), y + 8, ms);
    }
    return fmt::format(
        "<svg xmlns='http://www.w3.org/2000/svg' width='840' height='{}' font-family='sans-serif' "
        "font-size='12' fill='#20242e'>\n"
        "<rect width='100%' height='100%' fill='white'/>\n<text x='16' y='28' font-size='16'>{}, "
        "{}x{} (shorter is faster; "
        "logarithmic)</text>\n{}{}</svg>\n",
        y + 24, escaped(report.status.device), report.size.width, report.size.height, axis, body);
}

}  // namespace baton::bench
