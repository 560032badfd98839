//! The result of each workload, computed on the CPU.

use crate::scene::*;
use crate::workload::{Size, Workload};

/// The bytes that a transfer moves. No two words are alike.
pub(crate) fn payload(size: Size) -> Vec<u8> {
    let words = 1..=size.bytes() as u32 / 4;
    words.flat_map(|word| word.wrapping_mul(0x9e37_79b1).to_le_bytes()).collect()
}

/// The image of a drawing workload, from clip y = -1 upwards.
pub(crate) fn image(scene: &Scene, workload: Workload) -> Vec<u8> {
    let (draws, repeats) = match workload {
        Workload::Pipeline | Workload::Startup => (DRAWS, 1),
        Workload::Threads(threads) => (THREADED_DRAWS / threads, threads),
        _ => (workload.operations(), 1),
    };
    let mut image = vec![[0u8; 4]; PIXELS];
    for draw in (0..repeats).flat_map(|_| 0..draws) {
        for (sum, value) in image[draw % PIXELS].iter_mut().zip(colour(scene, workload, draw)) {
            *sum = sum.saturating_add(value);
        }
    }
    image.into_flattened()
}

/// What one draw adds to its pixel.
fn colour(scene: &Scene, workload: Workload, draw: usize) -> [u8; 4] {
    let mesh = &scene.meshes[draw % MESHES];
    let (mut data, mut vertex) = (draw, scene.meshes[0].vertices[0]);
    let (mut texture, mut tag) = (0, TAGS[0]);
    match workload {
        Workload::Switches => {
            vertex = mesh.vertices[mesh.indices[0] as usize];
            (texture, tag) = (draw % TEXTURES, TAGS[draw / RUN % 2]);
        }
        Workload::Stream => vertex = scene.blocks[draw][0],
        Workload::Create => vertex = mesh.vertices[0],
        Workload::Pool | Workload::PoolMulti => (data, vertex) = (0, scene.pool.vertices[draw * 3]),
        Workload::Groups => texture = draw % TEXTURES,
        Workload::Pipeline => tag = NEW_TAG,
        Workload::Scale(_) | Workload::Threads(_) => data = draw % PIXELS,
        _ => {}
    }
    [scene.draws[data][1][0] as u8, vertex[2] as u8, scene.texels[texture][2], tag]
}
