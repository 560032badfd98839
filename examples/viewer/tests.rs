//! Each test writes its own small files.

use std::path::PathBuf;

use lockstride::Device;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::{Image, Outcome};
use crate::import::import;
use crate::{Flags, Viewer, common};

on_both_backends! {
    every_way_to_store_a_square_gives_one_picture,
    every_mode_and_index_type_shows,
    a_texture_is_upright_and_a_mirrored_node_still_shows,
    normal_maps_agree_with_and_without_tangents,
    a_cut_out_neither_shows_nor_casts_a_shadow,
    the_generated_scene_has_a_golden_knot,
}

const SIZE: [u32; 2] = [64, 64];
const CORNERS: [[f32; 3]; 4] =
    [[-1.0, -1.0, 0.0], [1.0, -1.0, 0.0], [1.0, 1.0, 0.0], [-1.0, 1.0, 0.0]];

/// A document and its one buffer, `data.bin`, in a folder of their own.
struct Sample {
    json: Value,
    data: Vec<u8>,
    folder: TempDir,
}

impl Sample {
    /// A red square as a fan, with no normals.
    fn square() -> Self {
        let json = json!({
            "asset": { "version": "2.0" },
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "mode": 6, "material": 0 }] }],
            "materials": [{ "pbrMetallicRoughness": { "baseColorFactor": [1, 0, 0, 1], "metallicFactor": 0 } }],
            "accessors": [],
            "bufferViews": [],
            "buffers": [{ "uri": "data.bin" }],
        });
        let folder = tempfile::Builder::new().prefix("modèle 100% ").tempdir().unwrap();
        let mut sample = Self { json, data: Vec::new(), folder };
        sample.accessor(&CORNERS, 5126, "VEC3");
        sample
    }

    /// The square with a 2x2 `image` of texture 0 across it.
    fn textured(texels: [[u8; 4]; 4]) -> Self {
        let mut sample = Self::square();
        let uv =
            sample.accessor(&[[0.0f32, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]], 5126, "VEC2");
        sample.primitive()["attributes"]["TEXCOORD_0"] = uv.into();
        let image = image::RgbaImage::from_raw(2, 2, texels.concat()).unwrap();
        image.save(sample.folder.path().join("画 1.PNG")).unwrap();
        sample.json["images"] = json!([{ "uri": "%E7%94%BB%201.PNG" }]);
        sample.json["samplers"] = json!([{ "magFilter": 9728, "minFilter": 9728 }]);
        sample.json["textures"] = json!([{ "source": 0, "sampler": 0 }]);
        sample
    }

    fn view<T: bytemuck::Pod>(&mut self, elements: &[T]) -> usize {
        let view = json!({ "buffer": 0, "byteOffset": self.data.len(), "byteLength": size_of_val(elements) });
        self.data.extend(bytemuck::cast_slice(elements));
        self.data.resize(self.data.len().next_multiple_of(4), 0);
        self.json["buffers"][0]["byteLength"] = self.data.len().into();
        self.append("bufferViews", view)
    }

    fn accessor<T: bytemuck::Pod>(&mut self, elements: &[T], component: u32, shape: &str) -> usize {
        let (view, count) = (self.view(elements), elements.len());
        let accessor = json!({ "bufferView": view, "count": count, "componentType": component, "type": shape });
        self.append("accessors", accessor)
    }

    fn append(&mut self, list: &str, value: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(value);
        list.len() - 1
    }

    fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.folder.path().join(name);
        std::fs::write(&path, bytes).unwrap();
        path
    }

    fn save(&self) -> PathBuf {
        self.write("data.bin", &self.data);
        self.write("carré.gltf", self.json.to_string())
    }

    fn glb(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"][0] = json!({ "byteLength": self.data.len() });
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        let (json, bin) = (json.to_string().into_bytes().into(), Some(self.data.as_slice().into()));
        gltf::Glb { header, json, bin }.to_vec().unwrap()
    }
}

fn show(device: &Device, file: impl Into<Option<PathBuf>>) -> common::Result<Image> {
    let pixels = common::render::<Viewer>(device, &Flags { file: file.into() }, SIZE, [0.0])?;
    Ok(Image { size: SIZE, pixels })
}

