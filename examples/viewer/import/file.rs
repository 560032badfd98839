//! Reading a glTF document and what it refers to.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use gltf::json::Root;
use gltf::json::validation::{Checked, Error, Validate};
use gltf::{Document, Gltf, Semantic, buffer};

/// A document whose indices are all in range, with its buffers.
pub(super) struct File<'a> {
    pub(super) document: Document,
    buffers: Vec<Vec<u8>>,
    folder: &'a Path,
}

impl<'a> File<'a> {
    pub(super) fn open(path: &'a Path) -> Result<Self> {
        let bytes = read(path)?;
        let bytes = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(&bytes);
        // The `gltf` crate panics on a length that leaves no room for the header itself.
        if let [b'g', b'l', b'T', b'F', _, _, _, _, length @ ..12, 0, 0, 0, ..] = bytes {
            bail!("its header gives a length of {length} bytes");
        }
        let Gltf { document, mut blob } = Gltf::from_slice_without_validation(bytes)
            .map_err(flatten)
            .context("it is not glTF 2")?;
        let document = Document::from_json_without_validation(validate(document.into_json())?);

        let mut file =
            Self { document, buffers: Vec::new(), folder: path.parent().unwrap_or(path) };
        for buffer in file.document.buffers() {
            let (index, length) = (buffer.index(), buffer.length());
            let bytes = match buffer.source() {
                buffer::Source::Bin => blob.take().context("it has no `uri` and no binary chunk"),
                buffer::Source::Uri(uri) => file.fetch(uri),
            };
            let bytes = bytes.with_context(|| format!("buffer {index}"))?;
            let held = bytes.len();
            ensure!(held >= length, "buffer {index} holds {held} of its {length} bytes");
            file.buffers.push(bytes);
        }
        Ok(file)
    }

    pub(super) fn view(&self, view: &buffer::View<'_>) -> Result<&[u8]> {
        let (index, buffer) = (view.index(), view.buffer().index());
        let bytes = self.buffers[buffer].get(view.offset()..);
        bytes
            .and_then(|bytes| bytes.get(..view.length()))
            .with_context(|| format!("buffer view {index} reaches past the end of buffer {buffer}"))
    }

    pub(super) fn image(&self, index: usize) -> Result<image::RgbaImage> {
        let image = &self.document.as_json().images[index];
        let view = image.buffer_view.and_then(|view| self.document.views().nth(view.value()));
        let decoded = match (view, &image.uri) {
            (Some(view), _) => image::load_from_memory(self.view(&view)?),
            (None, Some(uri)) => image::load_from_memory(&self.fetch(uri)?),
            (None, None) => bail!("it has neither `uri` nor `bufferView`"),
        };
        Ok(decoded.map_err(flatten).context("it is no readable PNG or JPEG")?.into_rgba8())
    }

    fn fetch(&self, uri: &str) -> Result<Vec<u8>> {
        if uri.starts_with("data:") {
            let data = buffer::Data::from_source(buffer::Source::Uri(uri), None);
            return Ok(data.map_err(flatten).context("its data is not Base64")?.0);
        }
        ensure!(!uri.contains("://"), "{uri:?} is neither a path nor embedded data");
        let name = urlencoding::decode(uri).with_context(|| format!("{uri:?} is not UTF-8"))?;
        let path = self.folder.join(&*name);
        read(&path).with_context(|| path.display().to_string())
    }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    // A device or a pipe may never end.
    ensure!(fs::metadata(path)?.is_file(), "it is not a file");
    Ok(fs::read(path)?)
}

/// For errors whose text already holds that of their source.
fn flatten(error: impl std::fmt::Display) -> anyhow::Error {
    anyhow::anyhow!("{error}")
}

/// The `gltf` crate's validation, without its refusals of legal files.
fn validate(mut root: Root) -> Result<Root> {
    let version = &root.asset.version;
    ensure!(version.starts_with("2."), "it is glTF {version}, not 2");
    // Quantised vertices are only more vertex formats.
    root.extensions_required.retain(|name| name != "KHR_mesh_quantization");
    if let Some(name) = root.extensions_required.first() {
        bail!("it requires the extension {name}, which the viewer lacks");
    }
    for (index, mesh) in root.meshes.iter_mut().enumerate() {
        for primitive in &mut mesh.primitives {
            // These are an application's own attributes, such as `_BATCHID`.
            primitive.attributes.remove(&Checked::Invalid);
            // The crate's validation panics on this one.
            if let Some(accessor) = primitive.attributes.get(&Checked::Valid(Semantic::Positions)) {
                let exists = accessor.value() < root.accessors.len();
                ensure!(
                    exists,
                    "POSITION of mesh {index} is accessor {accessor}, which is missing"
                );
            }
        }
    }
    let mut first = None;
    root.validate(&root, gltf::json::Path::new, &mut |path, error| {
        let path = path().to_string();
        // An accessor with no view is zeros, a primitive with no positions is skipped, and bounds
        // are measured here.
        let optional = path.starts_with("accessors") || path.starts_with("meshes");
        if !(optional && error == Error::Missing) {
            first.get_or_insert_with(|| format!("{path}: {}", error.to_string().to_lowercase()));
        }
    });
    match first {
        Some(problem) => bail!(problem),
        None => Ok(root),
    }
}
