#version 450

uniform sampler2D image;
uniform bool encodesSrgb;

in vec2 texCoord;
in vec4 tint;

out vec4 pixel;

vec3 decodeSrgb(vec3 c) {
    return mix(pow((c + 0.055) / 1.055, vec3(2.4)), c / 12.92, lessThan(c, vec3(0.04045)));
}

void main() {
    // egui's colours are already encoded, so a target that encodes must be given them decoded.
    pixel = tint * texture(image, texCoord);
    if (encodesSrgb) pixel.rgb = decodeSrgb(pixel.rgb);
}
