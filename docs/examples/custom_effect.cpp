// Runs an effect file of your own on host memory.
//
//   custom_effect scanlines.cl
#include <baton/pipeline.hpp>
#include <cstdio>
#include <vector>

int main(int count, char** arguments) try {
    const std::string file = count > 1 ? arguments[1] : "scanlines.cl";
    baton::Pipeline pipeline(
        {.effects = {{file}}, .format = baton::Format::rgba8, .use_gl = false});
    pipeline.set(file, "depth", 0.75);

    const baton::Size size{1, 2};
    const std::vector<unsigned char> in(4 * size.area(), 200);
    std::vector<unsigned char> out(in.size());
    pipeline.process(in.data(), out.data(), size);
    std::printf("the rows are %d and %d\n", out[0], out[4]);
    return out[0] == 200 && out[4] == 50 ? 0 : 1;
} catch (const baton::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
}
