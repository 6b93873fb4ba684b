// `baton doctor`. Every driver call happens in a child process, so a crash or a hang costs one
// answer.
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>

#include "app/probes.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "gl/window.hpp"
#include "interop/exporter.hpp"

namespace baton::app {
namespace {

/// Runs probes from `answers.size()` on, until all are answered or the child fails on one.
void run_child(const Options& options, const std::string& context, std::size_t total,
               std::vector<Json>& answers) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) driver_failure("pipe2: {}", std::strerror(errno));
    const interop::Descriptor from_child(ends[0]);
    std::vector<std::string> words{"baton", "probe",   "--context",
                                   context, "--first", std::to_string(answers.size())};
    if (!options.settings.device.empty())
        words.insert(words.end(), {"--device", options.settings.device});
    std::vector<char*> arguments(words.size() + 1);
    for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    pid_t child = 0;
    const int failure =
        posix_spawn(&child, "/proc/self/exe", &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (failure != 0) driver_failure("cannot start a probe: {}", std::strerror(failure));

    std::string text;
    bool hung = false;
    while (answers.size() < total) {
        if (const std::size_t end = text.find('\n'); end != std::string::npos) {
            // Drivers print too.
            Json answer = Json::parse(text.substr(0, end), nullptr, false);
            if (answer.is_object()) answers.push_back(std::move(answer));
            text.erase(0, end + 1);
            continue;
        }
        pollfd waiting{from_child.get(), POLLIN, 0};
        std::array<char, 4096> block{};
        hung = poll(&waiting, 1, options.timeout * 1000) == 0;
        const ssize_t count = hung ? 0 : read(from_child.get(), block.data(), block.size());
        if (count <= 0) break;
        text.append(block.data(), count);
    }
    kill(child, SIGKILL);
    int status = 0;
    waitpid(child, &status, 0);
    if (answers.size() == total) return;
    const std::string how = hung ? fmt::format("hung for {} s", options.timeout)
                            : WIFSIGNALED(status)
                                ? fmt::format("crashed ({})", strsignal(WTERMSIG(status)))
                                : "ended the process";
    answers.push_back(
        {{"error", "the driver " + how + " in this probe; update it, or use another mode"}});
}

Json examine(const Options& options) {
    const std::vector<Probe> list = probes();
    Json report{{"gl", Json::array()},
                {"opencl", {}},
                {"cuda", {}},
                {"modes", Json::array()},
                {"sharing", Json::array()}};
    std::map<std::string, Json> modes;
    for (const std::string context : {"egl", "glx"}) {
        if (options.context != "auto" && options.context != context) continue;
        std::vector<Json> answers;
        if (context == "glx" && !gl::has_display() && options.context == "auto") {
            answers.resize(list.size(), {{"error", "there is no display"}});
        }
        while (answers.size() < list.size()) run_child(options, context, list.size(), answers);
        for (std::size_t i = 0; i < list.size(); ++i) {
            const Mode& mode = list[i].mode;
            Json& answer = answers[i];
            const std::string error = answer.value("error", "");
            if (list[i].kind == Probe::Kind::context) {
                answer["context"] = context;
                report["gl"].push_back(answer);
            } else if (list[i].kind == Probe::Kind::devices) {
                if (report[mode.backend].is_null() ||
                    (error.empty() && answers[0].contains("renderer")))
                    report[mode.backend] = answer;
            } else if (list[i].kind == Probe::Kind::sharing) {
                answer.update({{"backend", mode.backend}, {"context", context}});
                if (answers[0].contains("renderer")) report["sharing"].push_back(answer);
            } else if (Json& known = modes[mode.name()];
                       known.is_null() || (error.empty() && !known["available"])) {
                known = {{"backend", mode.backend},
                         {"route", mode.route},
                         {"sync", mode.sync},
                         {"available", error.empty()},
                         {"reason", error},
                         {"context", error.empty() ? Json(context) : Json()},
                         {"detail", answer.value("detail", "")}};
            }
        }
    }
    for (const Probe& each : list) {
        if (each.kind == Probe::Kind::mode) report["modes"].push_back(modes[each.mode.name()]);
    }
    return report;
}

std::string text_of(const Json& object, const char* key) {
    return object.contains(key) && object[key].is_string() ? object[key].get<std::string>() : "";
}

void print_devices(const Json& report) {
    print("OpenGL\n");
    for (const Json& gl : report["gl"]) {
        print(fmt::format("  {}  {}\n", text_of(gl, "context"),
                          gl.contains("error")
                              ? text_of(gl, "error")
                              : text_of(gl, "renderer") + ", " + text_of(gl, "version")));
    }
    for (const auto& [key, title] : {std::pair{"opencl", "OpenCL"}, {"cuda", "CUDA"}}) {
        print(fmt::format("{}\n", title));
        if (report[key].contains("error")) print("  " + text_of(report[key], "error") + "\n");
        for (const Json& device : report[key].value("devices", Json::array())) {
            print(fmt::format(
                "  {}  {} ({}), {}\n     {}\n     SVM: {}; USM: {}\n", device["index"].get<int>(),
                text_of(device, "name"), text_of(device, "type"),
                device["same_gpu_as_gl"] == true ? "the same GPU as OpenGL" : "not OpenGL's GPU",
                text_of(device, "driver"), text_of(device, "svm"), text_of(device, "usm")));
        }
    }
}

void print_modes(const Json& report) {
    print("\nModes, in the order that auto tries them\n");
    std::vector<std::string> reasons;
    for (const Json& mode : report["modes"]) {
        const std::string reason = text_of(mode, "reason");
        const auto number = std::ranges::find(reasons, reason) - reasons.begin();
        if (!reason.empty() && number == std::ssize(reasons)) reasons.push_back(reason);
        const std::string verdict =
            reason.empty()
                ? fmt::format("works ({})  {}", text_of(mode, "context"), text_of(mode, "detail"))
                : fmt::format("no [{}]", number + 1);
        print(fmt::format("  {:<7} {:<9} {:<10} {}\n", text_of(mode, "backend"),
                          text_of(mode, "route"), text_of(mode, "sync"), trim(verdict)));
    }
    for (std::size_t i = 0; i < reasons.size(); ++i)
        print(fmt::format("{}  [{}] {}\n", i == 0 ? "\n" : "", i + 1, reasons[i]));
    print("\nGL objects that the drivers agree to share\n");
    for (const Json& table : report["sharing"]) {
        print(fmt::format("  {} under {}{}\n", text_of(table, "backend"), text_of(table, "context"),
                          table.contains("error") ? ": none; " + text_of(table, "error") : ""));
        for (const char* group : {"formats", "targets"}) {
            std::map<bool, std::vector<std::string>> names;
            const Json answers = table.value(group, Json::object());
            for (const auto& [name, shared] : answers.items())
                names[shared == true].push_back(name);
            for (const auto& [shared, list] : names)
                print(fmt::format("    {} {}: {}\n", group, shared ? "shared" : "refused",
                                  join(list, ", ")));
        }
    }
}

}  // namespace

int doctor(const Options& options) {
    const Json report = examine(options);
    if (options.json) {
        print(report.dump(2) + "\n");
    } else {
        print_devices(report);
        print_modes(report);
    }
    return 0;
}

}  // namespace baton::app
