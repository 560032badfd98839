//! Beginning and ending a render pass.

use ash::vk;
use lockstride_core::driver::{Target, Work};
use lockstride_core::{Aspect, MAX_COLOR_TARGETS, Rect, Result};

use crate::convert;
use crate::step::{Step, Visit};
use crate::texture::{Texture, attachment_layout};

impl Step<'_> {
    /// A render pass, whose commands `draw` records.
    ///
    /// # Safety
    ///
    /// The step is outside a render pass, and the core checked the targets.
    pub(super) unsafe fn render(
        self,
        targets: &[Target],
        size: [u32; 2],
        layers: u32,
        draw: impl FnOnce() -> Result<()>,
    ) -> Result<()> {
        // SAFETY: the core passes live textures.
        let texture = |handle| unsafe { Texture::get(handle) };
        // lavapipe 22 resolves to an image's first layer, whichever the view names.
        let copied =
            |target: &Target| target.resolve.filter(|&to| texture(to).view.layers.start > 0);
        let mut attachments = [vk::RenderingAttachmentInfo::default(); MAX_COLOR_TARGETS + 1];
        for (attachment, target) in attachments.iter_mut().zip(targets) {
            let (load, clear) = convert::load(target.load);
            let layout = attachment_layout(texture(target.texture).image.desc.format);
            *attachment = attachment
                .image_view(texture(target.texture).attached())
                .image_layout(layout)
                .load_op(load)
                .clear_value(clear)
                .store_op(if target.store || copied(target).is_some() {
                    vk::AttachmentStoreOp::STORE
                } else {
                    vk::AttachmentStoreOp::DONT_CARE
                });
            if let Some(resolve) = target.resolve.filter(|_| copied(target).is_none()) {
                *attachment = attachment
                    .resolve_mode(vk::ResolveModeFlags::AVERAGE)
                    .resolve_image_view(texture(resolve).attached())
                    .resolve_image_layout(layout);
            }
        }
        let last = texture(targets[targets.len() - 1].texture);
        let (format, aspect) = (last.image.desc.format, last.view.aspect);
        let colors = &attachments[..targets.len() - usize::from(!format.is_color())];
        // A view of one aspect leaves the other as it is.
        let asked = attachments[targets.len() - 1];
        let kept = asked.load_op(vk::AttachmentLoadOp::LOAD).store_op(vk::AttachmentStoreOp::STORE);
        let depth = if aspect == Aspect::Stencil { kept } else { asked };
        let stencil = if aspect == Aspect::Depth { kept } else { asked };
        // As in the pass's pipelines, which say why.
        let unused = [vk::RenderingAttachmentInfo::default()];
        let colors = if colors.is_empty() && self.gpu.is_lavapipe() { &unused } else { colors };
        let mut info = vk::RenderingInfo::default()
            .render_area(convert::rect(Rect::new([0, 0], size)))
            .layer_count(layers)
            .color_attachments(colors);
        if format.has_depth() {
            info = info.depth_attachment(&depth);
        }
        if format.has_stencil() {
            info = info.stencil_attachment(&stencil);
        }
        let textures =
            targets.iter().flat_map(|t| [t.texture].into_iter().chain(t.resolve)).map(texture);
        let visits =
            textures.map(|t| Visit::new(t, t.range(), attachment_layout(t.image.desc.format)));
        // SAFETY: the attachments are in the layouts that `info` names for as long as the pass runs.
        unsafe {
            self.visit(Work::Draw, visits, || {
                self.gpu.cmd_begin_rendering(self.raw, &info);
                let recorded = draw();
                self.gpu.cmd_end_rendering(self.raw);
                recorded
            })?;
            for (from, to) in targets.iter().filter_map(|t| Some((t.texture, copied(t)?))) {
                self.resolve(texture(from), texture(to), size);
            }
        }
        Ok(())
    }
}
