// The baton program: picks the command, and turns errors into messages and exit statuses.
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <system_error>

#include "core/error.hpp"
#include "demo/ui/live.hpp"
#include "tools/cli/commands.hpp"
#include "tools/cli/driver_caches.hpp"
#include "tools/cli/flags.hpp"
#include "tools/cli/interrupt.hpp"

namespace baton::cli {
namespace {

int open_window(const Options& given) {
    // Long enough to finish a recording.
    catch_interrupts(std::chrono::seconds(10));
    Options options = given;
    std::vector<Path> folders;
    std::erase_if(options.files, [&](const std::string& file) {
        std::error_code missing;
        const bool is_folder = std::filesystem::is_directory(file, missing);
        if (is_folder) folders.emplace_back(file);
        return is_folder;
    });
    Inputs inputs = sort_inputs(options);
    if (inputs.scenes.size() > 1)
        bad_usage("the window shows one picture or model; 'baton render' takes many");
    if (!inputs.scenes.empty()) inputs.preset.scene = inputs.scenes[0];
    Settings settings = options.settings;
    settings.out_format = options.picture.format.value_or(Format::rgba8);
    ui::run({.preset = inputs.preset,
             .additions = inputs.additions,
             .folders = folders,
             .settings = settings,
             .native = options.native,
             .context = options.context,
             .vsync = options.vsync,
             .tour = options.tour,
             .trace = options.trace,
             .ui_scale = static_cast<float>(options.ui_scale),
             .log = say,
             .must_quit = interrupted,
             .opened = [&](const Preset& preset, bool has_mesh) {
                 warn_unused(options, preset, has_mesh);
             }});
    return interrupted() ? interrupted_status : 0;
}

int dispatch(const Options& options) {
    const std::map<std::string, int (*)(const Options&)> commands{
        {"", open_window},         {"render", render},  {"doctor", doctor},
        {"query", answer_queries}, {"bench", bench},    {"effects", list_effects},
        {"check", check_effects},  {"plan", show_plan}, {"new", new_effect}};
    return commands.at(options.command)(options);
}

/// A closed pipe and a file-size limit then come back as errors from write, which can be explained.
/// A listing is the exception for pipes: it ends quietly when its reader has seen enough.
void block_write_signals(std::string_view command) {
    sigset_t signals;
    sigemptyset(&signals);
    if (command != "effects" && command != "plan") sigaddset(&signals, SIGPIPE);
    sigaddset(&signals, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

}  // namespace

void say(std::string_view message) {
    std::fprintf(stderr, "baton: %s\n", std::string(message).c_str());
}

void print(std::string_view text) {
    if (std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0)
        return;
    bad_input("cannot write to standard output: {}",
              errno == EPIPE ? "the pipe was closed" : std::generic_category().message(errno));
}

}  // namespace baton::cli

int main(int count, char** arguments) {
    using Kind = baton::Error::Kind;
    try {
        const auto options = baton::cli::parse_options(count, arguments);
        if (!options) return 0;
        // The program that `run` starts must inherit the signals and the environment as they came.
        if (options->command == "run") return baton::cli::run_program(*options);
        baton::cli::block_write_signals(options->command);
        // Else PoCL compiles each kernel twice: for its size of work-group, and for the cache.
        setenv("POCL_WORK_GROUP_SPECIALIZATION", "0", 0);
        const baton::cli::DriverCaches caches;
        return baton::cli::dispatch(*options);
    } catch (const baton::Error& error) {
        baton::cli::say(error.message(baton::cli::word_as_flag));
        // Ctrl+C ends a pipe's other programs too, which cuts short what baton reads and writes.
        if (baton::cli::interrupted()) return baton::cli::interrupted_status;
        return error.kind() == Kind::input ? 1 : error.kind() == Kind::usage ? 2 : 3;
    } catch (const std::bad_alloc&) {
        baton::cli::say("out of memory; try a smaller picture or size");
    } catch (const std::exception& error) {
        baton::cli::say(error.what());
    }
    return 1;
}