/// The channel that stands out, if one does. The backdrop is grey.
fn hue(pixel: [u8; 4]) -> Option<usize> {
    (0..3).find(|&i| pixel[i].saturating_sub(40) > pixel[(i + 1) % 3].max(pixel[(i + 2) % 3]))
}

fn red_pixels(image: &Image) -> usize {
    image.pixels.iter().filter(|&&pixel| hue(pixel) == Some(0)).count()
}

fn every_way_to_store_a_square_gives_one_picture(device: &Device) -> Outcome {
    let mut sample = Sample::square();
    let plain = show(device, sample.save())?;
    assert_eq!([plain.at(32, 32), plain.at(1, 1)].map(hue), [Some(0), None]);
    let same = |path| show(device, path).map(|image| image.assert_close(&plain));

    same(sample.write("binary.GLB", sample.glb()))?;
    same(sample.write("windows.gltf", format!("\u{FEFF}{:#}", sample.json).replace('\n', "\r\n")))?;
    sample.write("données 1.bin", &sample.data);
    let embedded = "data:application/octet-stream;base64,\
        AACAvwAAgL8AAAAAAACAPwAAgL8AAAAAAACAPwAAgD8AAAAAAACAvwAAgD8AAAAA";
    for uri in ["données 1.bin", "donn%C3%A9es%201.bin", embedded] {
        sample.json["buffers"][0]["uri"] = uri.into();
        same(sample.save())?;
    }

    // Sparse, over stored values and over zeros.
    let mut sample = Sample::square();
    let stored = sample.view(&[CORNERS[0], [9.0; 3], CORNERS[2], [9.0; 3]]);
    for (base, places) in [(Some(stored), &[1u8, 3][..]), (None, &[0, 1, 2, 3])] {
        let values = sample.view(&Vec::from_iter(places.iter().map(|&at| CORNERS[at as usize])));
        let indices = json!({ "bufferView": sample.view(places), "componentType": 5121 });
        let sparse = json!({ "count": places.len(), "indices": indices, "values": { "bufferView": values } });
        sample.json["accessors"][0]["sparse"] = sparse;
        sample.json["accessors"][0]["bufferView"] = base.into();
        same(sample.save())?;
    }

    // Quantised and padded, at another scale, beside an attribute of some application's own.
    let mut sample = Sample::square();
    let short = CORNERS.map(|[x, y, _]| [x as i16 * 500, y as i16 * 500, 0, 77]);
    let positions = sample.accessor(&short, 5122, "VEC3");
    sample.json["bufferViews"][1]["byteStride"] = 8.into();
    sample.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
    sample.primitive()["attributes"] = json!({ "POSITION": positions, "_ID": 0 });
    same(sample.save())
}

fn every_mode_and_index_type_shows(device: &Device) -> Outcome {
    let draw = |mode: usize, indices: &[u8]| {
        let mut sample = Sample::square();
        let indices = match mode % 3 {
            0 => sample.accessor(indices, 5121, "SCALAR"),
            1 => sample.accessor(
                &Vec::from_iter(indices.iter().map(|&i| u16::from(i))),
                5123,
                "SCALAR",
            ),
            _ => sample.accessor(
                &Vec::from_iter(indices.iter().map(|&i| u32::from(i))),
                5125,
                "SCALAR",
            ),
        };
        sample.primitive()["mode"] = mode.into();
        sample.primitive()["indices"] = indices.into();
        show(device, sample.save())
    };
    let (points, outline) = (draw(0, &[0, 1, 2, 3])?, draw(1, &[0, 1, 1, 2, 2, 3, 3, 0])?);
    draw(2, &[0, 1, 2, 3])?.assert_close(&outline);
    draw(3, &[0, 1, 2, 3, 0])?.assert_close(&outline);
    let filled = draw(4, &[0, 1, 2, 0, 2, 3])?;
    draw(5, &[1, 2, 0, 3])?.assert_close(&filled);
    draw(6, &[0, 1, 2, 3])?.assert_close(&filled);
    let [points, outline, filled] = [&points, &outline, &filled].map(red_pixels);
    assert!(4 <= points && points < outline && outline < filled / 3, "{points} {outline} {filled}");
    Ok(())
}

