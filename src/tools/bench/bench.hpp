// The benchmark. Every suite times the product's own kernels and checks what they wrote.
#pragma once

#include <functional>

#include "baton/measure.hpp"
#include "baton/pipeline.hpp"

namespace baton::bench {

/// Times are milliseconds.
struct Row {
    std::string suite{};
    std::string work{};
    std::string runner{};  ///< A mode, a back end or a peer.
    double median = 0;
    double p99 = 0;
    std::map<std::string, double> figures{};  ///< Others, by their names in the JSON.
    std::string skipped{};                    ///< Why there is no time.
    bool wrong = false;                       ///< It was skipped because its result was wrong.

    // In the suite "modes", for baton's own.
    std::optional<Mode> mode{};
    int in_flight = 1;
    Timing spread{};  ///< Of the batches that gave the median.
};

struct Setup {
    Size size{};
    Mode mode{};  ///< Narrows what is timed.
    std::string device{};
    HintWording hint_wording = word_hint;
    std::vector<int> depths{1};  ///< Frames in flight, for the modes that gain from more.
    /// Takes each row as it is measured.
    std::function<void(const Row&)> report{};
};

/// All need a current GL context.
void time_modes(const Setup& setup);
void time_handover(const Setup& setup);
void time_timeline(const Setup& setup);
void time_kernels(const Setup& setup);
void time_effects(const Setup& setup);
void time_shaders(const Setup& setup);
void time_host(const Setup& setup);
void time_geometry(const Setup& setup);
void time_expressions(const Setup& setup);
void time_costs(const Setup& setup);

/// The cheap chain that modes are timed with.
Settings round_trip_settings(const std::string& device);

struct Report {
    Size size;
    PipelineStatus status;
    std::string context;
    std::vector<Row> rows;
};
/// The fastest mode with `in_flight` frames in flight, or null. `handed_over` leaves out `gl`.
const Row* fastest(const std::vector<Row>& rows, int in_flight, bool handed_over = false);
std::string table_of(const Report& report);
std::string json_of(const Report& report);
std::string svg_of(const Report& report);

}  // namespace baton::bench
