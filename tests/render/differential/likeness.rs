//! Whether two unrelated drivers drew the same scene.
//!
//! Each may round colours, and decide the pixels at an edge, in its own way. So a pixel need only
//! lie among the colours around its place in the other picture. Allowances are shares of what was
//! drawn, never of the whole picture, which would hide a small object.

use std::collections::HashMap;

use crate::harness::Image;

/// In 255ths, for blending, filtering and sRGB.
const ROUNDING: u8 = 6;

/// How large the things in a scene are.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Grain {
    /// Every object is several pixels wide, and each must be there.
    Solid,
    /// Objects are about a pixel wide, so edge rules decide whether one shows at all.
    Dust,
}

/// Says how the pictures differ, if that is by more than two drivers may.
pub(crate) fn check_alike(a: &Image, b: &Image, grain: Grain) -> Result<(), String> {
    assert_eq!(a.size, b.size);
    let background = commonest(a);
    let [(drawn, ink), (other_drawn, other_ink)] = [a, b].map(|image| {
        let contrasts = image.pixels.iter().filter(|&&pixel| pixel != background);
        let contrasts = contrasts.map(|&pixel| distance(pixel, background));
        let contrasts = contrasts.filter(|&contrast| contrast > ROUNDING);
        contrasts.fold((0, 0), |(count, sum), contrast| (count + 1, sum + usize::from(contrast)))
    });
    if usize::min(drawn, other_drawn) == 0 {
        return Err("a picture is blank".into());
    }
    if 4 * usize::abs_diff(ink, other_ink) > ink.max(other_ink) {
        return Err(format!("one picture has {ink} of contrast in all, and the other {other_ink}"));
    }
    let strays = Vec::from_iter(strays(a, b).chain(strays(b, a)));
    if strays.len() > drawn / if grain == Grain::Solid { 100 } else { 4 } {
        return Err(format!("{} of {drawn} drawn pixels differ, at {:?}", strays.len(), strays[0]));
    }
    // What edge rules leave is scattered. What a missing object leaves is in one place.
    let mut tiles = HashMap::<_, u32>::new();
    strays.iter().for_each(|[x, y]| *tiles.entry([x / 8 * 8, y / 8 * 8]).or_default() += 1);
    let most = if grain == Grain::Solid { 3 } else { 40 };
    match tiles.into_iter().max_by_key(|&(_, count)| count) {
        Some((tile, count)) if count > most => Err(format!("{count} pixels differ near {tile:?}")),
        _ => Ok(()),
    }
}

fn distance(a: [u8; 4], b: [u8; 4]) -> u8 {
    (0..4).map(|channel| a[channel].abs_diff(b[channel])).fold(0, u8::max)
}

/// The commonest colour, judged by a sample.
fn commonest(image: &Image) -> [u8; 4] {
    let mut sample = Vec::from_iter(image.pixels.iter().step_by(61));
    sample.sort_unstable();
    *sample.chunk_by(|a, b| a == b).max_by_key(|run| run.len()).expect("it has pixels")[0]
}

/// The pixels of `image` that lie outside the range of the nine around them in `other`.
fn strays(image: &Image, other: &Image) -> impl Iterator<Item = [u32; 2]> {
    let [width, height] = image.size;
    let near = |at: u32, side: u32| at.saturating_sub(1)..(at + 2).min(side);
    let pairs = (0..).zip(image.pixels.iter().zip(&other.pixels));
    let unlike = pairs.filter(|(_, (a, b))| a != b && distance(**a, **b) > ROUNDING);
    unlike.map(move |(index, _)| [index % width, index / width]).filter(move |&[x, y]| {
        let around = near(y, height).flat_map(|y| near(x, width).map(move |x| other.at(x, y)));
        image.at(x, y).into_iter().enumerate().any(|(channel, value)| {
            around.clone().all(|pixel| pixel[channel].saturating_add(ROUNDING) < value)
                || around.clone().all(|pixel| pixel[channel].saturating_sub(ROUNDING) > value)
        })
    })
}

/// A large square, and a small one if `with_speck`, moved right by `shift` and made brighter.
fn squares(with_speck: bool, shift: u32, brighter: u8) -> Image {
    Image::from_fn([200, 200], |x, y| {
        let color = match (x.saturating_sub(shift), y) {
            (10..90, 10..90) => [200, 40, 40],
            (150..153, 150..153) if with_speck => [40, 60, 40],
            _ => [20, 20, 20],
        };
        [color[0] + brighter, color[1] + brighter, color[2] + brighter, 255]
    })
}

#[test]
fn other_rounding_and_edges_pass() {
    assert_eq!(check_alike(&squares(true, 0, 0), &squares(true, 1, 3), Grain::Solid), Ok(()));
}

#[test]
fn blank_pictures_and_missing_or_moved_objects_fail() {
    let (whole, blank) =
        (squares(true, 0, 0), Image::from_fn([200, 200], |_, _| [20, 20, 20, 255]));
    for grain in [Grain::Solid, Grain::Dust] {
        for (a, b) in [(&whole, &blank), (&blank, &whole), (&blank, &blank)] {
            assert!(check_alike(a, b, grain).is_err());
        }
    }
    for other in [squares(false, 0, 0), squares(true, 3, 0), squares(true, 0, 12)] {
        assert!(check_alike(&whole, &other, Grain::Solid).is_err());
        assert!(check_alike(&other, &whole, Grain::Solid).is_err());
    }
}
