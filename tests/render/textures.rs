//! Texture shapes, views, region writes, copies and mips.

use lockstride::*;

use crate::fixtures::lookup::lookup;
use crate::fixtures::*;
use crate::harness::*;

on_both_backends!(
    nine_bytes_in_nine_bytes_out,
    each_shape_samples_the_right_texel,
    cube_arrays_sample_the_right_cube: CUBE_ARRAYS,
    views_count_from_their_own_start,
    region_writes_leave_their_neighbours,
    copies_cross_shapes_mips_and_buffers,
    generated_mips_are_averages,
    srgb_mips_average_in_linear_light,
    generating_mips_of_a_view_leaves_the_rest,
    a_cube_gets_mips_in_every_shape: CUBE_ARRAYS,
    odd_sizes_are_filtered_as_a_linear_sampler_would,
    a_region_of_a_compressed_cube_spans_faces,
    each_slice_of_a_volume_is_read,
    new_mips_wait_for_a_read_of_the_old,
    a_copy_into_one_layer_leaves_another_cleared,
    thousands_of_new_textures_arrive_in_one_submit,
    bloom_draws_one_mip_while_sampling_another,
);

const NEAREST: &SamplerDesc = &SamplerDesc::NEAREST;

fn r32(size: [u32; 2]) -> TextureDesc<'static> {
    TextureDesc::sampled(Format::R32Float, size)
}

fn r8(size: [u32; 2]) -> TextureDesc<'static> {
    TextureDesc::sampled(Format::R8Unorm, size)
}

/// A texture whose texels count up from zero, through all layers and mips.
fn counting(device: &Device, desc: TextureDesc<'_>) -> Result<Texture> {
    let count: u32 = (0..desc.mips).map(|mip| desc.mip_size(mip).iter().product::<u32>()).sum();
    device.texture_with(&desc, &Vec::from_iter((0..count).map(|n| n as f32)))
}

fn reds(texels: Vec<[f32; 4]>) -> Vec<f32> {
    texels.iter().map(|texel| texel[0]).collect()
}

fn nine_bytes_in_nine_bytes_out(device: &Device) -> Outcome {
    let bytes: [u8; 9] = [1, 2, 3, 4, 5, 6, 7, 8, 9];
    let (made, written) = (device.texture_with(&r8([3, 3]), &bytes)?, device.texture(&r8([3, 3]))?);
    let mut encoder = device.encoder();
    encoder.write_texture(&written, &bytes)?;
    assert_result_eq!(read_texture::<u8>(device, encoder, &written)?, bytes);
    assert_result_eq!(read_texture::<u8>(device, device.encoder(), &made)?, bytes);
    Ok(())
}

fn each_shape_samples_the_right_texel(device: &Device) -> Outcome {
    let flat = counting(device, r32([2, 2]).all_mips())?;
    let places = [[0.75, 0.25, 0.0, 0.0], [0.25, 0.75, 0.0, 0.0], [0.5, 0.5, 0.0, 1.0]];
    assert_result_eq!(reds(lookup::<Sampler2D>(device, &flat, NEAREST, &places)?), [1.0, 2.0, 4.0]);

    let array = counting(device, r32([2, 2]).array(3).all_mips())?;
    let places = [[0.75, 0.25, 0.0, 0.0], [0.25, 0.75, 2.0, 0.0], [0.5, 0.5, 1.0, 1.0]];
    let got = lookup::<Sampler2DArray>(device, &array, NEAREST, &places)?;
    assert_result_eq!(reds(got), [1.0, 10.0, 13.0]);

    let volume = counting(device, r32([2, 2]).volume(4).all_mips())?;
    let places = [[0.75, 0.25, 0.9, 0.0], [0.5, 0.5, 0.75, 1.0], [0.5, 0.5, 0.5, 2.0]];
    assert_result_eq!(
        reds(lookup::<Sampler3D>(device, &volume, NEAREST, &places)?),
        [13.0, 17.0, 18.0]
    );

    let cube = counting(device, r32([2, 2]).cube().all_mips())?;
    let axes = [[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]];
    let places = axes.map(|[x, y, z]| [x as f32, y as f32, z as f32, 1.0]);
    let got = lookup::<SamplerCube>(device, &cube, NEAREST, &places)?;
    assert_result_eq!(reds(got), [24.0, 25.0, 26.0, 27.0, 28.0, 29.0]);
    Ok(())
}

