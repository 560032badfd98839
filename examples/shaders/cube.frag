#version 450

uniform sampler2D pattern;

in vec4 litColour;
in vec2 texCoord;

out vec4 pixel;

void main() {
    pixel = litColour * vec4(texture(pattern, texCoord).rrr, 1.0);
}
