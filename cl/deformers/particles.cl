// A fountain of sparks, pulled down by gravity and stirred by curl noise.
#include "noise.h"
#points 1000000 cpu=8000
#bind point &P float3 state
#bind point &v float3 state
#bind point &age float state val=-1
#bind point &lives int state
#bind point !&Cd float3
#bind parm origin float3 val={0, 0.1, 0} min=-5 max=5  // Where sparks are born.
#bind parm speed float val=3.4 min=0 max=10  // Their speed at birth.
#bind parm gravity float val=1.6 min=0 max=10  // The pull downwards.
#bind parm swirl float val=1.5 min=0 max=10  // The strength of the curl noise.
#bind parm life float val=3 min=0.2 max=10  // The longest life, in seconds.
#bind parm glow float val=1 min=0 max=8  // The light of the whole fountain, whatever the count.
#bind ramp colours float3 val=0@1,0.55,0.16/0.3@1,0.34,0.05/0.75@0.45,0.05,0.01/1@0  // From birth to death.

typedef struct {
    float3 position;
    float3 velocity;
} Spark;

Spark born(uint seed, float3 origin, float speed) {
    const float3 u = (float3)(unit(hash(seed)), unit(hash(seed + 1u)), unit(hash(seed + 2u)));
    const float3 outward = (float3)(cos(6.2831853f * u.x), 0.0f, sin(6.2831853f * u.x));
    const Spark spark = {origin + 0.12f * outward,
                         speed * (0.55f + 0.45f * u.z) * ((float3)(0, 1, 0) + 0.3f * sqrt(u.y) * outward)};
    return spark;
}

Spark moved(Spark spark, float dt, float time, float gravity, float swirl) {
    const float3 stir = curl_noise(0.6f * spark.position - (float3)(0.0f, 0.2f * time, 0.0f), 11u);
    spark.velocity += dt * (swirl * stir - (float3)(0.0f, gravity, 0.0f) - 0.35f * spark.velocity);
    spark.position += dt * spark.velocity;
    return spark;
}

@KERNEL
{
    const uint id = hash((uint)@elemnum);
    const float span = fmax(@life, 0.01f) * (0.45f + 0.55f * unit(hash(id + 9u)));
    Spark spark = {@P, @v};
    float age = @age + @TimeInc;
    int steps = 1;
    float elapsed = @TimeInc;
    if (@age < 0.0f || age >= span) {
        // At the start each spark is already part of the way through its life.
        age = elapsed = @age < 0.0f ? span * unit(hash(id + 4u)) : fmod(age, span);
        steps = 1 + (int)fmin(age * 12.0f, 120.0f);
        @lives.set(@lives + 1);
        spark = born(hash(id + (uint)@lives), @origin, @speed);
    }
    for (int i = steps; i > 0; --i) {
        const float dt = elapsed / (float)steps;
        spark = moved(spark, dt, @Time - dt * (float)(i - 1), @gravity, @swirl);
    }
    @P.set(spark.position);
    @v.set(spark.velocity);
    @age.set(age);

    // A few sparks carry most of the light, so single ones show in a cloud of any size.
    const float u = unit(hash(id + 7u));
    const float share = @elemnum < 1500 ? 60.0f * u * u * u : 5000.0f / (float)@P.len;
    // They light up as they spread out, or the nozzle would burn to white.
    @Cd.set(@colours(age / span) * @glow * share * smoothstep(-0.1f, 0.7f, age));
}
