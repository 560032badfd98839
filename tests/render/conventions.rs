//! What the manual tells those who port a renderer: projections, shadow maps, quads and cubes.

use glam::camera::{lh, rh};
use glam::{Mat4, Vec3, vec3};
use lockstride::*;

use crate::fixtures::lookup::lookup;
use crate::fixtures::*;
use crate::harness::*;

on_both_backends!(
    glams_directx_projections_are_the_right_ones,
    a_shadow_map_is_read_with_y_negated_and_depth_as_it_is,
    a_full_screen_triangle_copies_a_texture_as_it_is,
    a_culled_corner_stays_in_place_when_sampled,
    frag_coord_and_derivatives_count_from_the_top,
    cube_faces_are_laid_out_as_in_every_api,
    cube_faces_are_drawn_with_left_handed_cameras,
);

#[derive(Block)]
struct Camera {
    view_projection: Mat4,
}

#[repr(C)]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable, Vertex)]
struct Corner {
    position: Vec3,
}

// Colours each point by where it is in the world.
program! {
    struct World {
        vertex: inline r"#version 450
            uniform mat4 viewProjection;
            in vec3 position;
            out vec3 world;
            void main() { world = position; gl_Position = viewProjection * vec4(position, 1); }",
        fragment: inline r"#version 450
            in vec3 world;
            out vec4 result;
            void main() { result = vec4(world, 1); }",
        push: Camera,
        input: Corner,
    }
}

/// Counter-clockwise when `right` is right and `up` is up.
fn square(centre: Vec3, right: Vec3, up: Vec3) -> [Corner; 6] {
    [(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)]
        .map(|(x, y)| Corner { position: centre + right * x + up * y })
}

fn render(
    device: &Device,
    target: Attachment<'_>,
    cull: Cull,
    view_projection: Mat4,
    corners: &[Corner],
) -> Result<()> {
    let mut encoder = device.encoder();
    let mut pass = encoder.render(target)?;
    let world = device.pipeline(World, &PipelineDesc::new(pass.formats()).cull(cull))?;
    let corners = pass.transient(corners)?;
    pass.bind(&world)?.push(&Camera { view_projection })?.draw(corners)?;
    drop(pass);
    device.submit(encoder).map(drop)
}

fn depth_map(device: &Device) -> Result<Texture> {
    device.texture(&TextureDesc::target(Format::Depth32Float, [2, 2]).also(Usage::SAMPLED))
}

fn glams_directx_projections_are_the_right_ones(device: &Device) -> Outcome {
    use rh::proj::directx::{orthographic, perspective};
    // Up and to the right of the camera, facing it, a quarter of the way from near to far.
    let corners = square(vec3(1.0, 1.0, -2.0), Vec3::X, Vec3::Y);
    for (projection, depth) in [
        (perspective(90_f32.to_radians(), 1.0, 1.0, 5.0), 0.625),
        (orthographic(-2.0, 2.0, -2.0, 2.0, 1.0, 5.0), 0.25),
    ] {
        let map = depth_map(device)?;
        render(device, map.clear_depth(1.0), Cull::Back, projection, &corners)?;
        assert_near(&read_texture(device, device.encoder(), &map)?, &[1.0, depth, 1.0, 1.0], 1e-6);
    }
    Ok(())
}

fn a_shadow_map_is_read_with_y_negated_and_depth_as_it_is(device: &Device) -> Outcome {
    let view = rh::view::look_at_mat4(vec3(0.0, 4.0, 0.0), Vec3::ZERO, Vec3::NEG_Z);
    let light = rh::proj::directx::orthographic(-2.0, 2.0, -2.0, 2.0, 1.0, 5.0) * view;
    let (map, roof) = (depth_map(device)?, square(vec3(1.0, 1.0, -1.0), Vec3::X, Vec3::NEG_Z));
    render(device, map.clear_depth(1.0), Cull::Back, light, &roof)?;

    let just_under_and_over_then_beside =
        [vec3(1.0, 0.9, -1.0), vec3(1.0, 1.1, -1.0), vec3(1.0, 0.0, 1.0), vec3(-1.0, 0.0, -1.0)];
    let places = just_under_and_over_then_beside.map(|point| {
        let clip = light.project_point3(point);
        [clip.x * 0.5 + 0.5, clip.y * -0.5 + 0.5, clip.z, 0.0]
    });
    let sampler = SamplerDesc::NEAREST.compare(Compare::LessOrEqual);
    let lit = lookup::<Sampler2D<Shadow>>(device, &map, &sampler, &places)?;
    assert_result_eq!(lit, [0.0, 1.0, 1.0, 1.0].map(|light| [light; 4]));
    Ok(())
}

fn copy_through_a_sampler(device: &Device, texture: &Texture) -> Result<Image> {
    let blit = device.pipeline(Textured, &rgba8_desc().cull(Cull::Back))?;
    let source = Source::nearest(device, texture)?;
    Image::draw(device, texture.size(), |pass| {
        pass.bind(&blit)?.group_once(&source)?.draw(Draw::count(3)).map(drop)
    })
}

