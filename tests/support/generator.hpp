// Random programs that are valid both as OpenCL C and in an effect, and that have one right result.
#pragma once

#include <string>

namespace baton::test {

/// Ends in `uint program_SEED(float4 v, float4 w)`. All its other names hold the seed too.
std::string generated_program(unsigned seed);

}  // namespace baton::test
