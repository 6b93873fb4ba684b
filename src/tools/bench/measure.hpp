// What the suites share: the timing loop, random pictures and comparison.
#pragma once

#include "tools/bench/bench.hpp"

namespace baton::bench {

/// Times batches of `step(i)` that each end in `finish()`. A batch lasts about 15 ms, or 120 steps
/// if that is shorter. Sets the row's median and p99, of each batch's time for one step. Clocks and
/// drivers take a while to settle, so all of that is done three times, and the last counts; work
/// that takes over 5 ms has settled after its first steps.
void measure(Row& row, const std::function<void(int)>& step, const std::function<void()>& finish);

/// Float formats get light from 1/64 to 16.
Image random_image(Size size, Format format, unsigned seed);
/// Throws unless the stored values differ by at most `tolerance`, relative to the larger of them
/// and 1.
void expect_close(const Image& got, const Image& wanted, double tolerance, std::string_view what);
/// Runs `work`, which fills the row, and reports the row; as skipped, with the reason, if it
/// throws.
void attempt(const Setup& setup, Row row, const std::function<void(Row&)>& work);
/// Runs `work`, which reports its own rows. If it throws, `row` is reported as skipped.
void or_skip(const Setup& setup, Row row, const std::function<void()>& work);
/// Compiles for all the settings at once, so that configuring with any of them is quick. Blocks.
/// What fails here fails again when it is used.
void compile_ahead(const std::vector<std::pair<Pipeline*, Settings>>& wanted);
/// The back ends that the setup allows, and those of them that have frames handed over.
std::vector<std::string> backends_of(const Setup& setup);
std::vector<std::string> interop_backends_of(const Setup& setup);

}  // namespace baton::bench