fn cube_arrays_sample_the_right_cube(device: &Device) -> Outcome {
    let cubes = counting(device, r32([1, 1]).cube_array(2))?;
    let places = [[0.0, 1.0, 0.0, 0.0], [0.0, 0.0, -1.0, 1.0]];
    assert_result_eq!(
        reds(lookup::<SamplerCubeArray>(device, &cubes, NEAREST, &places)?),
        [2.0, 11.0]
    );
    let second = cubes.view(Dimension::Cube, .., 6..)?;
    assert_result_eq!(reds(lookup::<SamplerCube>(device, &second, NEAREST, &places[..1])?), [8.0]);
    assert_result_eq!(read_texture::<f32>(device, device.encoder(), &cubes.layer(7)?)?, [7.0]);
    Ok(())
}

fn views_count_from_their_own_start(device: &Device) -> Outcome {
    // The mips start at 0, 96 and 120.
    let cube = counting(device, r32([4, 4]).cube().all_mips())?;
    let view = cube.view(Dimension::D2Array, 1.., 2..5)?;
    assert_eq!((view.size(), view.mip_count(), view.layer_count()), ([2, 2], 2, 3));
    let places = [[0.25, 0.25, 0.0, 0.0], [0.75, 0.75, 2.0, 0.0], [0.5, 0.5, 1.0, 1.0]];
    let got = lookup::<Sampler2DArray>(device, &view, NEAREST, &places)?;
    assert_result_eq!(reds(got), [104.0, 115.0, 123.0]);

    let face = view.layer(1)?;
    assert_result_eq!(reds(lookup::<Sampler2D>(device, &face, NEAREST, &places[..1])?), [108.0]);
    let mut encoder = device.encoder();
    encoder.write_texture(&face.mip(1)?, &[-1.0_f32])?;
    let smallest = encoder.read_region::<f32>(&cube, cube.region(2))?;
    assert_result_eq!(read_texture::<f32>(device, encoder, &face)?, [108.0, 109.0, 110.0, 111.0]);
    assert_result_eq!(smallest.wait(device)?, [120.0, 121.0, 122.0, -1.0, 124.0, 125.0]);

    let volume = counting(device, r32([2, 2]).volume(4).all_mips())?.mip(1)?;
    assert_result_eq!(read_texture::<f32>(device, device.encoder(), &volume)?, [16.0, 17.0]);
    Ok(())
}

fn region_writes_leave_their_neighbours(device: &Device) -> Outcome {
    let region = Region { mip: 1, origin: [1, 2, 1], size: [3, 1, 2] };
    for desc in [r8([10, 10]).array(3), r8([10, 10]).volume(6), r8([10, 10]).cube()] {
        let texture = device.texture(&desc.mips(2))?;
        let mut encoder = device.encoder();
        encoder.write_region(&texture, region, &[9_u8; 6])?;
        encoder.write_region(&texture, region, &[1_u8, 2, 3, 4, 5, 6])?;
        let part =
            encoder.read_region::<u8>(&texture, Region::new([2, 2], [3, 1]).mip(1).layer(2))?;
        let mut wanted = vec![0; 25 * desc.mip_size(1)[2] as usize];
        wanted[36..39].copy_from_slice(&[1, 2, 3]);
        wanted[61..64].copy_from_slice(&[4, 5, 6]);
        assert_result_eq!(
            read_texture::<u8>(device, encoder, &texture.mip(1)?)?,
            wanted,
            "{desc:?}"
        );
        assert_result_eq!(part.wait(device)?, [5, 6, 0]);
        assert_result!(
            read_texture::<u8>(device, device.encoder(), &texture)?.iter().all(|&v| v == 0)
        );
    }
    Ok(())
}

