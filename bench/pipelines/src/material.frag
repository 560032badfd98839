#version 450
#define HAS(bit) ((FEATURES & (1 << bit)) != 0)
uniform Lights { vec4 values[16]; } lights;
uniform sampler2D albedo;
uniform sampler2D surface;
in vec3 world;
in vec3 facing;
in vec2 at;
out vec4 result;

vec3 reflected(vec3 n, vec3 v, vec3 l, vec3 base, float rough, float metal) {
    vec3 h = normalize(v + l);
    float nl = max(dot(n, l), 0), nv = max(dot(n, v), 1e-4), nh = max(dot(n, h), 0);
    float a = rough * rough * rough * rough, spread = nh * nh * (a - 1) + 1;
    float seen = 0.5 / (nl * sqrt(nv * nv * (1 - a) + a) + nv * sqrt(nl * nl * (1 - a) + a));
    vec3 f = mix(mix(vec3(0.04), base, metal), vec3(1), pow(1 - max(dot(v, h), 0), 5));
    return nl / 3.14159 * ((1 - f) * (1 - metal) * base + f * seen * a / (spread * spread));
}

void main() {
    vec4 base = texture(albedo, at), bumps = texture(surface, at);
    vec3 n = normalize(facing), v = normalize(-world), color = 0.03 * base.rgb;
#if HAS(0)
    if (base.a < 0.5) discard;
#endif
#if HAS(1)
    vec3 t = normalize(dFdx(world) * dFdy(at).y - dFdy(world) * dFdx(at).y);
    n = normalize(mat3(t, cross(n, t), n) * vec3(2 * bumps.xy - 1, 1));
#endif
    for (int i = 0; i < LIGHTS; i++) {
        vec3 to = lights.values[2 * i].xyz - world;
        vec3 lit = reflected(n, v, normalize(to), base.rgb, bumps.z, bumps.w);
#if HAS(2)
        lit += 0.25 * reflected(normalize(facing), v, normalize(to), vec3(0), 0.1, 0);
#endif
        color += lit * lights.values[2 * i + 1].rgb / dot(to, to);
    }
#if HAS(3)
    color = mix(lights.values[15].rgb, color, exp(-0.02 * length(world)));
#endif
#if HAS(4)
    color = color * (2.51 * color + 0.03) / (color * (2.43 * color + 0.59) + 0.14);
#endif
    result = vec4(color, base.a);
}
