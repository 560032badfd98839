layout(std140) uniform Material {
    vec4 base_color;
    vec3 emissive;
    float metallic;
    float roughness;
    float normal_scale;
    float occlusion_strength;
    float alpha_cutoff;
    uint has_map;
    uint second_uv;
    uint blends;
} material;

uniform sampler2D base_color_map;

const uint BASE_COLOR = 1, EMISSIVE = 2, METALLIC_ROUGHNESS = 4, NORMAL = 8, OCCLUSION = 16;

// Both sets of texture coordinates.
in vec4 v_uv;
in vec4 v_color;

vec2 uv_of(uint map) {
    return (material.second_uv & map) != 0 ? v_uv.zw : v_uv.xy;
}

// White, if the material has no such map.
#define READ(texels, map) ((material.has_map & map) != 0 ? texture(texels, uv_of(map)) : vec4(1.0))

vec4 base_color() {
    return material.base_color * v_color * READ(base_color_map, BASE_COLOR);
}
