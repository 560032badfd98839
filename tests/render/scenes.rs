//! The examples' own code, against computed pixels.

use glam::{Mat3, Vec2, Vec3, Vec4, vec3, vec4};
use lockstride::*;

use crate::common::{self, Example};
use crate::differential::likeness::{Grain, check_alike};
use crate::examples::cube::{self, Arrangement, Cube, Width};
use crate::examples::instances::{self, Instances};
use crate::examples::model::{self, Model};
use crate::examples::particles::{self, Particles};
use crate::examples::point::Point;
use crate::examples::triangle::Triangle;
use crate::examples::ui::Ui;
use crate::harness::{self, BACKENDS, Image, Outcome, read_buffer};
use crate::raster::Raster;

on_both_backends! {
    triangle_blends_its_corners,
    point_is_ten_pixels_around_its_centre,
    quad_is_the_same_with_and_without_indices,
    cube_is_lit_and_textured,
    cube_is_the_same_for_every_layout_and_index,
    instances_follow_their_matrices,
    particles_draw_the_sparks_that_are_alight,
}

const FULL: [u32; 2] = [1280, 720];
const SMALL: [u32; 2] = [320, 180];
const PLANAR: cube::Flags = cube::Flags { layout: Arrangement::Planar, index: Width::U16 };

fn picture<E: Example>(
    device: &Device,
    flags: &E::Flags,
    size: [u32; 2],
    time: f32,
) -> common::Result<Image> {
    Ok(Image { size, pixels: common::render::<E>(device, flags, size, [time])? })
}

fn flat(x: f32, y: f32) -> Vec4 {
    vec4(x, y, 0.0, 1.0)
}

fn triangle_blends_its_corners(device: &Device) -> Outcome {
    let layout = crate::examples::triangle::Vertex2D::LAYOUT;
    let placed = Vec::from_iter(layout.attributes.iter().map(|a| (a.location, a.offset)));
    assert_eq!((layout.stride, placed), (20, vec![(0, 0), (1, 8)]));

    for (size, time) in [(FULL, 0.0_f32), (SMALL, 2.0)] {
        let mut expected = Raster::new(size, [0.5 * time.sin() + 0.5, 0.5 * time.cos() + 0.5, 0.2]);
        expected.triangle([flat(-0.5, -0.7), flat(0.5, -0.7), flat(0.0, 0.6888)], |rgb| rgb);
        expected.assert_matches(&picture::<Triangle>(device, &(), size, time)?);
    }
    Ok(())
}

fn point_is_ten_pixels_around_its_centre(device: &Device) -> Outcome {
    let image = picture::<Point>(device, &(), FULL, 0.0)?;
    assert!(device.capabilities().contains(Capabilities::LARGE_POINTS));
    image.assert_close(&Image::from_fn(FULL, |x, y| match (x, y) {
        (891..901, 283..293) => [102, 255, 128, 255],
        _ => [0, 0, 0, 255],
    }));
    Ok(())
}

fn quad_is_the_same_with_and_without_indices(device: &Device) -> Outcome {
    let corners = [flat(-0.5, -0.5), flat(0.5, -0.5), flat(-0.5, 0.5), flat(0.5, 0.5)];
    let colours = [Vec3::X, Vec3::Y, Vec3::Z, vec3(1.0, 1.0, 0.0)];
    let mut expected = Raster::new(SMALL, [0.1; 3]);
    for indices in [[0, 1, 2], [2, 1, 3]] {
        let [a, b, c] = indices.map(|index| colours[index]);
        expected.triangle(indices.map(|index| corners[index]), |w| Mat3::from_cols(a, b, c) * w);
    }
    let indexed = picture::<Model>(device, &model::Flags { indexed: true }, SMALL, 0.0)?;
    expected.assert_matches(&indexed);
    assert_result!(
        picture::<Model>(device, &model::Flags { indexed: false }, SMALL, 0.0)? == indexed
    );
    Ok(())
}

#[test]
fn cube_faces_are_counter_clockwise_from_outside() {
    let corners = cube::corners();
    for indices in cube::indices().as_chunks::<3>().0 {
        let triangle = indices.map(|index| corners[usize::from(index)]);
        let [a, b, c] = triangle.map(|corner| corner.position);
        for corner in triangle {
            assert_eq!((b - a).cross(c - a), 4.0 * corner.normal);
            assert_eq!(corner.position.abs(), Vec3::ONE);
            assert_eq!(corner.position.dot(corner.normal), 1.0);
        }
    }
}

