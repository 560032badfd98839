//! Random writes, copies, clears, mips and reads, through views of every shape and format.

use std::ops::Range;

use fastrand::Rng;
use lockstride::*;

use super::bytes::{Plane, blocks};
use super::{part, pick, seeds, texels};
use crate::harness::*;

on_both_backends!(
    plain_colours_match_the_model,
    compressed_blocks_match_the_model,
    depth_and_stencil_match_the_model,
    a_lost_write_is_found,
);

const STEPS: u32 = 16;

fn plain_colours_match_the_model(device: &Device) -> Outcome {
    search(device, seeds(38), |format| format.is_color() && !format.is_compressed(), false)
}

fn compressed_blocks_match_the_model(device: &Device) -> Outcome {
    search(device, seeds(28), Format::is_compressed, false)
}

fn depth_and_stencil_match_the_model(device: &Device) -> Outcome {
    search(device, seeds(40), |format| !format.is_color(), false)
}

fn a_lost_write_is_found(device: &Device) -> Outcome {
    let fault = search(device, 0..8, |format| format == Format::R32Uint, true).err();
    assert_result!(fault.is_some_and(|fault| fault.to_string().contains("the model has")));
    Ok(())
}

/// Runs a case for each seed, taking the formats in turn.
fn search(device: &Device, seeds: Range<u64>, wanted: fn(Format) -> bool, lossy: bool) -> Outcome {
    let (formats, absent): (Vec<Format>, _) = (Format::ALL.iter().filter(|&&f| wanted(f)))
        .partition(|&&format| device.format_support(format).contains(FormatSupport::SAMPLED));
    for format in absent {
        let refused = device.texture(&TextureDesc::sampled(format, [4, 4]));
        assert_fails(refused, ErrorKind::Unsupported, &[]);
    }
    for seed in seeds.take_while(|_| !formats.is_empty()) {
        let mut case = Case {
            device,
            format: formats[seed as usize % formats.len()],
            rng: Rng::with_seed(seed),
            encoder: device.encoder(),
            textures: Vec::new(),
            reads: Vec::new(),
            log: Vec::new(),
            lossy,
        };
        let outcome = case.run();
        outcome.map_err(|fault| format!("seed {seed}: {fault}\n{}", case.log.join("\n")))?;
    }
    Ok(())
}

/// A texture and its model: its colour or depth, and its stencil values, as far as it has them.
struct Modelled {
    texture: Texture,
    desc: TextureDesc<'static>,
    planes: [Option<Plane>; 2],
}

/// A view of one of a case's textures.
#[derive(Debug)]
struct View {
    texture: Texture,
    /// Which of the case's textures.
    of: usize,
    first_mip: u32,
    first_layer: u32,
    /// The planes that clears and copies reach. Reads reach the first of them.
    planes: Range<usize>,
}

impl View {
    /// The same texels, counted in the whole texture.
    fn locate(&self, Region { mip, origin: [x, y, z], size }: Region) -> Region {
        Region { mip: self.first_mip + mip, origin: [x, y, self.first_layer + z], size }
    }
}

struct Case<'a> {
    device: &'a Device,
    format: Format,
    rng: Rng,
    encoder: Encoder,
    textures: Vec<Modelled>,
    /// Each with the step that made it, and what the model had then.
    reads: Vec<(usize, Readback<u8>, Vec<u8>)>,
    log: Vec<String>,
    /// The planted fault: only the model sees what `write_region` is given.
    lossy: bool,
}

