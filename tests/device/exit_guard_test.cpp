#include "device/interop/exit_guard.hpp"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

namespace baton::interop {
namespace {

ExitGuard saying(const char* word) {
    return guard([word] { std::fputs(word, stderr); });
}

void exit_with_guards_alive() {
    // It was made before the first guard, so it is destroyed after the exit handler has run.
    static ExitGuard oldest;
    oldest = saying("oldest.");
    saying("dropped.");
    const ExitGuard newest = saying("newest.");
    if (fork() == 0) std::exit(0);
    wait(nullptr);
    std::exit(0);
}

TEST(ExitGuards, EachRunsOnceAndTheNewestFirstAndNotInAChild) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT(exit_with_guards_alive(), testing::ExitedWithCode(0), "^dropped.newest.oldest.$");
}

}  // namespace
}  // namespace baton::interop