fn copies_cross_shapes_mips_and_buffers(device: &Device) -> Outcome {
    let array = counting(device, r32([2, 2]).array(3))?;
    let (volume, cube) =
        (device.texture(&r32([1, 2]).volume(2))?, device.texture(&r32([2, 2]).cube().all_mips())?);
    let buffer = device.buffer(&[-1.0_f32; 6])?;
    let mut encoder = device.encoder();
    // Each copy reads what the one before it wrote.
    let right_column = Region { mip: 0, origin: [1, 0, 1], size: [1, 2, 2] };
    encoder.copy_region(&array, right_column, &volume, volume.region(0))?;
    encoder.copy_texture_to_buffer(&volume, volume.region(0), &buffer.slice(1..)?)?;
    encoder.copy_buffer_to_texture(
        &buffer.slice(1..5)?,
        &cube,
        Region::new([0, 0], [2, 2]).layer(4),
    )?;
    let texel = |origin| Region::new(origin, [1, 1]);
    encoder.copy_region(&cube, texel([1, 1]).layer(4), &cube, texel([0, 0]).mip(1).layer(4))?;
    encoder.copy_region(&cube.layer(4)?, texel([0, 1]), &cube.mip(1)?, texel([0, 0]).layer(1))?;
    let faces = Region { mip: 1, origin: [0, 0, 3], size: [1, 1, 2] };
    encoder.copy_region(&cube, faces, &volume, Region { mip: 0, origin: [0; 3], ..faces })?;
    let transient = encoder.transient(&[42.0_f32])?;
    encoder.copy_buffer_to_texture(transient, &cube, texel([0, 0]).mip(1))?;
    assert_result_eq!(read_buffer(device, encoder, &buffer)?, [-1.0, 5.0, 7.0, 9.0, 11.0, -1.0]);
    let smallest = read_texture::<f32>(device, device.encoder(), &cube.mip(1)?)?;
    assert_result_eq!(smallest, [42.0, 9.0, 0.0, 0.0, 11.0, 0.0]);
    assert_result_eq!(
        read_texture::<f32>(device, device.encoder(), &volume)?,
        [0.0, 7.0, 11.0, 11.0]
    );
    Ok(())
}

#[track_caller]
fn assert_mip(device: &Device, texture: &Texture, mip: u32, wanted: &[u8]) -> Result<()> {
    let floats = |bytes: &[u8]| Vec::from_iter(bytes.iter().map(|&byte| f32::from(byte)));
    let got = read_texture(device, device.encoder(), &texture.mip(mip)?)?;
    assert_near(&floats(&got), &floats(wanted), 1.0);
    Ok(())
}

fn generated_mips_are_averages(device: &Device) -> Outcome {
    let texels: [u8; 8] = [0, 40, 100, 140, 80, 120, 180, 220];
    let flat = device.texture_with(&r8([4, 2]).all_mips(), &texels)?;
    assert_mip(device, &flat, 1, &[60, 160])?;
    assert_mip(device, &flat, 2, &[110])?;
    let array = device.texture_with(&r8([2, 2]).array(2).all_mips(), &texels)?;
    assert_mip(device, &array, 1, &[70, 150])?;
    let cube = device.texture_with(&r8([2, 2]).cube().all_mips(), &texels.repeat(3))?;
    assert_mip(device, &cube, 1, &[70, 150].repeat(3))?;
    let volume = device.texture_with(&r8([2, 2]).volume(2).all_mips(), &texels)?;
    assert_mip(device, &volume, 1, &[110])?;
    let odd = device.texture_with(&r8([3, 1]).all_mips(), &[10_u8, 50, 90])?;
    assert_mip(device, &odd, 1, &[50])?;

    let drawn = device.texture(&r8([4, 4]).also(Usage::TARGET).all_mips())?;
    let flat = device.pipeline(Flat, &PipelineDesc::new(drawn.formats()))?;
    let mut encoder = device.encoder();
    let quad = Quad::new(WHITE).column(0, 4);
    quad.draw(&mut encoder.render(drawn.mip(0)?.clear(BLACK))?.bind(&flat)?)?;
    encoder.generate_mips(&drawn)?;
    device.submit(encoder)?;
    Ok(assert_mip(device, &drawn, 2, &[64])?)
}

