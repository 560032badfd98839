//! A camera that circles the unit sphere, into which the renderer scales every model.

use glam::camera::rh::{proj::directx, view};
use glam::{EulerRot, Mat4, Quat, Vec3};

use crate::common::Orbit;

/// Across the shorter side of the picture, in radians.
const FIELD_OF_VIEW: f32 = 0.6;

#[derive(Clone, Copy)]
pub(crate) struct Camera {
    pub(crate) eye: Vec3,
    /// With reversed depth: 1 is near, and 0 is infinitely far.
    pub(crate) world_to_clip: Mat4,
}

/// An orbit from which the sphere just fits the picture.
pub(crate) fn framing() -> Orbit {
    Orbit { yaw: 0.45, pitch: 0.42, distance: (FIELD_OF_VIEW / 2.0).sin().recip() }
}

impl Camera {
    pub(crate) fn new(Orbit { yaw, pitch, distance }: Orbit, aspect: f32) -> Self {
        let eye = Quat::from_euler(EulerRot::YXZ, yaw, -pitch, 0.0) * Vec3::Z * distance;
        let vertical = 2.0 * ((FIELD_OF_VIEW / 2.0).tan() / aspect.min(1.0)).atan();
        let projection = directx::perspective_infinite_reverse(vertical, aspect, 0.01 * distance);
        Self { eye, world_to_clip: projection * view::look_at_mat4(eye, Vec3::ZERO, Vec3::Y) }
    }
}