fn a_full_screen_triangle_copies_a_texture_as_it_is(device: &Device) -> Outcome {
    let image = Image::from_fn([3, 2], |x, y| [100 * x as u8, 200 * y as u8, 0, 255]);
    let desc = TextureDesc::sampled(Format::Rgba8Unorm, image.size);
    copy_through_a_sampler(device, &device.texture_with(&desc, &image.pixels)?)?
        .assert_close(&image);
    Ok(())
}

fn a_culled_corner_stays_in_place_when_sampled(device: &Device) -> Outcome {
    let flat = device.pipeline(Flat, &rgba8_desc().cull(Cull::Back))?;
    let target = rgba8_target(device, [2, 2])?;
    let mut encoder = device.encoder();
    let mut pass = encoder.render(target.clear(BLACK))?;
    Quad { rect: [-1.0, 0.0, 0.0, 1.0], ..Quad::new(GREEN) }.draw(&mut pass.bind(&flat)?)?;
    Quad::new(RED).reversed().draw(&mut pass.bind(&flat)?)?;
    drop(pass);
    let top_left = [GREEN, BLACK, BLACK, BLACK].map(rgba8);
    assert_result_eq!(read_texture::<[u8; 4]>(device, encoder, &target)?, top_left);
    assert_result_eq!(copy_through_a_sampler(device, &target)?.pixels, top_left);
    Ok(())
}

program! {
    struct FragCoord {
        vertex: "tests/render/fixtures/screen.vert",
        fragment: inline r"#version 450
            in vec2 uv;
            out vec4 result;
            void main() { result = vec4(gl_FragCoord.xy * 0.4, dFdy(uv.y) * 0.4, gl_FrontFacing); }",
    }
}

fn frag_coord_and_derivatives_count_from_the_top(device: &Device) -> Outcome {
    let pipeline = device.pipeline(FragCoord, &rgba8_desc())?;
    let image =
        Image::draw(device, [2, 2], |pass| pass.bind(&pipeline)?.draw(Draw::count(3)).map(drop))?;
    image.assert_close(&Image::from_fn([2, 2], |x, y| {
        [51 + 102 * x as u8, 51 + 102 * y as u8, 51, 255]
    }));
    Ok(())
}

/// For each face in order: where it looks, and what is up in its picture.
const FACES: [(Vec3, Vec3); 6] = [
    (Vec3::X, Vec3::Y),
    (Vec3::NEG_X, Vec3::Y),
    (Vec3::Y, Vec3::NEG_Z),
    (Vec3::NEG_Y, Vec3::Z),
    (Vec3::Z, Vec3::Y),
    (Vec3::NEG_Z, Vec3::Y),
];

/// The direction of each texel of a cube of side 2, in the order in which they are stored.
fn texel_directions() -> Vec<[f32; 4]> {
    let corners = [(-0.5, 0.5), (0.5, 0.5), (-0.5, -0.5), (0.5, -0.5)];
    let face = |(forward, up): (Vec3, Vec3)| {
        corners.map(|(x, y)| (forward + up.cross(forward) * x + up * y).extend(0.0).to_array())
    };
    FACES.map(face).concat()
}

fn cube_faces_are_laid_out_as_in_every_api(device: &Device) -> Outcome {
    let directions = texel_directions();
    let desc = TextureDesc::sampled(Format::Rgba32Float, [2, 2]).cube();
    let cube = device.texture_with(&desc, &directions)?;
    assert_result_eq!(
        lookup::<SamplerCube>(device, &cube, &SamplerDesc::NEAREST, &directions)?,
        directions
    );
    Ok(())
}

fn cube_faces_are_drawn_with_left_handed_cameras(device: &Device) -> Outcome {
    let desc = TextureDesc::target(Format::Rgba32Float, [2, 2]).cube().also(Usage::SAMPLED);
    let cube = device.texture(&desc)?;
    // A room whose walls face inward in a right-handed world.
    let room = FACES.map(|(forward, up)| square(forward, forward.cross(up), up)).concat();
    let projection = lh::proj::directx::perspective(90_f32.to_radians(), 1.0, 0.1, 10.0);
    for (face, (forward, up)) in (0..).zip(FACES) {
        let camera = projection * lh::view::look_to_mat4(Vec3::ZERO, forward, up);
        // These cameras mirror such a world, so its front faces arrive clockwise.
        render(device, cube.layer(face)?.clear(BLACK), Cull::Front, camera, &room)?;
    }
    let directions = texel_directions();
    let seen = lookup::<SamplerCube>(device, &cube, &SamplerDesc::NEAREST, &directions)?;
    for (seen, direction) in seen.iter().zip(directions) {
        assert_near(&seen[..3], &direction[..3], 0.01);
    }
    Ok(())
}