fn srgb_mips_average_in_linear_light(device: &Device) -> Outcome {
    let desc = TextureDesc::sampled(Format::Rgba8Srgb, [2, 1]).all_mips();
    let texture = device.texture_with(&desc, &[[0_u8; 4], [255; 4]])?;
    Ok(assert_mip(device, &texture, 1, &[188, 188, 188, 128])?)
}

fn generating_mips_of_a_view_leaves_the_rest(device: &Device) -> Outcome {
    let texture = device.texture(&r8([8, 8]).array(3).all_mips())?;
    let mut encoder = device.encoder();
    encoder.write_region(&texture, texture.region(1), &[200_u8; 48])?;
    encoder.generate_mips(&texture.view(Dimension::D2, 1..3, 1..2)?)?;
    device.submit(encoder)?;
    assert_mip(device, &texture, 1, &[200; 48])?;
    assert_mip(device, &texture, 2, &[[0; 4], [200; 4], [0; 4]].concat())?;
    assert_mip(device, &texture, 3, &[0; 3])?;

    // Every layer of the smaller mips, and then two faces of an sRGB cube.
    let mut encoder = device.encoder();
    encoder.generate_mips(&texture.view(Dimension::D2Array, 2.., ..)?)?;
    let desc = TextureDesc::sampled(Format::Rgba8Srgb, [2, 2]).cube().all_mips();
    let cube = device.texture(&desc)?;
    encoder.write_texture(&cube, &[0, u32::MAX].repeat(12))?;
    encoder.generate_mips(&cube.view(Dimension::D2Array, .., 4..)?)?;
    device.submit(encoder)?;
    assert_mip(device, &texture, 3, &[0, 200, 0])?;
    Ok(assert_mip(device, &cube, 1, &[vec![0; 16], [188, 188, 188, 128].repeat(2)].concat())?)
}

fn a_cube_gets_mips_in_every_shape(device: &Device) -> Outcome {
    let faces: [u8; 6] = [10, 20, 30, 40, 50, 60];
    for desc in [r8([2, 2]).cube(), r8([2, 2]).cube_array(1)] {
        for shape in [Dimension::Cube, Dimension::CubeArray, Dimension::D2Array] {
            let (cube, mut encoder) = (device.texture(&desc.all_mips())?, device.encoder());
            encoder.write_texture(&cube, &faces.map(|face| [face; 4]))?;
            encoder.generate_mips(&cube.view(shape, .., ..)?)?;
            device.submit(encoder)?;
            assert_mip(device, &cube, 1, &faces)?;
        }
    }
    Ok(())
}

/// A box filter, which OpenGL's drivers may pick, would give 80.
fn odd_sizes_are_filtered_as_a_linear_sampler_would(device: &Device) -> Outcome {
    let texture = device.texture_with(&r8([3, 1]).all_mips(), &[0_u8, 240, 0])?;
    Ok(assert_mip(device, &texture, 1, &[240])?)
}

fn a_region_of_a_compressed_cube_spans_faces(device: &Device) -> Outcome {
    let desc = TextureDesc::sampled(Format::Bc1Unorm, [1024, 1024]).cube();
    if device.format_support(desc.format).is_empty() {
        assert_fails(device.texture(&desc), ErrorKind::Unsupported, &["Bc1Unorm"]);
        return Ok(());
    }
    let (cube, mut encoder) = (device.texture(&desc)?, device.encoder());
    let region = Region { mip: 0, origin: [4, 0, 1], size: [4, 4, 3] };
    encoder.write_region(&cube, region, &[1_u64, 2, 3])?;
    let around =
        encoder.read_region::<u64>(&cube, Region { origin: [0; 3], size: [8, 4, 5], ..region })?;
    device.submit(encoder)?;
    assert_result_eq!(around.wait(device)?, [0, 0, 0, 1, 0, 2, 0, 3, 0, 0]);
    Ok(())
}

