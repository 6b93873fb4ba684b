// `baton check`.
#include "core/error.hpp"
#include "core/text.hpp"
#include "tools/cli/commands.hpp"

namespace baton::cli {

int check_effects(const Options& options) {
    if (options.files.empty()) bad_usage("check needs an effect's file or name");
    Toolchain toolchain = plain_toolchain();
    toolchain.check_mode(options.settings.mode);
    for (const std::string& file : options.files) {
        std::error_code missing;
        const Chain named = std::filesystem::exists(file, missing) ? Chain{} : parse_chain({file});
        const std::vector<std::string> passed = toolchain.check(
            named.empty() ? Step{file} : named[0], options.settings.mode.backend, say);
        print(fmt::format("{}: ok under {}\n", file, join_with_and(passed)));
    }
    return 0;
}

}  // namespace baton::cli
