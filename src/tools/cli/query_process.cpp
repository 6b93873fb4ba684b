// Every driver call of `doctor` happens in a child process, so a crash or a hang costs one answer.
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>

#include <csignal>
#include <cstring>

#include "core/error.hpp"
#include "core/handle.hpp"
#include "tools/cli/queries.hpp"

namespace baton::cli {
namespace {

/// Runs queries from `answers.size()` on, until all are answered or the child fails on one.
/// Returns false in that case.
bool run_child(const Options& options, const std::string& context, std::size_t total,
               std::vector<Json>& answers) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) driver_failure("pipe2: {}", std::strerror(errno));
    const Handle<int, close> from_child(ends[0]);
    std::vector<std::string> words{"baton", "query",   "--context",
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
    if (failure != 0) driver_failure("cannot start a query: {}", std::strerror(failure));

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
    if (answers.size() == total) return true;
    const std::string how = hung ? fmt::format("hung for {} s", options.timeout)
                            : WIFSIGNALED(status)
                                ? fmt::format("crashed ({})", strsignal(WTERMSIG(status)))
                                : "ended the process";
    answers.push_back(
        {{"error", "the driver " + how + " in this query; update it, or use another mode"}});
    return false;
}

}  // namespace

std::vector<Json> run_queries(const Options& options, const std::string& context) {
    const std::size_t total = queries().size();
    std::vector<Json> answers;
    while (answers.size() < total) {
        // Each child makes the context first, so one that dies there would do so every time.
        if (!run_child(options, context, total, answers) && answers.size() == 1)
            answers.resize(total, Json(answers[0]));
    }
    return answers;
}

}  // namespace baton::cli
