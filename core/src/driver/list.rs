//! Checked work, as the core hands it to a backend.
//!
//! A draw costs the caller no dynamic call at all: it appends to a list, and a backend translates a
//! whole pass in one loop.

use std::any::Any;
use std::cell::Cell;
use std::fmt;
use std::ops::Range;
use std::slice::Iter;

use super::object::Handle;
use super::pipeline::{BufferRange, Entry};
use crate::{Aspect, IndexType, Load, Rect, Region};

/// A sequence of [`Op`]s, and the tables that they point into.
#[derive(Debug, Default)]
pub struct List {
    /// What to do, in order.
    pub ops: Vec<Op>,
    /// For [`Op::Render`] and [`Op::Commands`].
    pub commands: Vec<Command>,
    /// For [`Op::Render`].
    pub targets: Vec<Target>,
    /// For [`Command::BindEntries`].
    pub entries: Vec<Entry>,
    /// For [`Command::Push`].
    pub push: Vec<u8>,
    /// How much of `push` is in use. The rest stays initialised, so that filling it is one copy.
    pub(crate) push_len: usize,
    /// For [`Command::PushScope`].
    pub text: String,
    /// Every mapped buffer that the list uses.
    pub mapped: Vec<Handle>,
}

impl List {
    /// The kind of work that a submission starts with. No barrier comes before that work: the last
    /// submission ended in one.
    pub fn first_work(&self) -> Option<Work> {
        self.ops.iter().find_map(|op| match *op {
            Op::Barrier { before, .. } => Some(before),
            _ => None,
        })
    }

    #[cold]
    pub(crate) fn grow_push(&mut self) {
        self.push.resize(2 * self.push_len, 0);
    }

    pub(crate) fn clear(&mut self) {
        self.ops.clear();
        self.commands.clear();
        self.targets.clear();
        self.entries.clear();
        self.push_len = 0;
        self.text.clear();
        self.mapped.clear();
    }
}

/// A step outside passes, or a whole pass.
///
/// Steps may overlap unless a barrier lies between them. Texture handles name views, and regions
/// count from the view's first mip and layer.
#[derive(Debug)]
#[expect(missing_docs, reason = "each variant explains its fields")]
pub enum Op {
    /// Work of the kind `after` waits for, and sees the writes of, all that came before. The latest
    /// of that is of the kind `before`.
    Barrier { before: Work, after: Work },
    /// A render pass. Colour targets come first. It starts with nothing bound, and its first
    /// commands set all dynamic state.
    Render { targets: Range<usize>, commands: Range<usize>, size: [u32; 2], layers: u32 },
    /// Dispatches or scopes, outside a render pass.
    Commands(Range<usize>),
    /// Copies `from` to `offset` in `to`.
    CopyBuffer { from: BufferRange, to: Handle, offset: u32 },
    /// Zeroes a range whose ends are multiples of 4.
    ZeroBuffer(BufferRange),
    /// Turns `u8` indices into `u16` at `to`, an aligned range with room for an even count. With
    /// `restart`, 255 becomes 65535. It counts as compute work.
    WidenIndices { from: BufferRange, to: BufferRange, restart: bool },
    /// The first use of a texture. With `zero`, its bytes are all zeros afterwards. Copies into it
    /// need no barrier after this.
    InitTexture { texture: Handle, zero: bool },
    /// Copies tightly packed rows from a buffer into a region.
    CopyToTexture { from: BufferRange, to: Handle, region: Region },
    /// Copies a region into a buffer as tightly packed rows.
    CopyFromTexture { from: Handle, region: Region, to: BufferRange },
    /// Copies between equally large regions of textures with one format. Other aspects than
    /// `aspect` are left as they are.
    CopyTexture { from: Handle, region: Region, to: Handle, to_region: Region, aspect: Aspect },
    /// Fills each mip but the first by filtering the one before. It waits for earlier copies.
    GenerateMips(Handle),
    /// Writes the GPU's clock, once earlier work is done, as a `u64`. It counts as a copy.
    Timestamp { to: Handle, offset: u32 },
    /// Runs the user's raw calls, which may change any state.
    Native(Native),
}

/// The kinds of work that a barrier orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work {
    /// Copies, clears and mip generation.
    Copy,
    /// A render pass whose shaders write only to its targets.
    Draw,
    /// A render pass whose shaders may write to storage.
    DrawAndStore,
    /// Dispatches.
    Compute,
    /// Anything, and reads by the processor.
    Any,
}

type RawCalls = Box<dyn FnOnce(&dyn Any) + Send>;

/// Raw calls, waiting for their turn.
pub struct Native(pub(crate) Cell<Option<RawCalls>>);

impl Native {
    /// Makes the calls, giving them the backend's choice of `context`.
    pub fn run(&self, context: &dyn Any) {
        if let Some(calls) = self.0.take() {
            calls(context);
        }
    }
}

impl fmt::Debug for Native {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Native").finish_non_exhaustive()
    }
}

/// A texture that a pass draws to.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// A view of one mip. An aspect that the view leaves out is loaded and stored.
    pub texture: Handle,
    /// What it starts as.
    pub load: Load,
    /// Whether the result is kept.
    pub store: bool,
    /// Where its samples are averaged to at the end.
    pub resolve: Option<Handle>,
}

