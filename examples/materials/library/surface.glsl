// What the engine gives every material.
uniform View { mat4 viewProjection; vec3 eye; float time; } view;

in vec3 localPosition;
in vec3 worldNormal;
in vec3 toEye;
in vec2 texCoord;

out vec4 pixel;

vec4 encode(vec3 linear) {
    return vec4(pow(max(linear, 0), vec3(1 / 2.2)), 1);
}

vec3 shade(vec3 albedo, float gloss) {
    vec3 normal = normalize(worldNormal), toSun = normalize(vec3(0.5, 0.7, 0.6));
    float highlight = pow(max(dot(normal, normalize(toSun + normalize(toEye))), 0), 8 + 200 * gloss);
    return albedo * (0.06 + 0.9 * max(dot(normal, toSun), 0)) + gloss * highlight;
}