fn each_slice_of_a_volume_is_read(device: &Device) -> Outcome {
    // The second mip starts at 32.
    let (volume, mut encoder) =
        (counting(device, r32([2, 2]).volume(8).mips(2))?, device.encoder());
    let column = Region { mip: 0, origin: [1, 1, 5], size: [1, 1, 3] };
    let (column, buffer) = (encoder.read_region::<f32>(&volume, column)?, device.buffer(&[0_f32])?);
    encoder.copy_texture_to_buffer(
        &volume.mip(1)?,
        Region::new([0, 0], [1, 1]).layer(2),
        &buffer,
    )?;
    assert_result_eq!(read_buffer(device, encoder, &buffer)?, [34.0]);
    assert_result_eq!(column.wait(device)?, [23.0, 27.0, 31.0]);
    Ok(())
}

fn new_mips_wait_for_a_read_of_the_old(device: &Device) -> Outcome {
    let desc = TextureDesc::sampled(Format::R16Unorm, [8, 8]).array(2).mips(2);
    let texture = device.texture_with(&desc, &[vec![u16::MAX; 128], vec![7; 32]].concat())?;
    let mut encoder = device.encoder();
    let old = encoder.read_region::<u16>(&texture, Region::new([2, 1], [2, 3]).mip(1))?;
    encoder.generate_mips(&texture)?;
    let new = read_texture::<u16>(device, encoder, &texture.mip(1)?)?;
    assert_result_eq!((old.wait(device)?, new), (vec![7; 6], vec![u16::MAX; 32]));
    Ok(())
}

fn a_copy_into_one_layer_leaves_another_cleared(device: &Device) -> Outcome {
    let layers = device.texture(&r32([1, 1]).also(Usage::TARGET).array(2))?;
    let (seven, mut encoder) = (device.texture_with(&r32([1, 1]), &[7_f32])?, device.encoder());
    encoder.render(layers.clear([5.0; 4]))?;
    encoder.copy_texture(&seven, &layers.layer(1)?)?;
    assert_result_eq!(read_texture::<f32>(device, encoder, &layers)?, [5.0, 7.0]);
    Ok(())
}

/// On Vulkan they fill several command buffers.
fn thousands_of_new_textures_arrive_in_one_submit(device: &Device) -> Outcome {
    let count = 2000;
    let (row, mut encoder) = (device.texture(&r32([count, 1]))?, device.encoder());
    encoder.push_scope("around them all")?;
    for x in 0..count {
        let texel = device.texture_with(&r32([1, 1]), &[x as f32])?;
        encoder.copy_region(&texel, texel.region(0), &row, Region::new([x, 0], [1, 1]))?;
    }
    let got = read_texture::<f32>(device, encoder, &row)?;
    assert_result!(got.into_iter().eq((0..count).map(|x| x as f32)));
    Ok(())
}

fn bloom_draws_one_mip_while_sampling_another(device: &Device) -> Outcome {
    let desc = TextureDesc::target(Format::Rgba8Unorm, [8, 8]).also(Usage::SAMPLED);
    let chain = device.texture(&desc.all_mips().label("bloom"))?;
    let blit = device.pipeline(Textured, &rgba8_desc())?;
    let mut encoder = device.encoder();
    encoder.render(chain.mip(1)?.clear(GREEN))?;
    let mut pass = encoder.render(chain.mip(2)?.clear(RED))?;
    let mut bound = pass.bind(&blit)?;
    for overlapping in [&chain.mip(2)?, &chain] {
        let source = Source::nearest(device, overlapping)?;
        assert_fails(bound.group(&device.group(&source)?), ErrorKind::Hazard, &["bloom", "source"]);
        assert_fails(bound.group_once(&source), ErrorKind::Hazard, &["bloom", "source"]);
    }
    bound.group_once(&Source::nearest(device, &chain.mip(1)?)?)?.draw(Draw::count(3))?;
    drop(pass);
    assert_result_eq!(read_texture::<[u8; 4]>(device, encoder, &chain.mip(2)?)?, [rgba8(GREEN); 4]);
    Ok(())
}
