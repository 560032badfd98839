// draw.vert and draw.frag.
struct Draw { data: mat4x4<f32> }
struct Varyings { @builtin(position) position: vec4<f32>, @location(0) paint: vec3<f32> }

var<immediate> draw: Draw;
@group(0) @binding(0) var image: texture_2d<f32>;
@group(0) @binding(1) var nearest: sampler;
override tag: f32;

@vertex
fn vertex(@location(0) position: vec2<f32>, @location(1) shade: vec2<f32>) -> Varyings {
    let clip = (position + draw.data[0].xy) * draw.data[2].xy + draw.data[3].xy;
    return Varyings(vec4(clip, 0.5, 1.0), vec3(draw.data[1].x, shade));
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4<f32> {
    return vec4(in.paint.xy / 255.0, textureSample(image, nearest, in.paint.zz).b, tag / 255.0);
}
