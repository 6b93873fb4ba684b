// `baton doctor`: gathers the answers to its queries, and prints them.
#include <algorithm>
#include "core/error.hpp"
#include "core/text.hpp"
#include "device/gl/window.hpp"
#include "tools/cli/flags.hpp"
#include "tools/cli/queries.hpp"

namespace baton::cli {
namespace {

Json examine(const Options& options) {
    plain_toolchain().check_mode(options.settings.mode);
    const std::vector<Query> list = queries();
    Json report{{"gl", Json::array()},
                {"opencl", {}},
                {"cuda", {}},
                {"modes", Json::array()},
                {"sharing", Json::array()}};
    std::map<std::string, Json> modes;
    for (const std::string context : {"egl", "glx"}) {
        if (options.context != "auto" && options.context != context) continue;
        const bool hopeless = context == "glx" && !gl::has_x_display() && options.context == "auto";
        std::vector<Json> answers =
            hopeless ? std::vector<Json>(list.size(), {{"error", "there is no X display"}})
                     : run_queries(options, context);
        for (std::size_t i = 0; i < list.size(); ++i) {
            const Mode& mode = list[i].mode;
            Json& answer = answers[i];
            const std::string error = answer.value("error", "");
            if (list[i].kind == Query::Kind::context) {
                answer["context"] = context;
                report["gl"].push_back(answer);
            } else if (list[i].kind == Query::Kind::devices) {
                if (report[mode.backend].is_null() ||
                    (error.empty() && answers[0].contains("renderer")))
                    report[mode.backend] = answer;
            } else if (list[i].kind == Query::Kind::sharing) {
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
    for (const Query& each : list) {
        if (each.kind == Query::Kind::mode && matches(options.settings.mode, each.mode))
            report["modes"].push_back(modes[each.mode.name()]);
    }
    // The list was made with no context, as if GL were on a GPU.
    const auto on_gpu = [](const Json& gl) { return !gl.value("software", true); };
    if (std::none_of(report["gl"].begin(), report["gl"].end(), on_gpu)) {
        auto& listed = report["modes"].get_ref<Json::array_t&>();
        std::ranges::stable_partition(listed,
                                      [](const Json& mode) { return mode["backend"] != "gl"; });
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
    for (const auto& [key, title, gain] :
         {std::tuple{"opencl", "OpenCL",
                     "An OpenCL driver would add the interop routes, .cl kernel files and glare; "
                     "PoCL also "
                     "runs effects on a CPU faster than llvmpipe does"},
          {"cuda", "CUDA",
           "On an NVIDIA GPU, CUDA would add its interop routes and .cu kernel files"}}) {
        print(fmt::format("{}\n", title));
        if (report[key].contains("error"))
            print(fmt::format("  {}\n  Effects run without it. {}.\n",
                              text_of(report[key], "error"), gain));
        for (const Json& device : report[key].value("devices", Json::array())) {
            print(fmt::format(
                "  {}  {} ({}), {}\n     {}\n     SVM: {}; USM: {}\n", device["index"].get<int>(),
                text_of(device, "name"), text_of(device, "type"),
                device["same_gpu_as_gl"] == true      ? "the same GPU as OpenGL"
                : device["other_gpu_than_gl"] == true ? "not OpenGL's GPU"
                                                      : "may or may not be OpenGL's GPU",
                text_of(device, "driver"), text_of(device, "svm"), text_of(device, "usm")));
            if (const std::string why = text_of(device, "unusable"); !why.empty())
                print("     cannot be used: " + why + "\n");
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
    warn_unused(options, "--in-flight", "on doctor, since every mode takes any depth");
    const Json report = examine(options);
    if (options.json) {
        print(report.dump(2) + "\n");
    } else {
        print_devices(report);
        print_modes(report);
    }
    return 0;
}

}  // namespace baton::cli
