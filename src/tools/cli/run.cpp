// baton run: becomes the program, with a library preloaded that processes its frames.
#include <poll.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

#include "core/error.hpp"
#include "demo/ui/side_panel.hpp"
#include "tools/cli/flags.hpp"
#include "tools/inject/keys.hpp"

namespace baton::cli {
namespace {

namespace fs = std::filesystem;
constexpr const char* preloaded = "libbaton_preload.so";

void check_usage(const Options& options) {
    if (!options.files.empty() || options.program.empty())
        bad_usage("put the program after two dashes, as in: baton run -e bloom -- {}",
                  options.files.empty() ? "glxgears" : options.files[0]);
    const inject::Request& request = options.injection;
    if ((request.near > 0) != (request.far > 0) ||
        (request.near > 0 && request.near == request.far))
        bad_usage("give both --near and --far, as the program's projection has them");
    if (request.near == 0) warn_unused(options, "--fov", "without --near and --far");
    if (inject::key_named(request.toggle_key) == inject::key_named(request.screenshot_key))
        bad_usage("{} cannot be both keys", request.toggle_key);
    plain_toolchain().check_mode(options.settings.mode);
}

inject::Request request_for(const Options& options) {
    if (!options.look.effects && options.preset.empty() && !options.panel)
        bad_input("there is nothing to apply; give -e, --preset or --panel");
    inject::Request request = options.injection;
    request.preset =
        is_path(options.preset) ? fs::absolute(options.preset).string() : options.preset;
    request.overrides = spell_preset(merge({}, options.look), "");
    request.allows_native = options.native == NativeCode::allowed ? 1 : 0;
    request.folder = fs::current_path();
    request.mode = options.settings.mode;
    request.device = options.settings.device;
    request.in_flight = options.settings.in_flight;
    if (request.mode == Mode{} && request.device.empty() && !options.given.contains("--backend"))
        request.prefers_gl = 1;
    return request;
}

/// In the build folder, or where it is installed.
Path library_folder() {
    const Path own = fs::canonical("/proc/self/exe").parent_path();
    const Path installed = (own / BATON_MODULE_FOLDER).lexically_normal();
    for (const Path& folder : {own, installed}) {
        if (fs::exists(folder / preloaded)) return folder;
    }
    bad_input("{} is missing", (installed / preloaded).string());
}

void append_to(const char* variable, const std::string& entry) {
    const char* old = std::getenv(variable);
    setenv(variable, (old == nullptr || *old == '\0' ? entry : old + (":" + entry)).c_str(), 1);
}

void preload(const Path& folder) {
    if (folder.string().find(':') != std::string::npos)
        bad_input("a library cannot be preloaded from {}, which has a colon", folder.string());
    setenv("BATON_RUN_LIBRARY", (folder / "libbaton_inject.so").c_str(), 1);
    // A program that was built with AddressSanitizer would refuse to start.
    append_to("ASAN_OPTIONS", "verify_asan_link_order=0");
    // When a forked child exits, Mesa joins its parent's threads, which crashes if glibc has freed
    // their stacks. With baton's threads among them, they pass its usual limit of 40 MiB.
    append_to("GLIBC_TUNABLES", "glibc.pthread.stack_cache_size=1073741824");
    // LD_PRELOAD has no way to write a space.
    const bool spaced = folder.string().find(' ') != std::string::npos;
    if (spaced) append_to("LD_LIBRARY_PATH", folder);
    // First, because an overlay such as MangoHud calls the driver's own swap, past any library that
    // comes later. The overlay then draws last, and its text stays sharp.
    std::string libraries = spaced ? Path(preloaded) : folder / preloaded;
    if (const char* others = std::getenv("LD_PRELOAD"); others != nullptr && *others != '\0')
        libraries += fmt::format(":{}", others);
    setenv("LD_PRELOAD", libraries.c_str(), 1);
}

/// In a process that is no child of the program's, and ends when that does.
void start_panel(inject::Request& request, const std::string& program) {
    const auto program_end = static_cast<int>(syscall(SYS_pidfd_open, getpid(), 0));
    std::string folder = fs::temp_directory_path() / "baton-XXXXXX";
    if (program_end < 0 || mkdtemp(folder.data()) == nullptr)
        return say(fmt::format("no panel: {}", std::strerror(errno)));
    request.panel_file = fs::absolute(folder) / "panel.toml";
    if (const pid_t child = fork(); child != 0) {
        if (child > 0) waitpid(child, nullptr, 0);
        return;
    }
    if (setsid() < 0 || fork() != 0) _exit(0);
    pollfd end{.fd = program_end, .events = POLLIN, .revents = 0};
    try {
        ui::run_side_panel(request, program, [&] { return poll(&end, 1, 0) > 0; });
    } catch (const std::exception& error) {
        say(fmt::format("no panel: {}", error.what()));
    }
    // A window that the program opens later still gets the last edit.
    poll(&end, 1, -1);
    std::error_code gone;
    fs::remove_all(folder, gone);
    _exit(0);
}

}  // namespace

int run_program(const Options& options) {
    check_usage(options);
    try {
        inject::Request request = request_for(options);
        const Path folder = library_folder();
        if (options.panel) start_panel(request, Path(options.program[0]).filename());
        put_in_environment(request);
        preload(folder);
    } catch (const std::runtime_error& error) {
        say(fmt::format("the program runs unprocessed: {}", error.what()));
    }
    std::vector<char*> arguments;
    arguments.reserve(options.program.size() + 1);
    for (const std::string& each : options.program)
        arguments.push_back(const_cast<char*>(each.c_str()));
    arguments.push_back(nullptr);
    execvp(arguments[0], arguments.data());
    const int cause = errno;
    say(fmt::format("cannot run {}: {}", options.program[0], std::strerror(cause)));
    // As a shell has it.
    return cause == ENOENT ? 127 : 126;
}

}  // namespace baton::cli
