#version 450
#include "light.glsl"
#include "material.glsl"
#include "placement.glsl"

uniform sampler2D emissive_map;
uniform sampler2D metallic_roughness_map;
uniform sampler2D normal_map;
uniform sampler2D occlusion_map;

in vec3 v_position;
in vec3 v_normal;
in vec4 v_tangent;

out vec4 radiance;

const float PI = 3.14159265;

// The vertices' normal, or the triangle's own where they have none, on the side that is seen.
vec3 surface_normal() {
    // Rows count downwards, so this order faces the camera.
    vec3 face = cross(dFdy(v_position), dFdx(v_position));
    vec3 normal = v_normal == vec3(0.0) ? face : gl_FrontFacing ? v_normal : -v_normal;
    return normal * inversesqrt(max(dot(normal, normal), 1e-36));
}

vec3 bumped(vec3 normal) {
    vec3 bump = texture(normal_map, uv_of(NORMAL)).xyz * 2.0 - 1.0;
    bump.xy *= material.normal_scale;

    // With no tangents, they follow from how the coordinates run across the triangle. The map's
    // +Y is up, and so towards smaller v.
    vec3 dx = dFdx(v_position), dy = dFdy(v_position);
    vec2 uv_dx = dFdx(uv_of(NORMAL)), uv_dy = dFdy(uv_of(NORMAL));
    float side = gl_FrontFacing ? 1.0 : -1.0;
    float orientation = side * sign(uv_dx.x * uv_dy.y - uv_dy.x * uv_dx.y);
    vec3 tangent = orientation * (dx * uv_dy.y - dy * uv_dx.y);
    vec3 bitangent = orientation * (dx * uv_dy.x - dy * uv_dx.x);
    if (v_tangent.w != 0.0) {
        tangent = side * v_tangent.xyz;
        bitangent = cross(normal, v_tangent.xyz) * v_tangent.w;
    }
    tangent -= normal * dot(normal, tangent);
    bitangent -= normal * dot(normal, bitangent);
    if (min(dot(tangent, tangent), dot(bitangent, bitangent)) < 1e-30 || bump.z <= 0.0) {
        return normal;
    }
    return normalize(mat3(normalize(tangent), normalize(bitangent), normal) * bump);
}

// GGX, with Smith's height-correlated visibility.
float highlight(float n_h, float n_l, float n_v, float roughness) {
    float a2 = pow(roughness, 4.0);
    float d = n_h * n_h * (a2 - 1.0) + 1.0;
    float visibility = n_l * sqrt(mix(n_v * n_v, 1.0, a2)) + n_v * sqrt(mix(n_l * n_l, 1.0, a2));
    return 0.5 * a2 / (PI * d * d * visibility);
}

vec3 fresnel(vec3 head_on, vec3 grazing, float cosine) {
    return mix(head_on, grazing, pow(clamp(1.0 - cosine, 0.0, 1.0), 5.0));
}

vec3 reflected(vec3 color) {
    vec4 factors = READ(metallic_roughness_map, METALLIC_ROUGHNESS);
    float metallic = clamp(material.metallic * factors.b, 0.0, 1.0);
    float roughness = clamp(material.roughness * factors.g, 0.06, 1.0);
    float occlusion = mix(1.0, READ(occlusion_map, OCCLUSION).r, material.occlusion_strength);
    vec3 diffuse = color * (1.0 - metallic), specular = mix(vec3(0.04), color, metallic);

    vec3 surface = surface_normal();
    vec3 n = (material.has_map & NORMAL) != 0 ? bumped(surface) : surface;
    vec3 v = normalize(frame.eye - v_position), h = normalize(v + frame.sun);
    float n_v = max(dot(n, v), 1e-3), n_l = max(dot(n, frame.sun), 0.0);

    vec3 f = fresnel(specular, vec3(1.0), dot(v, h));
    vec3 direct = (1.0 - f) * diffuse / PI + f * highlight(max(dot(n, h), 0.0), n_l, n_v, roughness);
    direct *= SUNLIGHT * n_l * sun_visibility(v_position + 0.003 * surface, 1.0);

    vec3 mirrored = fresnel(specular, max(specular, 1.0 - roughness), n_v);
    vec3 ambient = (1.0 - mirrored) * diffuse * 0.7 * sky(n, 1.0);
    ambient += mirrored * sky(reflect(-v, n), roughness);
    return direct + ambient * occlusion;
}

void main() {
    vec4 color = base_color();
    vec3 lit = reflected(color.rgb);
    // Points and lines with no normals have no surface to light.
    bool unlit = !triangles && v_normal == vec3(0.0);
    vec3 sum = (unlit ? color.rgb : lit) + material.emissive * READ(emissive_map, EMISSIVE).rgb;
    // Samples are averaged before tone mapping, so an unbounded highlight would leave jagged edges.
    radiance = vec4(min(sum, 8.0), material.blends != 0 ? color.a : 1.0);
    if (color.a < material.alpha_cutoff) {
        discard;
    }
}
