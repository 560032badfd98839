//! A camera that the mouse turns around the origin.

use glam::camera::rh::{proj::directx::perspective, view::look_at_mat4};
use glam::{Mat4, Quat, Vec3};

#[derive(Clone, Copy)]
pub(crate) struct Orbit {
    /// Radians around the vertical.
    pub(crate) yaw: f32,
    /// Radians above the horizon.
    pub(crate) pitch: f32,
    pub(crate) distance: f32,
}

impl Orbit {
    pub(crate) fn drag(&mut self, [right, down]: [f32; 2]) {
        self.yaw -= 0.005 * right;
        self.pitch = (self.pitch + 0.005 * down).clamp(-1.5, 1.5);
    }

    pub(crate) fn zoom(&mut self, lines: f32) {
        self.distance = (self.distance * 0.9_f32.powf(lines)).clamp(0.5, 50.0);
    }

    pub(crate) fn view_projection(&self, aspect: f32) -> Mat4 {
        let turn = Quat::from_rotation_y(self.yaw) * Quat::from_rotation_x(-self.pitch);
        let eye = turn * Vec3::Z * self.distance;
        perspective(0.7, aspect, 0.1, 100.0) * look_at_mat4(eye, Vec3::ZERO, Vec3::Y)
    }
}
