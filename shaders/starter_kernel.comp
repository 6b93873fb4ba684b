// Keeps a few levels of each colour. This first comment is the description in the panel.
#bind layer src memory=image
#bind layer !&dst memory=image
#bind parm levels int val=6 min=2 max=32  // A comment here is the slider's tooltip.
#launch main(src, dst, levels)

// A layer holds linear RGBA in floats, bottom row first. The grid covers dst, and may reach past it.
#version 450
layout(local_size_x = 16, local_size_y = 16) in;
layout(rgba32f) uniform readonly image2D src;
layout(rgba32f) uniform writeonly image2D dst;
uniform int levels;

void main()
{
    const ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(at, imageSize(dst)))) return;
    const vec4 c = imageLoad(src, at);
    const vec3 level = round(sqrt(max(c.rgb, 0.0)) * levels) / levels;
    imageStore(dst, at, vec4(level * level, c.a));
}
