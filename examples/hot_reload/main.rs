//! Edit `contours.frag` or `palette.glsl` while this runs, and the picture follows.
//!
//! A broken edit, or one that no longer fits `Frame`, prints its error and keeps the last good
//! pipeline.

#[cfg(not(test))]
#[path = "../common/mod.rs"]
mod common;

use std::path::PathBuf;

use lockstride::runtime::{self, Source, Sources, Stage};
use lockstride::*;

use crate::common::{self as app, Example, Watch};

#[derive(Block)]
pub(crate) struct Frame {
    time: f32,
    aspect: f32,
}

lockstride::program! {
    pub(crate) struct Contours {
        vertex: "examples/hot_reload/screen.vert",
        fragment: "examples/hot_reload/contours.frag",
        push: Frame,
    }
}

#[derive(clap::Args)]
pub(crate) struct Options {
    /// Watches this fragment shader instead of contours.frag
    #[arg(long, value_name = "FILE")]
    pub(crate) fragment: Option<PathBuf>,
}

pub(crate) struct HotReload {
    sources: Sources,
    desc: PipelineDesc<'static>,
    pipeline: Pipeline<Contours>,
    watch: Watch,
}

impl HotReload {
    fn reload(&mut self, device: &Device) -> app::Result {
        // With the declared files only, `runtime::reload(Contours)` does the same.
        let compiled = runtime::compile::<Contours>(&self.sources);
        // Even a broken edit may have added an include.
        for path in compiled.as_ref().map_or_else(runtime::Error::files, runtime::Loaded::files) {
            self.watch.add(path);
        }
        self.pipeline = device.pipeline(compiled?, &self.desc)?;
        Ok(())
    }
}

impl Example for HotReload {
    type Flags = Options;

    fn new(device: &Device, formats: TargetFormats, flags: &Options) -> app::Result<Self> {
        let mut sources = runtime::sources(Contours);
        let mut files = runtime::files(Contours);
        if let Some(path) = &flags.fragment {
            sources = sources.stage(Stage::Fragment, Source::file(path));
            files.push(path.clone());
        }
        let desc = PipelineDesc::new(formats);
        // No file has been seen yet, so the first frame picks up edits made since the build.
        let watch = Watch::unseen(files);
        Ok(Self { sources, pipeline: device.pipeline(Contours, &desc)?, desc, watch })
    }

    fn draw(
        &mut self,
        device: &Device,
        encoder: &mut Encoder,
        target: &Texture,
        time: f32,
    ) -> app::Result {
        if self.watch.poll() {
            match self.reload(device) {
                Ok(()) => println!("loaded; watching {} files", self.watch.len()),
                Err(error) => eprintln!("{error}\nkeeping the last good pipeline"),
            }
        }
        let frame = Frame { time, aspect: app::aspect(target) };
        let mut pass = encoder.render(target.clear([0.0; 4]))?;
        pass.bind(&self.pipeline)?.push(&frame)?.draw(Draw::count(3))?;
        Ok(())
    }
}

#[cfg(not(test))]
fn main() -> std::process::ExitCode {
    app::run::<HotReload>()
}
