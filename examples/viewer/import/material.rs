//! Materials, samplers and images.

use std::collections::HashMap;

use anyhow::{Context, Result};
use gltf::material::AlphaMode;
use gltf::texture::{MagFilter, MinFilter, WrappingMode};
use lockstride::{Filter, SamplerDesc, Wrap};

use super::file::File;
use crate::model::{Alpha, Map, Material, Model};

/// Reads each material and image once, and only if something drawn uses it.
pub(super) struct Materials<'a> {
    file: &'a File<'a>,
    materials: HashMap<Option<usize>, usize>,
    images: HashMap<usize, usize>,
}

impl<'a> Materials<'a> {
    pub(super) fn new(file: &'a File<'a>) -> Self {
        Self { file, materials: HashMap::new(), images: HashMap::new() }
    }

    pub(super) fn get(
        &mut self,
        model: &mut Model,
        material: &gltf::Material<'_>,
    ) -> Result<usize> {
        if let Some(&index) = self.materials.get(&material.index()) {
            return Ok(index);
        }
        let pbr = material.pbr_metallic_roughness();
        let (normal, occlusion) = (material.normal_texture(), material.occlusion_texture());
        let textures = [
            pbr.base_color_texture().map(|it| (it.texture(), it.tex_coord())),
            material.emissive_texture().map(|it| (it.texture(), it.tex_coord())),
            pbr.metallic_roughness_texture().map(|it| (it.texture(), it.tex_coord())),
            normal.as_ref().map(|it| (it.texture(), it.tex_coord())),
            occlusion.as_ref().map(|it| (it.texture(), it.tex_coord())),
        ];
        let mut maps = [None; 5];
        for (map, texture) in maps.iter_mut().zip(textures) {
            let Some((texture, set)) = texture else { continue };
            anyhow::ensure!(set < 2, "its material reads TEXCOORD_{set}; the viewer has 0 and 1");
            let image = self.image(model, texture.source().index())?;
            *map = Some(Map { image, sampler: sampler(&texture.sampler()), second_uv: set == 1 });
        }
        self.materials.insert(material.index(), model.materials.len());
        model.materials.push(Material {
            base_color: pbr.base_color_factor().into(),
            emissive: material.emissive_factor().into(),
            metallic: pbr.metallic_factor(),
            roughness: pbr.roughness_factor(),
            normal_scale: normal.map_or(0.0, |it| it.scale()),
            occlusion_strength: occlusion.map_or(0.0, |it| it.strength()),
            alpha: match material.alpha_mode() {
                AlphaMode::Opaque => Alpha::Opaque,
                AlphaMode::Mask => Alpha::Cutoff(material.alpha_cutoff().unwrap_or(0.5)),
                AlphaMode::Blend => Alpha::Blend,
            },
            double_sided: material.double_sided(),
            maps,
        });
        Ok(model.materials.len() - 1)
    }

    fn image(&mut self, model: &mut Model, index: usize) -> Result<usize> {
        let place = *self.images.entry(index).or_insert(model.images.len());
        if place == model.images.len() {
            model.images.push(self.file.image(index).with_context(|| format!("image {index}"))?);
        }
        Ok(place)
    }
}

fn sampler(sampler: &gltf::texture::Sampler<'_>) -> SamplerDesc {
    use Filter::{Linear, Nearest};
    let mut desc = SamplerDesc::LINEAR;
    if sampler.mag_filter() == Some(MagFilter::Nearest) {
        desc.magnify = Nearest;
    }
    let mip;
    (desc.minify, mip) = match sampler.min_filter() {
        Some(MinFilter::Nearest) => (Nearest, None),
        Some(MinFilter::Linear) => (Linear, None),
        Some(MinFilter::NearestMipmapNearest) => (Nearest, Some(Nearest)),
        Some(MinFilter::LinearMipmapNearest) => (Linear, Some(Nearest)),
        Some(MinFilter::NearestMipmapLinear) => (Nearest, Some(Linear)),
        Some(MinFilter::LinearMipmapLinear) | None => (Linear, Some(Linear)),
    };
    desc.mip = mip.unwrap_or(Nearest);
    if mip.is_none() {
        // Above 0, so that the minifying filter still applies; below 0.5, to stay in the first mip.
        desc = desc.lod(0.0, 0.25);
    }
    for (wrap, mode) in desc.wrap.iter_mut().zip([sampler.wrap_s(), sampler.wrap_t()]) {
        *wrap = match mode {
            WrappingMode::ClampToEdge => Wrap::Clamp,
            WrappingMode::MirroredRepeat => Wrap::Mirror,
            WrappingMode::Repeat => Wrap::Repeat,
        };
    }
    desc
}
