//! Corners where the two specifications part ways, or where a driver may forgive too much.

use std::cell::RefCell;
use std::sync::{Arc, Mutex};

use lockstride::*;

use crate::fixtures::*;
use crate::harness::{BACKENDS, Image, Outcome, assert_fails, open, read_texture, run};

on_both_backends! {
    the_first_program_of_a_device_enables_its_clip_distances,
}

/// llvmpipe clips by every distance when none is enabled, so it takes a second program to tell.
fn the_first_program_of_a_device_enables_its_clip_distances(device: &Device) -> Outcome {
    macro_rules! clipped {
        ($name:ident $count:literal) => {
            program! {
                struct $name {
                    vertex: inline r"#version 450
                        out float gl_ClipDistance[COUNT];
                        void main() {
                            gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1);
                            gl_ClipDistance[COUNT - 1] = 1;
                            gl_ClipDistance[0] = gl_Position.x;
                        }",
                    fragment: inline r"#version 450
                        out vec4 color;
                        void main() { color = vec4(1); }",
                    defines: { COUNT: $count },
                }
            }
        };
    }
    clipped!(One 1);
    clipped!(Two 2);
    let (one, two) = (device.pipeline(One, &rgba8_desc())?, device.pipeline(Two, &rgba8_desc())?);
    let image = Image::draw(device, [2, 1], |pass| {
        pass.bind(&one)?.draw(Draw::count(3))?;
        pass.bind(&two)?.draw(Draw::count(3)).map(drop)
    })?;
    assert_eq!(image.pixels, [BLACK, WHITE].map(rgba8));
    Ok(())
}