impl Case<'_> {
    fn run(&mut self) -> Outcome {
        for _ in 0..self.rng.u32(1..=3) {
            self.create()?;
        }
        for _ in 0..STEPS {
            match self.rng.u32(..12) {
                0..4 if self.format.is_color() => self.write()?,
                0..4 => self.clear()?,
                4..7 => self.copy()?,
                7..9 => self.read()?,
                9..11 => self.generate_mips()?,
                _ => self.submit()?,
            }
        }
        for of in 0..self.textures.len() {
            for plane in self.planes() {
                let whole = self.textures[of].texture.clone();
                let texture = if plane == 1 { whole.stencil()? } else { whole };
                let view = View { texture, of, first_mip: 0, first_layer: 0, planes: plane..2 };
                for mip in 0..view.texture.mip_count() {
                    self.expect(&view, view.texture.region(mip))?;
                }
            }
        }
        self.submit()
    }

    fn supports(&self, support: FormatSupport) -> bool {
        self.device.format_support(self.format).contains(support)
    }

    fn planes(&self) -> Range<usize> {
        usize::from(self.format == Format::Stencil8)..1 + usize::from(self.format.has_stencil())
    }

    fn plane(&mut self, view: &View, plane: usize) -> &mut Plane {
        self.textures[view.of].planes[plane].as_mut().expect("the format has this plane")
    }

    fn desc(&mut self) -> TextureDesc<'static> {
        let (format, rng) = (self.format, &mut self.rng);
        let [width, height, depth] =
            [(); 3].map(|()| if rng.bool() { 1 << rng.u32(..5) } else { rng.u32(1..=21) });
        let flat = TextureDesc::sampled(format, [width, height]);
        let square = TextureDesc::sampled(format, [width, width]);
        let has_cube_arrays = self.device.capabilities().contains(Capabilities::CUBE_ARRAYS);
        let mut desc = match rng.u32(..6) {
            0 => flat,
            1 | 2 => square.cube(),
            3 if has_cube_arrays => square.cube_array(rng.u32(1..=2)),
            4 if format.is_color() && !format.is_compressed() => flat.volume(depth.min(9)),
            _ => flat.array(rng.u32(1..=7)),
        };
        desc = desc.mips(part(rng, desc.all_mips().mips).end);
        // Usage decides the layout in which Vulkan keeps an image.
        let [target, storage] = [rng.bool() || !format.is_color(), rng.u8(..4) == 0];
        if target && desc.dimension != Dimension::D3 && self.supports(FormatSupport::TARGET) {
            desc.usage = Usage::TARGET | pick(&mut self.rng, &[Usage::SAMPLED, Usage::empty()]);
        }
        if storage && self.supports(FormatSupport::STORAGE) {
            desc = desc.also(Usage::STORAGE);
        }
        desc
    }

    fn create(&mut self) -> Outcome {
        let (desc, format) = (self.desc(), self.format);
        let given_mips = match self.rng.u32(..3) {
            1 if self.supports(FormatSupport::GENERATE_MIPS) => 1,
            1 | 2 if format.is_color() => desc.mips,
            _ => 0,
        };
        let on_a_thread = self.rng.u8(..4) == 0;
        self.log.push(format!("{desc:?}, {given_mips} mips given, on a thread: {on_a_thread}"));
        let mut planes = [None, None];
        for plane in self.planes() {
            let mut desc = desc;
            desc.format = [format, Format::Stencil8][plane];
            planes[plane] = Some(Plane::new(desc));
        }
        let mut data = Vec::new();
        for mip in 0..given_mips {
            let region = Region { mip, origin: [0; 3], size: desc.mip_size(mip) };
            let bytes = self.texels(region);
            planes[0].as_mut().expect("only colour is given").write(region, &bytes);
            data.extend(bytes);
        }
        let loader = self.device.loader();
        let make = || match given_mips {
            0 => loader.texture(&desc),
            _ => loader.texture_with(&desc, &data),
        };
        let texture = match on_a_thread {
            true => std::thread::scope(|scope| scope.spawn(make).join().unwrap())?,
            false => make()?,
        };
        let of = self.textures.len();
        self.textures.push(Modelled { texture: texture.clone(), desc, planes });
        if (1..desc.mips).contains(&given_mips) {
            self.learn_mips(&View { texture, of, first_mip: 0, first_layer: 0, planes: 0..1 })?;
        }
        Ok(())
    }

    fn view(&mut self) -> Result<View> {
        let (of, mut planes) = (self.rng.usize(..self.textures.len()), self.planes());
        let (Modelled { texture, desc, .. }, rng) = (&self.textures[of], &mut self.rng);
        let (mips, layers) = (part(rng, desc.mips), part(rng, desc.layers()));
        let of_cubes = matches!(desc.dimension, Dimension::Cube | Dimension::CubeArray);
        let has_cube_arrays = self.device.capabilities().contains(Capabilities::CUBE_ARRAYS);
        let shapes = [
            (Dimension::D2, layers.len() == 1),
            (Dimension::D2Array, true),
            (Dimension::Cube, of_cubes && layers.len() == 6),
            (Dimension::CubeArray, of_cubes && layers.len() % 6 == 0 && has_cube_arrays),
        ];
        let shapes = Vec::from_iter(shapes.iter().filter(|(_, fits)| *fits).map(|shape| shape.0));
        let shape =
            if desc.dimension == Dimension::D3 { desc.dimension } else { pick(rng, &shapes) };
        let mut texture = texture.view(shape, mips.clone(), layers.clone())?;
        match rng.u32(..3) {
            0 if self.format.has_depth() => (texture, planes) = (texture.depth()?, 0..1),
            1 if self.format.has_stencil() => (texture, planes) = (texture.stencil()?, 1..2),
            _ => {}
        }
        Ok(View { texture, of, first_mip: mips.start, first_layer: layers.start, planes })
    }

    /// Whole blocks, or as much of one as the mip has.
    fn region(&mut self, view: &View) -> Region {
        let mut region = view.texture.region(self.rng.u32(..view.texture.mip_count()));
        for (axis, side) in self.block_sides() {
            let blocks = part(&mut self.rng, region.size[axis].div_ceil(side));
            region.origin[axis] = blocks.start * side;
            region.size[axis] = (blocks.end * side).min(region.size[axis]) - region.origin[axis];
        }
        region
    }

    fn block_sides(&self) -> [(usize, u32); 3] {
        [(0, self.format.block_side()), (1, self.format.block_side()), (2, 1)]
    }

    fn texels(&mut self, region: Region) -> Vec<u8> {
        texels::random(&mut self.rng, self.format, blocks(self.format, region.size) as usize)
    }

    /// Room for `len` bytes that do not start their buffer.
    fn buffer(&mut self, len: usize) -> Result<Buffer<u8>> {
        let align = if self.format.is_color() { self.format.block_bytes() } else { 4 };
        let start = (align * self.rng.u32(..4)) as usize;
        self.device.buffer(&vec![0xEE_u8; start + len])?.slice(start..)
    }

    fn write(&mut self) -> Outcome {
        let view = self.view()?;
        let region = self.region(&view);
        let (bytes, from_a_buffer) = (self.texels(region), self.rng.bool());
        self.log.push(format!("write {region:?} of {view:?}, from a buffer: {from_a_buffer}"));
        if from_a_buffer {
            let buffer = self.buffer(bytes.len())?;
            self.encoder.write_buffer(&buffer, &bytes)?;
            self.encoder.copy_buffer_to_texture(&buffer, &view.texture, region)?;
        } else if !self.lossy {
            self.encoder.write_region(&view.texture, region, &bytes)?;
        }
        self.plane(&view, 0).write(view.locate(region), &bytes);
        Ok(())
    }

    /// Only a pass writes depth and stencil.
    fn clear(&mut self) -> Outcome {
        let view = self.view()?;
        if !view.texture.usage().contains(Usage::TARGET) {
            return Ok(());
        }
        let (target, stencil) = (view.texture.mip(0)?, self.rng.u8(..));
        // Other depths may be rounded either way to 16 bits.
        let (depth, depth_bytes) = match self.format {
            Format::Depth16Unorm => pick(&mut self.rng, &[(0.0, vec![0; 2]), (1.0, vec![0xFF; 2])]),
            _ => Some(self.rng.f32()).map(|depth| (depth, depth.to_le_bytes().into())).unwrap(),
        };
        let discard = self.rng.u8(..4);
        self.log.push(format!("clear {view:?} to {depth}, {stencil}, after discard {discard}"));
        match discard {
            0 => drop(self.encoder.render(target.attach(Load::Discard))?),
            1 => drop(self.encoder.render(target.keep().discard())?),
            _ => {}
        }
        self.encoder.render(target.attach(Load::DepthStencil(depth, stencil)))?;
        let (region, values) = (view.locate(target.region(0)), [depth_bytes, vec![stencil]]);
        for plane in view.planes.clone() {
            let bytes = values[plane].repeat(blocks(self.format, region.size) as usize);
            self.plane(&view, plane).write(region, &bytes);
        }
        Ok(())
    }

    fn copy(&mut self) -> Outcome {
        let (from, to) = (self.view()?, self.view()?);
        let (mut region, mut to_region) = (self.region(&from), self.region(&to));
        for (axis, side) in self.block_sides() {
            let size = region.size[axis].min(to_region.size[axis]);
            // Part of a block is copied only from an edge to an edge.
            let size =
                if region.size[axis] == to_region.size[axis] { size } else { size / side * side };
            (region.size[axis], to_region.size[axis]) = (size, size);
        }
        let (source, target) = (from.locate(region), to.locate(to_region));
        let is_volume = from.texture.dimension() == Dimension::D3;
        let layers_meet = is_volume || source.origin[2].abs_diff(target.origin[2]) < source.size[2];
        let planes = from.planes.start.max(to.planes.start)..from.planes.end.min(to.planes.end);
        self.log.push(format!("copy {region:?} of {from:?}\n  to {to_region:?} of {to:?}"));
        let copied = self.encoder.copy_region(&from.texture, region, &to.texture, to_region);
        if planes.is_empty() {
            assert_fails(copied, ErrorKind::Format, &["Depth", "Stencil"]);
        } else if region.size.contains(&0) {
            copied?;
        } else if from.of == to.of && source.mip == target.mip && layers_meet {
            assert_fails(copied, ErrorKind::Hazard, &[]);
        } else {
            copied?;
            for plane in planes {
                let bytes = self.plane(&from, plane).read(source);
                self.plane(&to, plane).write(target, &bytes);
            }
        }
        Ok(())
    }

    fn read(&mut self) -> Outcome {
        let view = self.view()?;
        let region = self.region(&view);
        if self.rng.bool() {
            return self.expect(&view, region);
        }
        self.log.push(format!("read {region:?} of {view:?} into a buffer"));
        let mut wanted = self.plane(&view, view.planes.start).read(view.locate(region));
        // What follows the texels must stay.
        wanted.extend([0xEE; 5]);
        let buffer = self.buffer(wanted.len())?;
        self.encoder.copy_texture_to_buffer(&view.texture, region, &buffer)?;
        self.reads.push((self.log.len(), self.encoder.read_buffer(&buffer)?, wanted));
        Ok(())
    }

    /// Reads a region, for the next submit to compare with the model as it is now.
    fn expect(&mut self, view: &View, region: Region) -> Outcome {
        self.log.push(format!("read {region:?} of {view:?}"));
        let wanted = self.plane(view, view.planes.start).read(view.locate(region));
        self.reads.push((self.log.len(), self.encoder.read_region(&view.texture, region)?, wanted));
        Ok(())
    }

    fn generate_mips(&mut self) -> Outcome {
        let view = self.view()?;
        self.log.push(format!("generate the mips of {view:?}"));
        let generated = self.encoder.generate_mips(&view.texture);
        if !self.supports(FormatSupport::GENERATE_MIPS) {
            assert_fails(generated, ErrorKind::Format, &["mips"]);
            return Ok(());
        }
        generated?;
        self.learn_mips(&view)
    }

    /// Filters round as the driver likes, so the model takes its bytes and checks their values.
    fn learn_mips(&mut self, view: &View) -> Outcome {
        let regions = (1..view.texture.mip_count()).map(|mip| view.texture.region(mip));
        let reads = regions.map(|at| Ok((at, self.encoder.read_region(&view.texture, at)?)));
        let reads: Vec<_> = reads.collect::<Result<_>>()?;
        self.submit()?;
        for (region, bytes) in reads {
            let (region, bytes) = (view.locate(region), bytes.wait(self.device)?);
            if draws() {
                self.plane(view, 0).write(region, &bytes);
                self.plane(view, 0).check_filtered(region)?;
            }
        }
        Ok(())
    }

    fn submit(&mut self) -> Outcome {
        self.log.push("submit".into());
        self.device.submit(std::mem::replace(&mut self.encoder, self.device.encoder()))?;
        for (step, read, wanted) in self.reads.drain(..) {
            let got = read.wait(self.device)?;
            assert_eq!(got.len(), wanted.len());
            if let Some(at) = (0..got.len()).find(|&at| draws() && got[at] != wanted[at]) {
                let [got, wanted] = [&got, &wanted].map(|all| &all[at..all.len().min(at + 8)]);
                self.log.truncate(step);
                let fault = format!("from byte {at} is {got:?}, where the model has {wanted:?}");
                return Err(format!("the last read {fault}").into());
            }
        }
        Ok(())
    }
}
