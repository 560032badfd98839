//! Finding the neighbours of triangles.
//!
//! Edge `e` runs from corner `e` of the index list to the next corner of the same triangle.

use std::collections::HashMap;

use crate::{Error, ErrorKind, Index, Result};

/// No edge, or no point.
const NONE: u32 = u32::MAX;

/// Turns a triangle list into `TrianglesAdjacency` indices:
/// each corner, followed by the far corner of the triangle across the edge that starts there.
///
/// - Vertices with exactly equal positions are one point, so seams in normals or texture
///   coordinates are not edges. To weld with a tolerance, round in `position`.
/// - Neighbours run along their edge in opposite directions, as in any consistently wound mesh.
/// - Where more than two triangles meet, each pairs with the latest unpaired one before it in the
///   list. Neighbours are always mutual.
/// - An edge with no neighbour gets the triangle's own far corner. A shader then sees the
///   triangle's back, so the edge is always on the silhouette.
/// - A triangle with two corners at one point is kept, but is nobody's neighbour.
/// - Leftover indices are ignored, as in a draw.
///
/// Time and memory are linear, whatever the mesh. An index past `vertices` is an error.
///
/// ```
/// let square = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0, 0.0]];
/// let indices = lockstride::mesh::triangle_adjacency(&[0u16, 1, 2, 2, 1, 3], &square, |v| *v)?;
/// assert_eq!(indices, [0, 2, 1, 3, 2, 1, /**/ 2, 0, 1, 2, 3, 1]);
/// # Ok::<(), lockstride::Error>(())
/// ```
pub fn triangle_adjacency<I: Index, V, P: Into<[f32; 3]>>(
    indices: &[I],
    vertices: &[V],
    position: impl Fn(&V) -> P,
) -> Result<Vec<I>> {
    let count = indices.len() / 3 * 3;
    if count >= NONE as usize {
        let message = format_args!("{count} indices are more than a draw can take");
        return Err(Error::new(ErrorKind::Size, message));
    }
    let indices = &indices[..count];
    let (points, point_count) = weld(indices, vertices, |vertex| position(vertex).into())?;
    let across = pair_edges(&points, point_count);
    let far_corner = |edge: u32| indices[next(next(edge)) as usize];
    Ok(indices.iter().zip(across).flat_map(|(&index, edge)| [index, far_corner(edge)]).collect())
}

fn next(corner: u32) -> u32 {
    if corner % 3 == 2 { corner - 2 } else { corner + 1 }
}

/// Numbers the distinct positions. Returns each corner's number, and how many there are.
fn weld<I: Index, V>(
    indices: &[I],
    vertices: &[V],
    position: impl Fn(&V) -> [f32; 3],
) -> Result<(Vec<u32>, usize)> {
    let len = vertices.len();
    let mut by_position = HashMap::with_capacity(len.min(indices.len()));
    let mut by_vertex = vec![NONE; len];
    let mut points = Vec::with_capacity(indices.len());
    for (at, &index) in indices.iter().enumerate() {
        let index = index.into() as usize;
        let point = by_vertex.get_mut(index).ok_or_else(|| {
            let message = format_args!("index {at} is {index}, but there are {len} vertices");
            Error::new(ErrorKind::OutOfRange, message)
        })?;
        if *point == NONE {
            // Adding zero turns -0 into 0.
            let bits = position(&vertices[index]).map(|axis| (axis + 0.0).to_bits());
            let unused = by_position.len() as u32;
            *point = *by_position.entry(bits).or_insert(unused);
        }
        points.push(*point);
    }
    Ok((points, by_position.len()))
}

