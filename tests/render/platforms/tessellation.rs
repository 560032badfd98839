//! The limits on all that a tessellation control stage writes.

use lockstride::*;

use crate::fixtures::rgba8_desc;
use crate::harness::{BACKENDS, assert_fails, run};

program! {
    /// Each of 5 vertices has 4 + 3 + 4 components, and the patch 2 + 6 + 1 more.
    struct Wordy {
        vertex: "tests/render/shaders/idle.vert",
        tess_control: inline r"#version 450
            layout(vertices = 5) out;
            out vec3 normal[];
            out mat2 turn[];
            patch out vec2 centre;
            patch out Shared { vec2 corners[3]; float size; } whole;
            void main() {
                gl_out[gl_InvocationID].gl_Position = vec4(0.0);
                normal[gl_InvocationID] = vec3(1.0);
                turn[gl_InvocationID] = mat2(1.0);
                centre = vec2(0.0);
                whole.corners = vec2[](vec2(0.0), vec2(1.0), vec2(2.0));
                whole.size = 1.0;
                gl_TessLevelOuter = float[](1.0, 1.0, 1.0, 1.0);
                gl_TessLevelInner = float[](1.0, 1.0);
            }",
        tess_eval: inline r"#version 450
            layout(quads) in;
            in vec3 normal[];
            in mat2 turn[];
            patch in vec2 centre;
            patch in Shared { vec2 corners[3]; float size; } whole;
            void main() {
                vec2 place = turn[0] * whole.corners[1] + centre + normal[1].xy;
                gl_Position = gl_in[0].gl_Position + vec4(place, 0.0, whole.size);
            }",
    }
}

#[test]
fn a_control_stage_may_write_up_to_the_limits_and_no_more() {
    for backend in BACKENDS {
        for (patch, total, exceeded) in [
            (9, 64, None),
            (8, 64, Some(("max_patch_components", 9, 8))),
            (9, 63, Some(("max_tessellation_components", 64, 63))),
        ] {
            let mut limits = Limits::PORTABLE;
            (limits.max_patch_components, limits.max_tessellation_components) = (patch, total);
            run(backend, DeviceDesc::default().limits(limits), |device| {
                let made = device.pipeline(Wordy, &rgba8_desc().topology(Topology::Patches(3)));
                match exceeded {
                    _ if !device.capabilities().contains(Capabilities::TESSELLATION) => {
                        assert_fails(made, ErrorKind::Unsupported, &["TESSELLATION"]);
                    }
                    Some((name, value, limit)) => {
                        assert_fails(made, ErrorKind::Limit { name, value, limit }, &["Wordy"]);
                    }
                    None => drop(made?),
                }
                Ok(())
            });
        }
    }
}