fn cube_is_lit_and_textured(device: &Device) -> Outcome {
    // Between them, these times show all six faces.
    for time in [0.0, 5.5, 9.0] {
        let cube::Transforms { model, view_projection } = cube::transforms(time, 16.0 / 9.0);
        let mut expected = Raster::new(SMALL, [0.1, 0.11, 0.14]);
        for indices in cube::indices().as_chunks::<3>().0 {
            let [a, b, c] = indices.map(|index| cube::corners()[usize::from(index)]);
            let facing = model.transform_vector3(a.normal).dot(vec3(1.0, 3.0, 2.0).normalize());
            let clip = [a, b, c].map(|v| view_projection * model * v.position.extend(1.0));
            expected.triangle(clip, |w| {
                let p = a.position * w.x + b.position * w.y + c.position * w.z;
                let uv: Vec2 = a.uv * w.x + b.uv * w.y + c.uv * w.z;
                let [x, y] = uv.to_array().map(|along| ((8.0 * along) as u32).min(7));
                let texel = f32::from(cube::pattern(x, y)) / 255.0;
                (vec3(p.z, p.y, p.x) + 1.0) / 2.0 * texel * (0.45 + 0.55 * facing.max(0.0))
            });
        }
        expected.assert_matches(&picture::<Cube>(device, &PLANAR, SMALL, time)?);
    }
    Ok(())
}

fn cube_is_the_same_for_every_layout_and_index(device: &Device) -> Outcome {
    let expected = picture::<Cube>(device, &PLANAR, SMALL, 5.5)?;
    for layout in [Arrangement::Planar, Arrangement::Interleaved] {
        for index in [Width::U8, Width::U16, Width::U32] {
            let image = picture::<Cube>(device, &cube::Flags { layout, index }, SMALL, 5.5)?;
            assert_result!(image == expected, "{layout:?} with {index:?} differs");
        }
    }
    Ok(())
}

fn instances_follow_their_matrices(device: &Device) -> Outcome {
    let (count, size) = (2000, [640, 360]);
    let view_projection = instances::CAMERA.view_projection(16.0 / 9.0);
    let (mesh, mut expected) = (instances::crystal_mesh(), Raster::new(size, [0.02, 0.02, 0.05]));
    for crystal in instances::galaxy(count) {
        let transform = view_projection * crystal.model;
        for face in mesh.as_chunks::<3>().0 {
            let upwards = crystal.model.transform_vector3(face[0].normal).normalize().y;
            let colour = crystal.colour.truncate() * (0.6 + 0.4 * upwards);
            expected.triangle(face.map(|v| transform * v.position.extend(1.0)), |_| colour);
        }
    }
    // A face seen edge-on can slip between a pixel's samples.
    let image = picture::<Instances>(device, &instances::Flags { count }, size, 0.0)?;
    let misses = expected.misses(&image);
    assert_result!(
        misses.len() < image.pixels.len() / 10_000,
        "{} pixels are wrong: {}",
        misses.len(),
        misses[0]
    );
    Ok(())
}

fn particles_draw_the_sparks_that_are_alight(device: &Device) -> Outcome {
    let (count, time) = (1000, 1.25);
    let target = device.texture(&TextureDesc::target(Format::Rgba8Unorm, SMALL))?;
    let mut example = Particles::new(device, target.formats(), &particles::Flags { count })?;
    let mut encoder = device.encoder();
    // The first frame's count must not carry over.
    example.draw(device, &mut encoder, &target, 0.0)?;
    example.draw(device, &mut encoder, &target, time)?;
    let image = Image { size: SMALL, pixels: harness::read_texture(device, encoder, &target)? };
    let args = read_buffer(device, device.encoder(), &example.args)?[0];
    let ends = read_buffer(device, device.encoder(), &example.ends)?;

    let alight = Vec::from_iter(particles::sparks(count).into_iter().filter_map(|spark| {
        let age = (time + spark.head_start) % 5.0;
        let velocity = Mat3::from_rotation_y(-0.9 * (time - age)) * spark.velocity;
        (age < spark.life).then(|| [age, (age - 0.03).max(0.0)].map(|age| bounce(velocity, age)))
    }));
    assert!((500..900).contains(&alight.len()));
    let vertex_count = 2 * alight.len() as u32;
    assert_result_eq!(args, DrawArgs { vertex_count, instance_count: 1, ..Default::default() });
    let lines = ends[..vertex_count as usize].as_chunks::<2>().0;
    for streak in &alight {
        let near = |end: &particles::End, at: Vec3| end.position.truncate().distance(at) < 0.005;
        assert_result!(
            lines.iter().any(|[a, b]| near(a, streak[0]) && near(b, streak[1])),
            "{streak:?}"
        );
    }

    // The streaks are a pixel or two long, so each lit pixel lies beside a spark.
    let camera = particles::CAMERA.view_projection(16.0 / 9.0);
    let on_screen = |at| (camera.project_point3(at).truncate() * Vec2::new(1.0, -1.0) + 1.0) / 2.0;
    let heads = Vec::from_iter(alight.iter().map(|s| on_screen(s[0]) * Vec2::new(320.0, 180.0)));
    let pixels = (0..SMALL[1]).flat_map(|y| (0..SMALL[0]).map(move |x| (x, y)));
    let lit =
        Vec::from_iter(pixels.filter(|&(x, y)| !harness::close(image.at(x, y), [5, 5, 10, 255])));
    assert_result!(lit.len() > alight.len() / 2, "only {} pixels are lit", lit.len());
    for (x, y) in lit {
        let centre = Vec2::new(x as f32, y as f32) + 0.5;
        assert_result!(heads.iter().any(|head| head.distance(centre) < 6.0), "({x}, {y}) is lit");
    }
    Ok(())
}

