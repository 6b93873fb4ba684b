// The program's commands. Each returns the exit status, or throws a baton::Error.
#pragma once

#include "core/files.hpp"
#include "tools/cli/options.hpp"

namespace baton::cli {

int render(const Options& options);
int render_raw_video(const Options& options);
int doctor(const Options& options);
int answer_queries(const Options& options);
int bench(const Options& options);
int list_effects(const Options& options);
int check_effects(const Options& options);
int show_plan(const Options& options);
int new_effect(const Options& options);
/// Returns only if the program cannot be started.
int run_program(const Options& options);

/// The files of a command line, by what they are.
struct Inputs {
    Preset preset;  ///< With the command line's settings over it.
    std::vector<std::string>
        scenes;                   ///< Pictures, clips, models, and files that could not be told.
    std::vector<Path> additions;  ///< Effects and LUTs.
};
Inputs sort_inputs(const Options& options);

/// One line on standard error.
void say(std::string_view message);
/// Throws if standard output cannot take it.
void print(std::string_view text);

}  // namespace baton::cli
