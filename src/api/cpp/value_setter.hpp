// Changes single values of the steps. Most go straight into the running jobs, with no allocation;
// the rest need a new build.
#pragma once

#include "api/cpp/configurator.hpp"

namespace baton::api {

class ValueSetter {
public:
    ValueSetter(effect::Library& library, runtime::BuildState& builds, runtime::Executor& executor,
                const runtime::FrameRunner& frames, Configurator& configurator)
        : library_(library),
          builds_(builds),
          executor_(executor),
          frames_(frames),
          configurator_(configurator) {}

    /// Call it when a build starts. It sets aside the memory for each value's text.
    void prepare();
    /// The places are those of `BuildState::wanted`.
    void set_numbers(runtime::StepPlace place, std::string_view key,
                     std::span<const double> numbers);
    void set_text(std::span<const runtime::StepPlace> places, std::string_view key,
                  const std::string& text);
    /// Gives each value that has keyframes what it is at this time.
    void follow_keys(double seconds);

private:
    /// False if the value cannot be changed in the running jobs.
    bool set_in_jobs(runtime::StepPlace place, std::string_view key,
                     std::span<const double> numbers);

    effect::Library& library_;
    runtime::BuildState& builds_;
    runtime::Executor& executor_;
    const runtime::FrameRunner& frames_;
    Configurator& configurator_;
    /// Entries for `Step::values`, ready to be moved there when a parameter is first set.
    std::map<const effect::Instance*, decltype(Step::values)> spare_;
};

}  // namespace baton::api
