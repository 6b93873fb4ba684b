#include "tools/cli/interrupt.hpp"

#include <unistd.h>

#include <atomic>
#include <csignal>
#include <thread>

#include "core/files.hpp"

namespace baton::cli {
namespace {

// Signals belong to the process.
std::atomic<bool> interrupt_seen{false};

}  // namespace

// A thread waits for the signals, because LLVM, inside some drivers, replaces their handlers.
void catch_interrupts(std::chrono::milliseconds grace) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    // Under nohup it is ignored, and a signal that is blocked would arrive all the same.
    struct sigaction hangup{};
    sigaction(SIGHUP, nullptr, &hangup);
    if (hangup.sa_handler != SIG_IGN) sigaddset(&signals, SIGHUP);
    pthread_sigmask(SIG_BLOCK, &signals, nullptr);
    std::thread([signals, grace] {
        int number = 0;
        sigwait(&signals, &number);
        interrupt_seen = true;
        std::this_thread::sleep_for(grace);
        abandon_writes();
        _exit(interrupted_status);
    }).detach();
}

bool interrupted() {
    return interrupt_seen;
}

}  // namespace baton::cli
