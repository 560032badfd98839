//! Arrays whose lengths are specialization constants.

use lockstride::*;

use crate::harness::Outcome;

on_both_backends! {
    shared_memory_is_checked_at_its_specialized_size,
    lengths_that_a_driver_cannot_take_are_refused,
}

#[track_caller]
fn assert_refused<T>(result: Result<T>, words: &str) {
    let message = result.err().expect("it should be refused").to_string();
    assert!(message.contains(words), "{words:?} is missing from: {message}");
}

fn shared_memory_is_checked_at_its_specialized_size(device: &Device) -> Outcome {
    program! {
        struct Tiled {
            compute: inline "#version 450
                layout(local_size_x_id = 0) in;
                layout(constant_id = 1) const int ROWS = 1 << 20;
                struct Row { float weight; vec3 cells[gl_WorkGroupSize.x]; };
                shared Row tile[ROWS];
                void main() { tile[ROWS - 1].cells[gl_LocalInvocationIndex] = vec3(1); }",
        }
    }
    let make = |width, rows| {
        let constants = [("local_size_x", Value::U32(width)), ("ROWS", Value::I32(rows))];
        device.pipeline(Tiled, &PipelineDesc::compute().constants(&constants))
    };
    // Three cells make a row of 64 bytes.
    let rows = (device.limits().max_shared_bytes / 64).cast_signed();
    make(3, rows)?;
    for (width, rows) in [(3, rows + 1), (4, rows), (3, 1 << 26), (3, i32::MAX)] {
        assert_refused(make(width, rows), "max_shared_bytes");
    }
    assert_refused(make(3, 0), "length of `tile`");
    assert_refused(make(3, -1), "-1, but it must be from 1");
    Ok(())
}

fn lengths_that_a_driver_cannot_take_are_refused(device: &Device) -> Outcome {
    #[derive(Bindings)]
    struct Inputs {
        maps: [Sampler2D; 2],
        kernel: Uniform<[[f32; 4]; 2]>,
    }
    program! {
        struct Arrays {
            vertex: inline "#version 450
                layout(constant_id = 0) const int PASSED = 2;
                out float passed[PASSED];
                void main() { passed[0] = 1; gl_Position = vec4(0); }",
            fragment: inline "#version 450
                layout(constant_id = 1) const int MAPS = 2;
                layout(constant_id = 2) const int TAPS = 2;
                layout(constant_id = 3) const int TOTAL = 8;
                layout(constant_id = 4) const int PARTS = 2;
                in float passed[2];
                uniform sampler2D maps[MAPS];
                uniform Kernel { vec4 taps[TAPS]; };
                out vec4 colour;
                void main() {
                    vec4 local[TOTAL / PARTS];
                    local[2] = texture(maps[0], vec2(passed[0])) + taps[0];
                    colour = local[2];
                }",
            bindings: Inputs,
        }
    }
    let make = |name, value| {
        let desc = PipelineDesc::new(TargetFormats::new([Format::Rgba8Unorm]));
        device.pipeline(Arrays, &desc.constants(&[(name, Value::I32(value))]))
    };
    for (name, value) in [("PASSED", 2), ("MAPS", 1), ("TAPS", 0), ("TOTAL", 6), ("TOTAL", 64)] {
        make(name, value)?;
    }
    for (name, value, words) in [
        ("PASSED", 1, "length of `passed`"),
        ("PASSED", 3, "length of `passed`"),
        ("MAPS", 0, "length of `maps`"),
        ("MAPS", 3, "3, but it must be from 1 to 2"),
        ("TAPS", -1, "length of `taps`"),
        ("TAPS", 3, "3, but it must be from 0 to 2"),
        ("TOTAL", 4, "2, but it must be from 3"),
        ("TOTAL", 1 << 30, "size in bytes of `local`"),
        ("PARTS", 0, "undefined"),
    ] {
        assert_refused(make(name, value), words);
    }
    Ok(())
}
