// The attributes that a chain of deformers works on, and the operations that it performs on them.
#pragma once

#include "compiler/plan/assembly.hpp"

namespace baton::plan {

struct PointAttribute {
    effect::Type type{};  ///< Floats are `fpreal` in memory.
    bool in_mesh = false;
    bool written = false;
    bool state = false;
    effect::Numbers initial{};  ///< If it is not in the mesh.
};

/// Something that is done once for each point.
struct Operation {
    enum class Kind {
        reset,  ///< Sets the written attributes to their rest values.
        block,
        publish,  ///< Writes the vertex buffer.
    };
    Kind kind = Kind::block;
    int step = -1;
    int block = -1;
    std::map<std::string, effect::Use> uses{};
};

/// Operations that run in one kernel.
using PointGroup = std::vector<Operation>;

struct PointProgram {
    std::vector<Unit> units;
    std::map<std::string, PointAttribute> attributes;
    std::vector<PointGroup> groups;
    std::vector<Launch> launches;
};

/// Throws if a deformer needs an attribute that is missing or has another type.
PointProgram schedule_points(const PointRequest& request);

}  // namespace baton::plan
