// Keeps effects parsed, until their files or the places that they come from change.
#pragma once

#include "baton/error.hpp"
#include "baton/links.hpp"
#include "compiler/effect/data_files.hpp"
#include "compiler/effect/finder.hpp"

namespace baton::effect {

/// True for a key in capitals. Unless the effect binds that name, it defines a macro.
bool is_define(std::string_view key);

class Library {
public:
    enum class Kind { effects, deformers };

    /// As `Finder::origin_of` finds it. A failure is remembered until a file changes.
    std::shared_ptr<const Effect> load(const std::string& reference);
    /// Loads a step's effect with the step's defines.
    std::shared_ptr<const Effect> load_step(const Step& step);
    /// The same. A shader's first image is the chain so far, unless the settings have a layer of
    /// its name.
    std::shared_ptr<const Effect> load_for_chain(const Step& step);
    /// The links of a disabled step are read even if its effect cannot be.
    StepLinks links_of(const Step& step);
    /// Makes `name` stand for an effect that has no file.
    void define(const std::string& name, const std::string& text);
    void forget(const std::string& name) { effects_.erase(name); }
    /// Takes the settings' sources, search folders and names of layers, in place of those it had.
    void use(const Settings& settings);
    /// An effect in cl/runtime/, which the pipeline adds to chains by itself.
    std::shared_ptr<const Effect> helper(const std::string& name);
    /// An effect that is made from others. It is kept under `key` at least while a chain holds it.
    std::shared_ptr<const Effect> derived(const std::string& key,
                                          const std::function<Effect()>& make);
    /// True if the settings have a layer or an input of that name.
    [[nodiscard]] bool is_given(const std::string& layer) const {
        return given_layers_.contains(layer);
    }

    void forget_failures() { failures_.clear(); }
    /// Forgets whatever was read from a file that has changed. Returns true if there was any.
    bool refresh();

    /// False for an effect that has been forgotten, so that no chain can use it again.
    [[nodiscard]] bool holds(const Effect& effect) const;
    /// Sorted. The user's own files are sorted into kinds by whether they bind points.
    std::vector<std::string> names(Kind kind);

    DataFiles data;

private:
    Origin origin_of(const std::string& reference);
    std::shared_ptr<const Effect> parse(const Origin& origin, std::set<std::string> defines = {});

    Finder finder_;
    /// By reference. A line after that holds defines, or the name of a given layer. The key of a
    /// derived effect starts with a line end.
    std::map<std::string, std::shared_ptr<const Effect>> effects_;
    std::map<std::string, std::shared_ptr<const Effect>> helpers_;
    std::set<std::string> given_layers_;
    std::map<std::string, Error> failures_;
};

}  // namespace baton::effect