fn a_texture_is_upright_and_a_mirrored_node_still_shows(device: &Device) -> Outcome {
    let mut sample =
        Sample::textured([[255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [255; 4]]);
    sample.json["materials"][0]["pbrMetallicRoughness"] =
        json!({ "baseColorTexture": { "index": 0 }, "metallicFactor": 0 });
    let quarters =
        |image: Image| [(24, 24), (40, 24), (24, 40), (40, 40)].map(|(x, y)| hue(image.at(x, y)));
    assert_eq!(quarters(show(device, sample.save())?), [Some(0), Some(1), Some(2), None]);
    sample.json["nodes"] =
        json!([{ "scale": [-1, 1, 1], "children": [1] }, { "mesh": 0, "translation": [9, 0, 0] }]);
    assert_eq!(quarters(show(device, sample.save())?), [Some(1), Some(0), None, Some(2)]);
    Ok(())
}

fn normal_maps_agree_with_and_without_tangents(device: &Device) -> Outcome {
    let [up, down, left, right] =
        [[128, 218], [128, 37], [37, 128], [218, 128]].map(|[x, y]| [x, y, 218, 255]);
    let mut sample = Sample::textured([up, down, left, right]);
    sample.json["materials"][0]["normalTexture"] = json!({ "index": 0 });
    let derived = show(device, sample.save())?;
    // The sun is high and to the left.
    assert!(
        derived.at(24, 24)[0] > derived.at(40, 24)[0]
            && derived.at(24, 40)[0] > derived.at(40, 40)[0]
    );
    let normals = sample.accessor(&[[0.0f32, 0.0, 1.0]; 4], 5126, "VEC3");
    let tangents = sample.accessor(&[[1.0f32, 0.0, 0.0, 1.0]; 4], 5126, "VEC4");
    sample.primitive()["attributes"]["NORMAL"] = normals.into();
    sample.primitive()["attributes"]["TANGENT"] = tangents.into();
    show(device, sample.save())?.assert_close(&derived);
    Ok(())
}

fn a_cut_out_neither_shows_nor_casts_a_shadow(device: &Device) -> Outcome {
    let mut sample = Sample::square();
    sample.json["materials"][0]["pbrMetallicRoughness"]["baseColorFactor"][3] = 0.25.into();
    let opaque = show(device, sample.save())?;
    sample.json["materials"][0]["alphaMode"] = "MASK".into();
    let cut = show(device, sample.save())?;
    assert_eq!(red_pixels(&cut), 0);
    let shaded = |(a, b): &(&[u8; 4], &[u8; 4])| a[0] < b[0].saturating_sub(10);
    assert!(opaque.pixels.iter().zip(&cut.pixels).filter(shaded).count() > 10, "no shadow");
    Ok(())
}

fn the_generated_scene_has_a_golden_knot(device: &Device) -> Outcome {
    let golden = |&&[r, g, b, _]: &&[u8; 4]| r > g && g.saturating_sub(30) > b;
    assert!(show(device, None)?.pixels.iter().filter(golden).count() > 100);
    Ok(())
}

/// A file in which every part that the viewer reads is in use.
fn elaborate() -> Sample {
    let mut sample = Sample::textured([[255; 4]; 4]);
    sample.json["materials"][0]["emissiveTexture"] = json!({ "index": 0, "texCoord": 0 });
    let indices = sample.accessor(&[0u16, 1, 2, 3], 5123, "SCALAR");
    sample.primitive()["indices"] = indices.into();
    sample.json["accessors"][1]["sparse"] = json!({
        "count": 2,
        "indices": { "bufferView": 2, "byteOffset": 0, "componentType": 5123 },
        "values": { "bufferView": 1, "byteOffset": 0 },
    });
    sample.json["accessors"][0]["byteOffset"] = 0.into();
    sample.json["bufferViews"][0]["byteStride"] = 12.into();
    sample.json["nodes"] = json!([{ "children": [1], "scale": [1, 1, 1] }, { "mesh": 0 }]);
    sample.json["scene"] = 0.into();
    sample
}

#[test]
fn a_broken_file_gets_a_message_that_names_the_cause() {
    let message = |path: PathBuf| format!("{:#}", import(&path).err().expect("an error"));
    for (pointer, value, cause) in [
        ("/asset/version", json!("1.0"), "glTF 1.0"),
        ("/buffers/0/uri", json!("lost.bin"), "lost.bin"),
        ("/buffers/0/uri", json!("%FF.bin"), "not UTF-8"),
        ("/buffers/0/uri", json!("data:;base64,!"), "not Base64"),
        ("/buffers/0/byteLength", json!(999), "holds 88 of its 999 bytes"),
        ("/bufferViews/0/byteOffset", json!(80), "buffer view 0 reaches past"),
        ("/accessors/0/count", json!(5), "accessor 0 needs 60 bytes"),
        ("/accessors/0/type", json!("VEC2"), "POSITION: it cannot be a Vec2"),
        ("/accessors/1/count", json!(3), "TEXCOORD_0 has 3 elements"),
        ("/accessors/1/sparse/count", json!(9), "sparse data of accessor 1"),
        ("/accessors/2/bufferView", json!(0), "12 bytes apart"),
        ("/accessors/2/bufferView", json!(1), "one is 16256, but there are 4 vertices"),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(7), "accessor 7"),
        ("/meshes/0/primitives/0/mode", json!(7), "primitives[0].mode"),
        ("/images/0/uri", json!("data.bin"), "image 0: it is no readable PNG or JPEG"),
        ("/nodes/0/children/0", json!(0), "node 0 is its own ancestor"),
        ("/scenes/0/nodes", json!([]), "no mesh"),
    ] {
        let mut sample = elaborate();
        *sample.json.pointer_mut(pointer).unwrap() = value;
        let message = message(sample.save());
        assert!(message.contains("carré.gltf") && message.contains(cause), "{pointer}: {message}");
    }
    let mut sample = elaborate();
    assert!(message(sample.write("cut.gltf", "{\n\"asset\": ")).contains("line 2"));
    assert!(
        message(sample.write("short.glb", b"glTF\x02\0\0\0\x04\0\0\0")).contains("length of 4")
    );
    sample.json["meshes"][0]["primitives"] = vec![sample.primitive().clone(); 1001].into();
    sample.json["nodes"] = vec![json!({ "mesh": 0 }); 1000].into();
    sample.json["scenes"][0]["nodes"] = (0..1000).collect();
    assert!(message(sample.save()).contains("more than 1000000 primitives"));
    sample.json["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    assert!(message(sample.save()).contains("KHR_draco_mesh_compression"));
}

#[test]
fn no_wrong_value_and_no_cut_panics() {
    fn pointers(value: &Value, at: String, all: &mut Vec<String>) {
        match value {
            Value::Object(map) => {
                map.iter().for_each(|(k, v)| pointers(v, format!("{at}/{k}"), all))
            }
            Value::Array(list) => {
                (0..).zip(list).for_each(|(k, v)| pointers(v, format!("{at}/{k}"), all))
            }
            _ => all.push(at),
        }
    }
    let (mut sample, mut all) = (elaborate(), Vec::new());
    let (whole, glb) = (sample.json.clone(), sample.glb());
    assert!(import(&sample.save()).is_ok() && import(&sample.write("whole.glb", &glb)).is_ok());
    pointers(&whole, String::new(), &mut all);
    let wrong = json!([null, 0, 1, 3, 5120, 5125, 5126, u32::MAX, u64::MAX, 1e39, "", "MAT4"]);
    for pointer in all {
        for value in wrong.as_array().unwrap() {
            sample.json = whole.clone();
            *sample.json.pointer_mut(&pointer).unwrap() = value.clone();
            let path = sample.write("wrong.gltf", sample.json.to_string());
            assert!(
                std::panic::catch_unwind(|| import(&path).is_ok()).is_ok(),
                "{pointer} = {value}"
            );
        }
    }
    for length in 0..glb.len() {
        assert!(import(&sample.write("cut.glb", &glb[..length])).is_err());
    }
}