/// Where a spark is after `age` seconds and up to four hops.
fn bounce(mut velocity: Vec3, mut age: f32) -> Vec3 {
    let mut position = vec3(0.0, -1.1, 0.0);
    for _ in 0..4 {
        let hop = velocity.y / 1.8;
        if age < hop {
            return position + velocity * age - Vec3::Y * 1.8 * age * age;
        }
        (position, age) = (position + velocity.with_y(0.0) * hop, age - hop);
        velocity *= 0.45;
    }
    position
}

/// Two of Mesa's software drivers share a rasteriser, so there all pixels also agree within 1/255.
fn assert_backends_agree<E: Example>(flags: &E::Flags, size: [u32; 2], time: f32, grain: Grain) {
    let [(gl, on_gl), (vk, on_vk)] = BACKENDS.map(|backend| {
        harness::run(backend, DeviceDesc::default(), |device| {
            Ok((picture::<E>(device, flags, size, time)?, device.adapter().name.clone()))
        })
    });
    let name = std::any::type_name::<E>();
    assert_result_eq!(check_alike(&gl, &vk, grain), Ok(()), "{name} on {on_gl} and {on_vk}");
    if on_gl.contains("llvmpipe") && on_vk.contains("llvmpipe") {
        let apart = gl.pixels.iter().zip(&vk.pixels).filter(|(a, b)| !harness::close(**a, **b));
        assert_result_eq!(apart.count(), 0, "pixels of {name} differ");
    }
}

#[test]
fn backends_agree_on_the_lessons() {
    assert_backends_agree::<Triangle>(&(), FULL, 1.0, Grain::Solid);
    assert_backends_agree::<Point>(&(), FULL, 1.0, Grain::Solid);
    assert_backends_agree::<Model>(&model::Flags { indexed: true }, FULL, 1.0, Grain::Solid);
    for time in [0.0, 1.0, 3.0] {
        assert_backends_agree::<Cube>(&PLANAR, FULL, time, Grain::Solid);
    }
}

/// Among a million edges, any difference in how a matrix product is rounded tips a few.
#[test]
fn backends_agree_on_100_000_instances_and_particles() {
    let (count, size) = (100_000, [640, 360]);
    assert_backends_agree::<Instances>(&instances::Flags { count }, size, 1.0, Grain::Dust);
    assert_backends_agree::<Particles>(&particles::Flags { count }, size, 1.0, Grain::Dust);
}

#[test]
fn backends_agree_on_the_widgets() {
    assert_backends_agree::<Ui>(&(), [640, 360], 1.0, Grain::Solid);
}

/// Even where no single object can be told apart, the comparison notices that many are gone.
#[test]
fn a_swarm_that_lost_half_its_objects_is_not_alike() {
    harness::run(Backend::Gl, DeviceDesc::default(), |device| {
        let [all, half] = [20_000, 10_000].map(|count| {
            let crystals = picture::<Instances>(device, &instances::Flags { count }, SMALL, 1.0);
            let sparks = picture::<Particles>(device, &particles::Flags { count }, SMALL, 1.0);
            [crystals.unwrap(), sparks.unwrap()]
        });
        for (all, half) in all.iter().zip(&half) {
            assert_result_eq!(check_alike(all, all, Grain::Dust), Ok(()));
            assert_result!(check_alike(all, half, Grain::Dust).is_err());
        }
        Ok(())
    });
}
