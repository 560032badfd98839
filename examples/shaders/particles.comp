#version 450

layout(local_size_x = 64) in;

struct Spark { vec3 velocity; float life; vec3 colour; float headStart; };
struct End { vec4 position; vec4 colour; };

layout(std430) readonly buffer Sparks { Spark sparks[]; };
layout(std430) writeonly buffer Ends { End ends[]; };
layout(std430) buffer Args { uint vertexCount; } args;

uniform float time;

const float PERIOD = 5.0;
const float GRAVITY = 3.6;
const float FLOOR = -1.1;
const float BOUNCE = 0.45;
const float TURN = 0.9;
const float SHUTTER = 0.03;

// Where a spark is, `age` seconds after it left the nozzle.
vec4 fly(vec3 velocity, float age) {
    vec3 position = vec3(0.0, FLOOR, 0.0);
    for (int hop = 0; hop < 4; hop++) {
        float t = min(age, 2.0 * velocity.y / GRAVITY);
        position += velocity * t - vec3(0.0, 0.5 * GRAVITY * t * t, 0.0);
        velocity *= BOUNCE;
        age -= t;
    }
    return vec4(position, 1.0);
}

void main() {
    if (gl_GlobalInvocationID.x >= sparks.length()) return;
    Spark spark = sparks[gl_GlobalInvocationID.x];
    float age = mod(time + spark.headStart, PERIOD);
    if (age >= spark.life) return;

    float angle = TURN * (time - age);
    vec3 velocity = spark.velocity;
    velocity.xz = mat2(cos(angle), sin(angle), -sin(angle), cos(angle)) * velocity.xz;
    float glow = 0.5 * sqrt(1.0 - age / spark.life);

    uint first = atomicAdd(args.vertexCount, 2);
    ends[first] = End(fly(velocity, age), vec4(glow * spark.colour, 1.0));
    ends[first + 1] = End(fly(velocity, max(age - SHUTTER, 0.0)), vec4(0.0));
}
