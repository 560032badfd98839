//! Beginning and ending passes.

use lockstride_types::Result;

use super::binder::Binder;
use super::draw::Bound;
use super::open::Encoder;
use crate::desc::{Rect, TargetFormats};
use crate::driver::Command;
use crate::error::{ensure, error, within};
use crate::pipeline::{Kind, Pipeline, RawPipeline};
use crate::program::{IsNoComputeProgram, Program};
use crate::resource::{Attachment, Transient, Upload};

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
    binder: &'e mut Binder,
    formats: TargetFormats,
    size: [u32; 2],
}

impl Encoder {
    /// Begins a pass on one [`Attachment`] or an array of them.
    ///
    /// Colour targets take fragment outputs in the order given. One more may hold depth and stencil.
    /// Targets with several layers are drawn to by `gl_Layer`.
    pub fn render<'t>(&mut self, targets: impl AsRef<[Attachment<'t>]>) -> Result<Pass<'_>> {
        Pass::begin(self.binder(), targets.as_ref())
    }
}

impl<'e> Pass<'e> {
    fn begin(binder: &'e mut Binder, targets: &[Attachment<'_>]) -> Result<Self> {
        let first = targets.first().ok_or_else(|| error!(Size, "a pass needs a target"))?.texture();
        let is_color = |target: &&Attachment<'_>| target.texture().format().is_color();
        let (colors, depths) =
            (targets.iter().filter(is_color), targets.iter().filter(|t| !is_color(t)));
        let shared = binder.recording().shared();
        within!(
            shared.limits(),
            max_color_targets,
            colors.clone().count(),
            "the number of colour targets"
        );
        ensure!(
            depths.clone().count() <= 1,
            Format,
            "a pass has at most one depth and stencil target"
        );
        (0..).zip(targets).try_for_each(|(at, target)| target.check(shared, at, first))?;
        binder.open_pass(colors.chain(depths))?;

        let formats = TargetFormats::new(targets.iter().map(|target| target.texture().format()));
        let mut pass =
            Self { binder, formats: formats.with_samples(first.samples()), size: first.size() };
        pass.reset_dynamic_state();
        Ok(pass)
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
    ///
    /// Leave the last type parameter to the compiler. It cannot infer it for a declared compute
    /// program, which makes binding one here a compile error.
    #[inline]
    pub fn bind<'a, P, ComputeProgramsCannotDraw>(
        &'a mut self,
        pipeline: &'a Pipeline<P>,
    ) -> Result<Bound<'a, P>>
    where
        P: Program + IsNoComputeProgram<ComputeProgramsCannotDraw>, // Use `Encoder::compute`.
    {
        self.bind_raw(pipeline.raw())?;
        Ok(Bound::new(self.binder, pipeline, self.size))
    }

    fn bind_raw(&mut self, pipeline: &RawPipeline) -> Result<()> {
        let (label, ours) = (pipeline.label(), &self.formats);
        self.binder.recording().check_owns(&pipeline.owned)?;
        let Kind::Graphics(theirs) = &pipeline.kind else {
            return Err(error!(Usage, "{label} computes, and cannot draw"));
        };
        if theirs != ours {
            let message = format_args!("{label} draws to {theirs:?}, but the pass has {ours:?}");
            let same_formats = theirs.with_samples(ours.samples()) == *ours;
            return Err(if same_formats {
                error!(Samples, "{message}")
            } else {
                error!(Format, "{message}")
            });
        }
        self.binder.bind_pipeline(pipeline);
        if self.binder.take_overridden() {
            self.reset_dynamic_state();
        }
        Ok(())
    }

    fn reset_dynamic_state(&mut self) {
        let all = Rect::new([0, 0], self.size);
        self.binder.recording_mut().list_mut().commands.extend([
            Command::Viewport(all),
            Command::Scissor(all),
            Command::StencilReference(0),
            Command::BlendConstant([0.0; 4]),
        ]);
    }

    /// Copies `data` to memory that lasts as long as the encoder.
    #[inline]
    pub fn transient<T: Upload>(&mut self, data: &[T]) -> Result<Transient<T>> {
        self.binder.recording_mut().transient(data)
    }

    /// Opens a named scope that debugging tools show. Open scopes close with the pass.
    pub fn push_scope(&mut self, name: &str) -> Result<()> {
        self.binder.recording_mut().push_scope(name)
    }

    /// Closes the innermost scope of this pass.
    pub fn pop_scope(&mut self) -> Result<()> {
        self.binder.recording_mut().pop_scope()
    }
}

impl Drop for Pass<'_> {
    fn drop(&mut self) {
        self.binder.end_pass();
    }
}
