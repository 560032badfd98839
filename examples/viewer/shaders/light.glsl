#include "frame.glsl"

uniform sampler2DShadow shadow_map;

const vec3 SUNLIGHT = vec3(3.0, 2.8, 2.5);

// How much of the sun a point sees, blurred over `spread` texels.
float sun_visibility(vec3 position, float spread) {
    vec3 light = (frame.world_to_light * vec4(position, 1.0)).xyz;
    // Row 0 of a texture is the top. The ground reaches past the far plane.
    vec3 texel = vec3(light.xy * vec2(0.5, -0.5) + 0.5, min(light.z, 1.0));
    vec2 step = spread / vec2(textureSize(shadow_map, 0));
    float sum = 0.0;
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            sum += textureLod(shadow_map, texel + vec3(vec2(x, y) * step, 0.0), 0.0);
        }
    }
    return sum / 9.0;
}

// The surroundings, as a surface of this roughness mirrors them.
vec3 sky(vec3 direction, float roughness) {
    float blur = 0.03 + roughness * roughness;
    vec3 above = mix(vec3(0.8, 0.78, 0.75), vec3(0.3, 0.4, 0.58), sqrt(max(direction.y, 0.0)));
    return mix(vec3(0.1, 0.1, 0.11), above, smoothstep(-blur, blur, direction.y));
}
