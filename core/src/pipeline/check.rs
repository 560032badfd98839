//! What only a device and a description can tell about a program: stages, targets and constants.

use lockstride_types::Result;
use lockstride_types::shader::{Interface, Need, Primitive, Scalar, SizeRange, Term, Workgroup};

use crate::desc::{
    Capabilities, Channels, Depth, DeviceInfo, Factor, FormatSupport, MAX_COLOR_TARGETS,
    PipelineDesc, PipelineState, Stencil, TargetFormats, Topology, Value,
};
use crate::error::{Label, ensure, error, within};

pub(super) struct Check<'a> {
    pub(super) info: &'a DeviceInfo,
    pub(super) interface: &'a Interface<'a>,
    pub(super) label: &'a Label,
}

impl Check<'_> {
    /// The id and value of each constant that is set.
    pub(super) fn constants(&self, given: &[(&str, Value)]) -> Result<Vec<(u32, Value)>> {
        let (known, label) = (self.interface.constants, self.label);
        let mut values: Vec<(u32, Value)> = Vec::new();
        for &(name, value) in given {
            let set_before = values.len();
            for constant in known.iter().filter(|constant| constant.name == name) {
                let (wanted, id) = (constant.scalar, constant.id);
                let suits = value.scalar() == wanted;
                ensure!(
                    suits,
                    Mismatch,
                    "constant `{name}` of {label} is {wanted:?}, not {value:?}"
                );
                match values.iter().position(|&(other, _)| other == id) {
                    Some(at) => {
                        ensure!(at >= set_before, Invalid, "constant `{name}` is set twice")
                    }
                    None => values.push((id, value)),
                }
            }
            if values.len() == set_before {
                let names = Vec::from_iter(known.iter().map(|constant| constant.name));
                return Err(error!(Mismatch, "{label} has no constant `{name}`; it has {names:?}"));
            }
            let finite = match value {
                Value::F32(value) => value.is_finite(),
                Value::F64(value) => value.is_finite(),
                _ => true,
            };
            ensure!(finite, Invalid, "constant `{name}` of {label} must be finite");
        }
        self.sizes(&values)?;
        Ok(values)
    }

    /// Checks the arrays that constants size, and the `shared` memory.
    fn sizes(&self, constants: &[(u32, Value)]) -> Result<()> {
        let (sizes, label) = (self.interface.sizes, self.label);
        let values = Term::evaluate(sizes.terms, |wanted| {
            match constants.iter().find(|(id, _)| *id == wanted)?.1 {
                Value::Bool(value) => Some(value.into()),
                Value::I32(value) => Some(value.cast_unsigned()),
                Value::U32(value) => Some(value),
                Value::F32(_) | Value::F64(_) => None,
            }
        });
        let value = |term: u32, what: &str| {
            let value = values.get(term as usize).copied().flatten();
            value.ok_or_else(|| error!(Size, "the constants of {label} leave {what} undefined"))
        };
        for &SizeRange { what, term, least, most } in sizes.ranges {
            let size = value(term, what)?;
            ensure!(
                (least..=most).contains(&size),
                Size,
                "the constants of {label} make {what} {}, but it must be from {least} to {most}",
                size.cast_signed()
            );
        }
        let shared = match sizes.shared_bytes {
            Some(term) => value(term, "the shared memory")?,
            None => self.interface.workgroup.map_or(0, |workgroup| workgroup.shared_bytes),
        };
        within!(self.info.limits, max_shared_bytes, shared, "the shared memory of {label}");
        Ok(())
    }

    /// Returns its size, with the constants applied.
    pub(super) fn workgroup(
        &self,
        workgroup: Workgroup,
        constants: &[(u32, Value)],
    ) -> Result<[u32; 3]> {
        let mut sizes = workgroup.size;
        let (limits, label, mut invocations) = (&self.info.limits, self.label, 1u64);
        for (axis, slot) in sizes.iter_mut().enumerate() {
            let size = match constants.iter().find(|(id, _)| Some(*id) == workgroup.size_ids[axis])
            {
                Some(&(_, Value::U32(size))) => size,
                Some(&(_, Value::I32(size))) => size.max(0) as u32,
                _ => *slot,
            };
            let name = ["local_size_x", "local_size_y", "local_size_z"][axis];
            ensure!(size > 0, Size, "`{name}` of {label} must be at least 1");
            within!(limits, max_workgroup_size[axis], size, "`{name}` of {label}");
            (*slot, invocations) = (size, invocations.saturating_mul(size.into()));
        }
        within!(limits, max_workgroup_invocations, invocations, "the workgroup size of {label}");
        Ok(sizes)
    }

    /// Returns the state for the backend: nothing in it is left to differ between APIs.
    pub(super) fn graphics(&self, desc: &PipelineDesc<'_>) -> Result<PipelineState> {
        if let Some(target) = desc.stray_target() {
            let label = self.label;
            return Err(error!(
                OutOfRange,
                "{label} blends target {target}, but there are at most {MAX_COLOR_TARGETS}"
            ));
        }
        let mut state = desc.state;
        self.stages()?;
        self.topology(&state)?;
        self.rasterisation(&state)?;
        self.targets(&desc.formats, &mut state)?;
        if state.topology == Topology::LineLoop {
            state.topology = Topology::LineStrip;
        }
        Ok(state)
    }

    fn stages(&self) -> Result<()> {
        let Self { info, interface, label } = *self;
        let limits = &info.limits;
        if interface.reads_draw_id || interface.reads_base_vertex {
            info.require(Capabilities::DRAW_PARAMETERS, label)?;
        }
        if let Some(stage) = interface.geometry {
            info.require(Capabilities::GEOMETRY, label)?;
            let components = u64::from(stage.max_vertices) * u64::from(stage.output_components);
            within!(limits, max_geometry_vertices, stage.max_vertices, "`max_vertices` of {label}");
            within!(
                limits,
                max_geometry_invocations,
                stage.invocations,
                "`invocations` of {label}"
            );
            within!(limits, max_geometry_components, components, "the geometry output of {label}");
        }
        if let Some(stage) = interface.tessellation {
            info.require(Capabilities::TESSELLATION, label)?;
            within!(limits, max_patch_vertices, stage.patch_vertices, "`vertices` of {label}");
            let (patch, total) = (stage.patch_components, stage.total_components);
            within!(limits, max_patch_components, patch, "the `patch` output of {label}");
            within!(limits, max_tessellation_components, total, "the control output of {label}");
        }
        for (need, capability) in [
            (Need::PointMode, Capabilities::POINT_MODE),
            (Need::Isolines, Capabilities::ISOLINES),
            (Need::InterpolationFunctions, Capabilities::INTERPOLATION_FUNCTIONS),
        ] {
            if interface.needs.contains(&need) {
                info.require(capability, label)?;
            }
        }
        let varyings = interface.varying_locations;
        within!(limits, max_varying_locations, varyings, "the number of varyings in {label}");
        Ok(())
    }

    fn topology(&self, state: &PipelineState) -> Result<()> {
        let (Self { info, interface, label }, topology) = (self, state.topology);
        let mut primitive = match (topology.primitive(), interface.tessellation) {
            (Some(primitive), None) => primitive,
            (None, Some(stage)) => stage.output,
            (Some(_), Some(_)) => {
                return Err(error!(
                    Topology,
                    "{label} tessellates, so it takes Patches, not {topology:?}"
                ));
            }
            (None, None) => {
                return Err(error!(
                    Topology,
                    "{label} has no tessellation stages to take {topology:?}"
                ));
            }
        };
        if let Topology::Patches(vertices) = topology {
            ensure!(vertices > 0, Topology, "the patches of {label} have no vertices");
            within!(info.limits, max_patch_vertices, vertices, "the patch size of {label}");
        }
        if matches!(primitive, Primitive::LinesAdjacency | Primitive::TrianglesAdjacency) {
            info.require(Capabilities::GEOMETRY, format_args!("{topology:?}"))?;
        }
        if let Some(stage) = interface.geometry {
            ensure!(
                stage.input == primitive,
                Topology,
                "the geometry stage of {label} takes {:?}, but {topology:?} gives it {primitive:?}",
                stage.input
            );
            primitive = stage.output;
        }
        ensure!(
            primitive != Primitive::Points || interface.writes_point_size,
            Topology,
            "{label} draws points, so its last stage before rasterisation must write `gl_PointSize`"
        );
        use Topology::*;
        let restarts = matches!(
            topology,
            LineStrip | LineStripAdjacency | TriangleStrip | TriangleFan | TriangleStripAdjacency
        );
        ensure!(
            restarts || !state.primitive_restart,
            Topology,
            "{label} has primitive restart, which only strips and fans allow, not {topology:?}"
        );
        Ok(())
    }

    fn rasterisation(&self, state: &PipelineState) -> Result<()> {
        let (Self { info, label, .. }, bias) = (self, state.depth_bias);
        for (wanted, capability) in [
            (state.topology == Topology::TriangleFan, Capabilities::TRIANGLE_FANS),
            (state.wireframe, Capabilities::WIREFRAME),
            (state.line_width > 1, Capabilities::WIDE_LINES),
            (bias.clamp != 0.0, Capabilities::DEPTH_BIAS_CLAMP),
        ] {
            if wanted {
                info.require(capability, label)?;
            }
        }
        ensure!(state.line_width > 0, Size, "the lines of {label} have no width");
        within!(info.limits, max_line_width, state.line_width, "the line width of {label}");
        let finite = [bias.constant, bias.slope, bias.clamp].iter().all(|value| value.is_finite());
        ensure!(finite, Invalid, "the depth bias of {label} must be finite");
        Ok(())
    }

    fn targets(&self, formats: &TargetFormats, state: &mut PipelineState) -> Result<()> {
        let (Self { info, interface, label }, samples) = (self, formats.samples());
        let limits = &info.limits;
        within!(
            limits,
            max_color_targets,
            formats.color_count(),
            "the number of targets of {label}"
        );
        let any = formats.color_count() > 0 || formats.depth().is_some();
        ensure!(any, Format, "{label} draws, so it needs the formats of its targets");
        for format in formats.colors().chain(formats.depth()) {
            let support = info.support(format);
            let able = support.contains(FormatSupport::TARGET);
            ensure!(
                able,
                Unsupported,
                "this device cannot draw to {format:?}, a target of {label}"
            );
            let able = support.has_samples(samples);
            ensure!(
                able,
                Samples,
                "this device has no {format:?} with {samples} samples for {label}"
            );
        }
        for output in interface.outputs {
            let (count, name) = (u64::from(output.location) + 1, output.name);
            within!(
                limits,
                max_color_targets,
                count,
                "the target count that output `{name}` needs"
            );
        }
        let output_at =
            |location| interface.outputs.iter().find(|o| o.location as usize == location);
        // With one sample the APIs differ: OpenGL ignores it, and Vulkan tests alpha.
        state.alpha_to_coverage &= samples > 1;
        let has_alpha = output_at(0).is_some_and(|o| o.components == 4 && o.scalar == Scalar::F32);
        let able = has_alpha || !state.alpha_to_coverage;
        ensure!(
            able,
            Mismatch,
            "{label} has alpha to coverage, so its first output must be a vec4"
        );

        let mut colors = formats.colors();
        for (location, (blend, mask)) in
            state.blend.iter_mut().zip(&mut state.write_mask).enumerate()
        {
            let (Some(format), Some(output)) = (colors.next(), output_at(location)) else {
                // What a shader does not write would otherwise be undefined.
                (*blend, *mask) = (None, Channels::empty());
                continue;
            };
            let (name, file, line) = (output.name, output.origin.file, output.origin.line);
            ensure!(
                output.scalar == format.scalar(),
                Mismatch,
                "output `{name}` ({file}:{line}) is {:?}, but target {location} of {label} is \
                 {format:?}, which takes {:?}",
                output.scalar,
                format.scalar()
            );
            *mask &= Channels::from_bits_truncate((1 << output.components.min(4)) - 1);
            let Some(blend) = blend else { continue };
            let able = info.support(format).contains(FormatSupport::BLEND);
            ensure!(
                able,
                Format,
                "target {location} of {label} is {format:?}, which cannot be blended"
            );
            let reads_alpha = [blend.color.src, blend.color.dst].iter().any(|factor| {
                matches!(
                    factor,
                    Factor::SrcAlpha | Factor::OneMinusSrcAlpha | Factor::SrcAlphaSaturated
                )
            });
            ensure!(
                !reads_alpha || output.components == 4,
                Mismatch,
                "{label} blends by alpha, but output `{name}` ({file}:{line}) has none"
            );
        }
        if !formats.depth().is_some_and(|format| format.has_depth()) {
            (state.depth, state.depth_bias) = (Depth::OFF, Default::default());
        }
        if !formats.depth().is_some_and(|format| format.has_stencil()) {
            state.stencil = Stencil::OFF;
        }
        Ok(())
    }
}