/// For each edge, the one that runs back along it, or itself.
///
/// Edges are grouped by their lower point. Within a group the higher point indexes a table, so
/// there is no search, however many edges meet at a point.
fn pair_edges(points: &[u32], point_count: usize) -> Vec<u32> {
    let ends = |edge: u32| [edge, next(edge)].map(|corner| points[corner as usize] as usize);

    // An edge is in one linked list at a time: first its group, then a stack of unpaired edges.
    let mut links = vec![NONE; points.len()];
    let mut groups = vec![NONE; point_count];
    for (triangle, &[a, b, c]) in points.as_chunks().0.iter().enumerate().rev() {
        if a != b && b != c && c != a {
            for (edge, lower) in (3 * triangle..).zip([a.min(b), b.min(c), c.min(a)]) {
                links[edge] = std::mem::replace(&mut groups[lower as usize], edge as u32);
            }
        }
    }

    let mut across = Vec::from_iter(0..points.len() as u32);
    // For each higher point: the group that last used it, and the top of that group's stack.
    let mut unpaired = vec![(NONE, NONE); point_count];
    for (lower, mut edge) in (0..).zip(groups) {
        while edge != NONE {
            let ([from, to], following) = (ends(edge), links[edge as usize]);
            let (owner, top) = &mut unpaired[from.max(to)];
            if std::mem::replace(owner, lower) != lower {
                *top = NONE;
            }
            if *top != NONE && ends(*top) == [to, from] {
                across.swap(edge as usize, *top as usize);
                *top = links[*top as usize];
            } else {
                links[edge as usize] = std::mem::replace(top, edge);
            }
            edge = following;
        }
    }
    across
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The far corners of a mesh whose vertices are all apart.
    fn far_corners(indices: &[u8]) -> Vec<u8> {
        let vertices = Vec::from_iter(0..=u8::MAX);
        let all = triangle_adjacency(indices, &vertices, |&x| [x.into(), 0.0, 0.0]).unwrap();
        assert!(all.iter().step_by(2).eq(&indices[..indices.len() / 3 * 3]));
        all.into_iter().skip(1).step_by(2).collect()
    }

    #[test]
    fn each_face_of_a_tetrahedron_sees_the_fourth_corner() {
        let far = far_corners(&[0, 2, 1, 0, 1, 3, 1, 2, 3, 2, 0, 3]);
        assert_eq!(far, [3, 3, 3, 2, 2, 2, 0, 0, 0, 1, 1, 1]);
    }

    #[test]
    fn open_edges_see_their_own_triangle_and_leftovers_are_ignored() {
        assert_eq!(far_corners(&[0, 1, 2, 1, 0]), [2, 0, 1]);
        assert_eq!(far_corners(&[]), []);
        assert_eq!(
            far_corners(&[0, 1, 2, 0, 1, 3]),
            [2, 0, 1, 3, 0, 1],
            "wound against each other"
        );
    }

    #[test]
    fn triangles_around_one_edge_pair_up_in_order() {
        let far = far_corners(&[0, 1, 2, 1, 0, 3, 0, 1, 4, 1, 0, 5, 1, 0, 6]);
        assert!(far.into_iter().step_by(3).eq([3, 2, 5, 4, 6]));
    }

    #[test]
    fn a_collapsed_triangle_does_not_come_between_neighbours() {
        let far = far_corners(&[0, 1, 2, 1, 0, 0, 1, 0, 3]);
        assert_eq!(far, [3, 0, 1, 0, 1, 0, 2, 1, 0]);
    }

    #[test]
    fn seams_are_welded_whatever_the_sign_of_zero() {
        let corners = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [-0.0, 1.0], [1.0, -0.0], [1.0, 1.0]];
        let indices = triangle_adjacency(&[0u32, 1, 2, 3, 4, 5], &corners, |&[x, y]| [x, y, 0.0]);
        assert_eq!(indices.unwrap(), [0, 2, 1, 5, 2, 1, 3, 0, 4, 3, 5, 4]);
    }

    #[test]
    fn an_index_past_the_vertices_is_an_error() {
        let error = triangle_adjacency(&[0u16, 1, 3], &[[0.0; 3]; 3], |v| *v).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::OutOfRange);
        assert_eq!(error.to_string(), "index 2 is 3, but there are 3 vertices");
    }

    #[test]
    fn tangled_meshes_agree_with_a_plain_search() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..200 {
            let points = Vec::from_iter((0..3 * random.usize(..40)).map(|_| random.u32(..6)));
            let ends = |edge: u32| [edge, next(edge)].map(|corner| points[corner as usize]);
            let collapsed = |edge: u32| {
                [edge, next(edge), next(next(edge))].map(ends).iter().any(|[a, b]| a == b)
            };
            let mut expected = Vec::from_iter(0..points.len() as u32);
            for edge in (0..points.len() as u32).filter(|&edge| !collapsed(edge)) {
                let [from, to] = ends(edge);
                let mut free = (0..edge).filter(|&e| expected[e as usize] == e && !collapsed(e));
                if let Some(other) = free.rfind(|&other| ends(other) == [to, from]) {
                    expected.swap(edge as usize, other as usize);
                }
            }
            assert_eq!(pair_edges(&points, 6), expected, "{points:?}");
        }
    }
}
