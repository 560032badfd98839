//! Programs that come from files: precompiled by any version, or saved at run time.

mod programs;

use lockstride as gfx;
use lockstride::driver::shader::{Route, Shader};
use lockstride::{Compiled, Device, runtime};
use programs::*;

use crate::harness::Outcome;

on_both_backends!(every_format_draws_and_computes, a_saved_program_loads_and_draws);

const FILE: &str = include_str!("paint.3.lockstride");

fn every_format_draws_and_computes(device: &Device) -> Outcome {
    assert_result_eq!(
        [paint(device, format2::Paint)?, paint(device, format3::Paint)?],
        [PAINTED; 2]
    );
    assert_result_eq!([sum(device, format2::Sum)?, sum(device, format3::Sum)?], [SUMS; 2]);
    Ok(())
}

fn a_saved_program_loads_and_draws(device: &Device) -> Outcome {
    let windows = format!("\u{feff}{}", runtime::save(format3::Paint).replace('\n', "\r\n"));
    for file in [FILE, &windows, &runtime::save(format2::Paint)] {
        assert_result_eq!(paint(device, runtime::load::<format3::Paint>(file)?)?, PAINTED);
    }
    let loaded = runtime::load::<format3::Sum>(runtime::save(format2::Sum))?;
    assert_result_eq!(sum(device, loaded)?, SUMS);
    Ok(())
}

#[test]
fn format_2_gains_what_the_compiler_now_records() {
    let interface = |shader: &Shader<'_>| format!("{:#?}", shader.interface);
    assert_eq!(format2::Paint.with_shader(interface), format3::Paint.with_shader(interface));
    assert_eq!(format2::Sum.with_shader(interface), format3::Sum.with_shader(interface));
    format2::Sum.with_shader(|shader| {
        let writes = shader.interface.resources.iter().map(|resource| resource.writes);
        assert_eq!(Vec::from_iter(writes), [false, true]);
        assert_eq!(shader.interface.push.route, Route::Uniform);
    });
}

#[test]
fn a_declared_program_saves_as_its_precompiled_file() {
    assert!(runtime::save(format3::Paint).lines().eq(FILE.lines()));
}

#[test]
fn a_file_is_checked_against_the_types_of_its_program() {
    let error = runtime::load::<format3::Sum>(FILE).unwrap_err();
    let [input, _push, _bindings] = error.messages() else { panic!("{error}") };
    assert!(input.contains("position") && input.contains("paint.vert:2"), "{input}");
}

#[test]
fn a_damaged_or_foreign_file_is_an_error() {
    let refused = |file: &[u8]| {
        let error = runtime::load::<format3::Paint>(file).unwrap_err().to_string();
        assert!(error.contains("is damaged") || error.contains("has format"), "{error}");
    };
    refused(b"");
    refused(include_bytes!("paint.vert"));
    refused(include_bytes!("paint.2.lockstride"));

    let file = runtime::save(format3::Paint);
    let (file, mut random) = (file.trim_end().as_bytes(), fastrand::Rng::with_seed(3));
    for _ in 0..500 {
        let (at, mut flipped) = (random.usize(..file.len()), file.to_vec());
        let end = random.usize(at + 1..=file.len());
        flipped[at] ^= 1 << random.u8(..8);
        refused(&flipped);
        refused(&file[..at]);
        refused(&[&file[..at], &file[end..]].concat());
        refused(&[&file[..at], &[random.alphanumeric() as u8], &file[at..]].concat());
    }
}
