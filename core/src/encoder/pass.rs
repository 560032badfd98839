//! Beginning and ending passes.

use std::marker::PhantomData;
use std::sync::atomic::Ordering::Relaxed;

use super::{Attachment, Bound, Encoder, Recording};
use crate::driver::{Command, Op, Target, Work};
use crate::error::{ensure, error, within};
use crate::pipeline::RawPipeline;
use crate::{Pipeline, Program, Rect, Result, TargetFormats, Transient, Upload};

/// A render pass. It ends when it is dropped.
///
/// It has no type parameter, so a library can draw into it. Binding a pipeline resets the viewport,
/// scissor, stencil reference and blend constant, so nothing leaks back to the caller.
///
/// ```
/// # use lockstride::*;
/// # let device = Device::headless(Backend::from_env()?)?;
/// # program! {
/// #     struct Fill {
/// #         vertex: inline r"#version 450
/// #             in vec2 position;
/// #             void main() { gl_Position = vec4(position, 0, 1); }",
/// #         fragment: inline r"#version 450
/// #             uniform vec4 tint;
/// #             out vec4 pixel;
/// #             void main() { pixel = tint; }",
/// #         input: [f32; 2],
/// #         push: [f32; 4],
/// #     }
/// # }
/// # let target = device.texture(&TextureDesc::target(Format::Rgba8Unorm, [1, 1]))?;
/// # let pipeline = device.pipeline(Fill, &PipelineDesc::new(target.formats()))?;
/// let mut encoder = device.encoder();
/// let mut pass = encoder.render(target.clear([0.0; 4]))?;
/// let corners = pass.transient(&[[-1.0, -1.0], [3.0, -1.0], [-1.0, 3.0]])?;
/// pass.bind(&pipeline)?.push(&[0.0, 1.0, 0.0, 1.0])?.draw(corners)?;
/// drop(pass);
/// let pixels = encoder.read_texture::<[u8; 4]>(&target)?;
/// device.submit(encoder)?;
/// assert_eq!(pixels.wait(&device)?, [[0, 255, 0, 255]]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
pub struct Pass<'e> {
    recording: &'e mut Recording,
    formats: TargetFormats,
    size: [u32; 2],
}

/// A render pass or a run of dispatches, as its recording remembers it.
#[derive(Debug)]
pub(super) struct OpenPass {
    pub(super) first_command: usize,
    pub(super) outer_scopes: u32,
    /// The first target, the size and the layers of a render pass.
    render: Option<(usize, [u32; 2], u32)>,
}

impl Encoder {
    /// Begins a pass on one [`Attachment`] or an array of them.
    ///
    /// Colour targets take fragment outputs in the order given. One more may hold depth and stencil.
    /// Targets with several layers are drawn to by `gl_Layer`.
    pub fn render<'t>(&mut self, targets: impl AsRef<[Attachment<'t>]>) -> Result<Pass<'_>> {
        let recording = self.recording();
        let (formats, size) = recording.begin_render(targets.as_ref())?;
        Ok(Pass { recording, formats, size })
    }
}

impl Pass<'_> {
    /// The formats that a pipeline must have been made for.
    pub fn formats(&self) -> TargetFormats {
        self.formats
    }

    /// The width and height of the targets.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Binds a pipeline, and returns the guard that draws with it.
    #[inline]
    pub fn bind<'a, P: Program>(&'a mut self, pipeline: &'a Pipeline<P>) -> Result<Bound<'a, P>> {
        self.bind_raw(&pipeline.raw)?;
        let (recording, size) = (&mut *self.recording, self.size);
        Ok(Bound { recording, pipeline: &pipeline.raw, size, program: PhantomData })
    }

    fn bind_raw(&mut self, pipeline: &RawPipeline) -> Result<()> {
        let (recording, label, ours) = (&mut *self.recording, &pipeline.owned.label, self.formats);
        recording.shared.check_owns(&pipeline.owned)?;
        let theirs =
            pipeline.formats.ok_or_else(|| error!(Usage, "{label} computes, and cannot draw"))?;
        if theirs != ours {
            let message = format_args!("{label} draws to {theirs:?}, but the pass has {ours:?}");
            let same_formats = theirs.with_samples(ours.samples()) == ours;
            return Err(if same_formats {
                error!(Samples, "{message}")
            } else {
                error!(Format, "{message}")
            });
        }
        recording.bind_pipeline(pipeline);
        if std::mem::take(&mut recording.bound.overridden) {
            recording.reset_dynamic_state(self.size);
        }
        Ok(())
    }

    /// Copies `data` to memory that lasts as long as the encoder.
    #[inline]
    pub fn transient<T: Upload>(&mut self, data: &[T]) -> Result<Transient<T>> {
        self.recording.transient(data)
    }

    /// Opens a named scope that debugging tools show. Open scopes close with the pass.
    pub fn push_scope(&mut self, name: &str) -> Result<()> {
        self.recording.push_scope(name)
    }

    /// Closes the innermost scope of this pass.
    pub fn pop_scope(&mut self) -> Result<()> {
        self.recording.pop_scope()
    }
}

