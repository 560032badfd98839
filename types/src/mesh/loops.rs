//! Line loops as line strips.

use crate::Index;

/// The indices of a `LineStrip` that draws `indices` as a loop.
///
/// Use it for what `LineLoop` refuses: indirect draws and primitive
/// restart. With `restart`, [`Index::RESTART`] separates loops, and each is closed on its own.
///
/// ```
/// use lockstride::mesh::close_loop;
///
/// assert_eq!(close_loop(&[0u8, 1, 2], false), [0, 1, 2, 0]);
/// assert_eq!(close_loop(&[0u8, 1, 2, 255, 3, 4, 5], true), [0, 1, 2, 0, 255, 3, 4, 5, 3]);
/// ```
pub fn close_loop<I: Index>(indices: &[I], restart: bool) -> Vec<I> {
    let mut strips = Vec::with_capacity(indices.len() + 1);
    let loops = indices.split(|&index| restart && index == I::RESTART);
    // A loop of one vertex draws nothing, but a strip from it to itself is a line.
    for corners in loops.filter(|corners| corners.len() > 1) {
        if !strips.is_empty() {
            strips.push(I::RESTART);
        }
        strips.extend_from_slice(corners);
        strips.push(corners[0]);
    }
    strips
}

#[cfg(test)]
mod tests {
    use super::close_loop;

    const R: u16 = u16::MAX;

    #[test]
    fn loops_too_short_to_draw_are_left_out() {
        assert_eq!(close_loop::<u16>(&[], false), []);
        assert_eq!(close_loop(&[7u32], false), []);
        assert_eq!(close_loop(&[R, 1, R, R, 2, 3, R, 4, R], true), [2, 3, 2]);
    }

    #[test]
    fn the_largest_index_separates_loops_only_with_restart() {
        assert_eq!(close_loop(&[0, 1, R, 2, 3], true), [0, 1, 0, R, 2, 3, 2]);
        assert_eq!(close_loop(&[0, 1, R, 2, 3], false), [0, 1, R, 2, 3, 0]);
    }
}
