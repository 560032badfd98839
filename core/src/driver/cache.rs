//! The envelope of a saved pipeline cache.
//!
//! Drivers trust a cache, and some crash on a bad one. So it is saved as a heading, a checksum and
//! the driver's bytes, and those go back only to the driver that the heading names, undamaged.

use crate::Adapter;

/// A backend's cache that grows past this starts afresh, which also sheds what is no longer used.
pub const MAX_CACHE_BYTES: usize = 128 << 20;

/// A hash that is the same in every run. It finds accidents, not forgeries.
pub fn fingerprint<'a>(parts: impl IntoIterator<Item = &'a [u8]>) -> u128 {
    const ODD: u128 = 0x2360_ED05_1FC6_5DA4_4385_DF64_9FCC_F645;
    // Each step can be undone, so a change within one word always shows.
    let mix = |hash: u128, word: u128| (hash ^ word).wrapping_mul(ODD).rotate_left(61);
    parts.into_iter().fold(ODD, |hash, part| {
        let (words, rest) = part.as_chunks();
        let words = words.iter().copied().map(u128::from_le_bytes);
        let rest = rest.iter().map(|&byte| byte.into());
        words.chain(rest).fold(mix(hash, part.len() as u128), mix)
    })
}

pub(crate) fn seal(adapter: &Adapter, contents: &[u8]) -> Vec<u8> {
    [heading(adapter).as_bytes(), &fingerprint([contents]).to_le_bytes(), contents].concat()
}

/// What [`seal`] was given, or nothing if that was not for this adapter or is not whole.
pub(crate) fn unseal<'a>(adapter: &Adapter, sealed: &'a [u8]) -> &'a [u8] {
    let miss = match sealed.strip_prefix(heading(adapter).as_bytes()).map(<[_]>::split_first_chunk)
    {
        Some(Some((&sum, contents))) if sum == fingerprint([contents]).to_le_bytes() => {
            return contents;
        }
        Some(_) => "is damaged",
        None if sealed.is_empty() => return &[],
        None => "is not for this adapter, driver and version",
    };
    log::info!("the saved pipeline cache {miss}, so it starts empty");
    &[]
}

/// A driver's 32-bit and 64-bit builds may share a version and not a format.
fn heading(Adapter { api, name, driver, .. }: &Adapter) -> String {
    let (version, arch) = (env!("CARGO_PKG_VERSION"), std::env::consts::ARCH);
    format!("lockstride {version} pipeline cache 1 for {api} on {arch}, {name:?}, {driver:?}\n")
}

#[test]
fn only_a_whole_cache_of_the_same_driver_is_unsealed() {
    use crate::{AdapterKind, Api};
    let on = |api, name: &str, driver: &str| {
        Adapter::new(api, name.into(), AdapterKind::Other, driver.into())
    };
    let (ours, contents) = (on(Api::Gl, "GPU", "1.0"), Vec::from_iter(0..100));
    let sealed = seal(&ours, &contents);
    assert_eq!(unseal(&ours, &sealed), contents);
    for other in [on(Api::Vulkan, "GPU", "1.0"), on(Api::Gl, "GP", "1.0"), on(Api::Gl, "GPU", "1")]
    {
        assert!(unseal(&other, &sealed).is_empty(), "{other:?}");
    }
    for bit in 0..8 * sealed.len() {
        let mut flipped = sealed.clone();
        flipped[bit / 8] ^= 1 << (bit % 8);
        assert!(unseal(&ours, &flipped).is_empty() && unseal(&ours, &sealed[..bit / 8]).is_empty());
    }
    assert!(unseal(&ours, &[&sealed[..], &[0]].concat()).is_empty());
}
