//! A model's materials on the GPU: one group each.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use lockstride::{
    Device, Filter, Format, Group, Result, Sampler, Sampler2D, SamplerDesc, Texture, TextureDesc,
    Uniform,
};

use crate::model::{Alpha, Map, Material, Model};
use crate::programs::{Factors, MaterialBindings};

pub(crate) fn upload(device: &Device, model: &Model) -> Result<Vec<Group<MaterialBindings>>> {
    let mut maps = Maps { device, model, textures: HashMap::new(), samplers: Vec::new() };
    let blank = device.texture(&TextureDesc::sampled(Format::Rgba8Unorm, [1, 1]))?;
    let absent = Sampler2D::new(&blank, &device.sampler(&SamplerDesc::NEAREST)?);
    let group = |material: &Material| {
        let mut bind = |slot: usize, format| match material.maps[slot] {
            Some(map) => maps.bind(map, format),
            None => Ok(absent.clone()),
        };
        device.group(&MaterialBindings {
            material: Uniform::new(&device.buffer(&[factors(material)])?),
            base_color_map: bind(0, Format::Rgba8Srgb)?,
            emissive_map: bind(1, Format::Rgba8Srgb)?,
            metallic_roughness_map: bind(2, Format::Rgba8Unorm)?,
            normal_map: bind(3, Format::Rgba8Unorm)?,
            occlusion_map: bind(4, Format::Rgba8Unorm)?,
        })
    };
    model.materials.iter().map(group).collect()
}

fn factors(material: &Material) -> Factors {
    let bits = |has: fn(Map) -> bool| {
        material.maps.iter().rfold(0, |bits, map| bits << 1 | u32::from(map.is_some_and(has)))
    };
    Factors {
        base_color: material.base_color,
        emissive: material.emissive,
        metallic: material.metallic,
        roughness: material.roughness,
        normal_scale: material.normal_scale,
        occlusion_strength: material.occlusion_strength,
        alpha_cutoff: if let Alpha::Cutoff(cutoff) = material.alpha { cutoff } else { 0.0 },
        has_map: bits(|_| true),
        second_uv: bits(|map| map.second_uv),
        blends: (material.alpha == Alpha::Blend).into(),
        _pad: 0,
    }
}

/// Makes each texture and sampler once.
struct Maps<'a> {
    device: &'a Device,
    model: &'a Model,
    textures: HashMap<(usize, Format), Texture>,
    /// glTF has only about a hundred different ones.
    samplers: Vec<(SamplerDesc, Sampler)>,
}

impl Maps<'_> {
    fn bind(&mut self, map: Map, format: Format) -> Result<Sampler2D> {
        let sampler = self.sampler(map.sampler)?;
        let texture = match self.textures.entry((map.image, format)) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let image = &self.model.images[map.image];
                let desc = TextureDesc::sampled(format, image.dimensions().into()).all_mips();
                entry.insert(self.device.texture_with(&desc, image.as_raw())?)
            }
        };
        Ok(Sampler2D::new(texture, &sampler))
    }

    fn sampler(&mut self, desc: SamplerDesc) -> Result<Sampler> {
        if let Some((_, sampler)) = self.samplers.iter().find(|(known, _)| *known == desc) {
            return Ok(sampler.clone());
        }
        let smooth = [desc.magnify, desc.minify, desc.mip] == [Filter::Linear; 3];
        let sampler = self.device.sampler(&desc.anisotropy(if smooth { 8 } else { 1 }))?;
        self.samplers.push((desc, sampler.clone()));
        Ok(sampler)
    }
}