impl Drop for Pass<'_> {
    fn drop(&mut self) {
        self.recording.end_pass();
    }
}

impl Recording {
    fn begin_render(&mut self, targets: &[Attachment<'_>]) -> Result<(TargetFormats, [u32; 2])> {
        let first = targets.first().ok_or_else(|| error!(Size, "a pass needs a target"))?.texture;
        let is_color = |target: &&Attachment<'_>| target.texture.format().is_color();
        let (colors, depths) =
            (targets.iter().filter(is_color), targets.iter().filter(|t| !is_color(t)));
        let limits = &self.shared.info.limits;
        within!(limits, max_color_targets, colors.clone().count(), "the number of colour targets");
        ensure!(
            depths.clone().count() <= 1,
            Format,
            "a pass has at most one depth and stencil target"
        );
        targets.iter().try_for_each(|target| target.check(&self.shared, first))?;
        let textures = targets.iter().flat_map(Attachment::textures);
        self.hazards.begin(textures.clone())?;

        for texture in textures {
            if let Some(lease) = &texture.0.lease {
                self.frames.push((texture.clone(), lease.load(Relaxed)));
            }
        }
        let first_target = self.list.targets.len();
        self.list.targets.extend(colors.chain(depths).map(|target| Target {
            texture: target.texture.handle(),
            load: target.load,
            store: target.store,
            resolve: target.resolve.map(|texture| texture.handle()),
        }));
        self.open_pass(Some((first_target, first.size(), first.layer_count())));
        self.reset_dynamic_state(first.size());
        let formats = TargetFormats::new(targets.iter().map(|target| target.texture.format()));
        Ok((formats.with_samples(first.samples()), first.size()))
    }

    pub(super) fn open_pass(&mut self, render: Option<(usize, [u32; 2], u32)>) {
        let (first_command, outer_scopes) = (self.list.commands.len(), self.scopes);
        self.pass = Some(OpenPass { first_command, outer_scopes, render });
        self.bound.reset();
        // Binds do not keep this up to date, so that they cost nothing.
        self.reach.set(u64::MAX);
    }

    fn reset_dynamic_state(&mut self, size: [u32; 2]) {
        let all = Rect::new([0, 0], size);
        self.list.commands.extend([
            Command::Viewport(all),
            Command::Scissor(all),
            Command::StencilReference(0),
            Command::BlendConstant([0.0; 4]),
        ]);
    }

    /// The pass joins the list only now, so that what it needed done first is already there.
    pub(super) fn end_pass(&mut self) {
        let Some(pass) = self.pass.take() else { return };
        self.close_scopes(pass.outer_scopes);
        let commands = pass.first_command..self.list.commands.len();
        let (work, op) = match pass.render {
            None => (Work::Compute, Op::Commands(commands)),
            Some((first_target, size, layers)) => {
                let work = if self.hazards.stores { Work::DrawAndStore } else { Work::Draw };
                let targets = first_target..self.list.targets.len();
                (work, Op::Render { targets, commands, size, layers })
            }
        };
        self.barrier(work);
        self.list.ops.push(op);
        self.reach_existing_objects();
        self.flush();
    }
}
