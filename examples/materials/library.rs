//! A folder of materials, each loaded on a thread of its own, and again when its files change.

use std::path::{Path, PathBuf};
use std::thread::{self, JoinHandle};

use lockstride::{Loader, TargetFormats};

use crate::common::{Result, Watch};
use crate::material::{Failure, Material};

pub(crate) struct Library {
    loader: Loader,
    formats: TargetFormats,
    pub(crate) entries: Vec<Entry>,
}

pub(crate) struct Entry {
    pub(crate) path: PathBuf,
    /// The last that loaded.
    pub(crate) material: Option<Material>,
    /// Why its files do not load as they are now.
    pub(crate) error: Option<String>,
    watch: Watch,
    loading: Option<JoinHandle<(std::result::Result<Material, Failure>, Watch)>>,
}

impl Library {
    /// Returns once every material has loaded or failed.
    pub(crate) fn open(loader: &Loader, formats: TargetFormats, folder: &Path) -> Result<Self> {
        let files = folder.read_dir().map_err(|error| format!("{}: {error}", folder.display()))?;
        let mut paths = files.map(|file| Ok(file?.path())).collect::<Result<Vec<_>>>()?;
        paths.retain(|path| {
            path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("json"))
        });
        paths.sort();
        if paths.is_empty() {
            return Err(format!("{} has no .json file", folder.display()).into());
        }
        let entry = |path| Entry {
            path,
            material: None,
            error: None,
            watch: Watch::default(),
            loading: None,
        };
        let mut entries = Vec::from_iter(paths.into_iter().map(entry));
        entries.iter_mut().for_each(|entry| entry.start(loader, formats));
        entries.iter_mut().for_each(Entry::finish);
        Ok(Self { loader: loader.clone(), formats, entries })
    }

    /// Takes over what has finished loading, and starts on what has changed. It never waits.
    pub(crate) fn follow_edits(&mut self) {
        for entry in &mut self.entries {
            match &entry.loading {
                Some(thread) if thread.is_finished() => entry.finish(),
                None if entry.watch.poll() => entry.start(&self.loader, self.formats),
                _ => {}
            }
        }
    }

    pub(crate) fn materials(&self) -> impl ExactSizeIterator<Item = Option<&Material>> {
        self.entries.iter().map(|entry| entry.material.as_ref())
    }
}

impl Entry {
    fn start(&mut self, loader: &Loader, formats: TargetFormats) {
        let (loader, path, mut watch) =
            (loader.clone(), self.path.clone(), std::mem::take(&mut self.watch));
        let load = move || (Material::load(&loader, formats, &path, &mut watch), watch);
        self.loading = Some(thread::spawn(load));
    }

    fn finish(&mut self) {
        let Some(thread) = self.loading.take() else { return };
        let loaded;
        (loaded, self.watch) = thread.join().expect("loading returns its errors");
        self.error = loaded
            .map(|material| self.material = Some(material))
            .err()
            .map(|error| error.to_string());
        if let Some(error) = &self.error {
            eprintln!("{}: {error}", self.path.display());
        }
    }
}