/// A step inside a pass.
#[derive(Clone, Copy, Debug)]
#[repr(u8)]
#[expect(missing_docs, reason = "each variant explains its fields")]
pub enum Command {
    /// Binds a pipeline. Vertices, indices and `push` data are then bound anew. So are groups, but
    /// for the first `kept` sets, whose layouts are those of the previous pipeline.
    BindPipeline { kept: u8, pipeline: Handle, note: Note },
    /// Binds a group.
    BindGroup { set: u8, group: Handle, note: Note },
    /// Binds [`List::entries`]`[start..end]` as a group.
    BindEntries { set: u8, start: u32, end: u32 },
    /// Binds a vertex stream.
    BindVertices { stream: u8, offset: u32, buffer: Handle },
    /// Binds a whole buffer as indices.
    BindIndices { ty: IndexType, buffer: Handle },
    /// Sets the `push` block from [`List::push`].
    Push { size: u8, offset: usize },
    /// Sets the `push` block from a mapped upload buffer.
    PushFrom { size: u16, offset: u32, buffer: Handle },
    /// Draws vertices.
    Draw(DrawCall),
    /// Draws indices.
    DrawIndexed(DrawCall),
    /// Makes `count` draws from tightly packed arguments.
    DrawIndirect { indexed: bool, count: u32, buffer: Handle, offset: u32 },
    /// Runs workgroups.
    Dispatch([u32; 3]),
    /// Runs as many workgroups as a buffer says.
    DispatchIndirect { offset: u32, buffer: Handle },
    /// The next dispatch waits for, and sees the writes of, the last.
    Barrier,
    /// Sets the viewport.
    Viewport(Rect),
    /// Sets the scissor.
    Scissor(Rect),
    /// Sets the value that stencil tests compare with.
    StencilReference(u8),
    /// Sets the constant blend colour.
    BlendConstant([f32; 4]),
    /// Opens a scope named [`List::text`]`[start..end]`.
    PushScope { start: usize, end: usize },
    /// Closes a scope.
    PopScope,
}

/// What the core remembers of a command. It means nothing to a backend.
#[derive(Clone, Copy, Debug)]
pub struct Note(pub(crate) usize);

const _: () = assert!(size_of::<Command>() == 24);

/// The arguments of a direct draw. It starts like Vulkan's multi-draw structures, so that a run of
/// commands can be handed to the driver where it lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct DrawCall {
    /// The first vertex or index.
    pub first: u32,
    /// How many.
    pub count: u32,
    /// Added to each index.
    pub base_vertex: i32,
    /// The first instance.
    pub first_instance: u32,
    /// How many.
    pub instances: u32,
}

/// Draws of one kind and of the same instances, one after another. They can be one multi-draw.
#[derive(Clone, Copy, Debug)]
pub struct Run<'a>(&'a [Command]);

impl<'a> Run<'a> {
    /// The bytes from one call's arguments to the next's.
    pub const STRIDE: u32 = size_of::<Command>() as u32;

    /// Whether a draw is worth splitting a run at, given the commands `after` it. It looks at one
    /// tag and no more, as most draws stand alone.
    #[inline(always)]
    pub fn may_start(indexed: bool, after: &Iter<'_, Command>) -> bool {
        match indexed {
            true => matches!(after.clone().next(), Some(Command::DrawIndexed(_))),
            false => matches!(after.clone().next(), Some(Command::Draw(_))),
        }
    }

    /// The run that `commands` start with, and those that are left. The first must be a draw.
    #[inline]
    pub fn split(commands: Iter<'a, Command>) -> (Self, Iter<'a, Command>) {
        let (all, mut rest) = (commands.as_slice(), commands);
        let instances = |call: &DrawCall| [call.first_instance, call.instances];
        let ours = instances(Self(all).first());
        let end = match Self(all).is_indexed() {
            true => {
                rest.position(|c| !matches!(c, Command::DrawIndexed(c) if instances(c) == ours))
            }
            false => rest.position(|c| !matches!(c, Command::Draw(c) if instances(c) == ours)),
        };
        let (run, rest) = all.split_at(end.unwrap_or(all.len()));
        (Self(run), rest.iter())
    }

    /// Its draws, in runs of at most `most`.
    #[inline]
    pub fn batches(self, most: usize) -> impl Iterator<Item = Self> {
        self.0.chunks(most).map(Self)
    }

    /// Whether they draw indices.
    #[inline]
    pub fn is_indexed(self) -> bool {
        matches!(self.0[0], Command::DrawIndexed(_))
    }

    /// The arguments of each draw.
    #[inline]
    pub fn calls(self) -> impl ExactSizeIterator<Item = &'a DrawCall> {
        self.0.iter().map(|command| match command {
            Command::Draw(call) | Command::DrawIndexed(call) => call,
            _ => unreachable!("a run holds draws"),
        })
    }

    /// The arguments of the first.
    #[inline]
    pub fn first(self) -> &'a DrawCall {
        self.calls().next().expect("no run is empty")
    }

    /// Where those lie. The others follow at [`STRIDE`](Self::STRIDE).
    #[inline]
    pub fn as_ptr(self) -> *const DrawCall {
        self.0.as_ptr().with_addr(std::ptr::from_ref(self.first()).addr()).cast()
    }
}
