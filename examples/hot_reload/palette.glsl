const vec3 DEEP = vec3(0.05, 0.13, 0.30);
const vec3 SHALLOW = vec3(0.13, 0.62, 0.62);
const vec3 SAND = vec3(0.98, 0.88, 0.60);
const vec3 ROCK = vec3(0.85, 0.33, 0.25);

vec3 palette(float height) {
    vec3 colour = mix(DEEP, SHALLOW, smoothstep(0.0, 0.45, height));
    colour = mix(colour, SAND, smoothstep(0.35, 0.7, height));
    return mix(colour, ROCK, smoothstep(0.65, 1.0, height));
}
