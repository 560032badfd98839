//! `VK_KHR_portability_subset`: what a driver on top of another API, such as MoltenVK, may lack.
//!
//! Six of its features become capabilities, which the core checks. lockstride needs none of the rest:
//!
//! | Feature | Why not |
//! |---|---|
//! | `constantAlphaColorBlendFactors` | The constant factors are `CONSTANT_COLOR` and its inverse |
//! | `events` | Barriers and a timeline semaphore do all ordering |
//! | `imageViewFormatReinterpretation`, `imageViewFormatSwizzle` | A view has its image's format and channels |
//! | `imageView2DOn3DImage` | A volume's views are volumes |
//! | `multisampleArrayImage` | A multisampled texture has one layer |
//! | `pointPolygons` | Triangles are filled, or drawn as their edges |
//! | `samplerMipLodBias` | Samplers have no bias |
//! | `separateStencilMaskRef` | Both faces share the masks and the reference |

use ash::vk;
use lockstride_core::Capabilities;

type Features = vk::PhysicalDevicePortabilitySubsetFeaturesKHR<'static>;
type Field = fn(&mut Features) -> &mut vk::Bool32;

const USED: [(Capabilities, Field); 6] = [
    (Capabilities::TRIANGLE_FANS, |all| &mut all.triangle_fans),
    (Capabilities::ISOLINES, |all| &mut all.tessellation_isolines),
    (Capabilities::POINT_MODE, |all| &mut all.tessellation_point_mode),
    (Capabilities::INTERPOLATION_FUNCTIONS, |all| {
        &mut all.shader_sample_rate_interpolation_functions
    }),
    (Capabilities::SHADOW_SAMPLERS, |all| &mut all.mutable_comparison_samplers),
    (Capabilities::ATTRIBUTES_PAST_STRIDE, |all| &mut all.vertex_attribute_access_beyond_stride),
];

#[derive(Clone, Copy)]
pub(crate) struct Subset {
    capabilities: Capabilities,
    pub(crate) stride_alignment: u32,
}

impl Subset {
    /// # Safety
    ///
    /// The device comes from `instance`, and has the extension.
    pub(crate) unsafe fn of(instance: &ash::Instance, device: vk::PhysicalDevice) -> Self {
        let mut features = Features::default();
        let mut properties = vk::PhysicalDevicePortabilitySubsetPropertiesKHR::default();
        // SAFETY: a device with the extension knows both structures.
        unsafe {
            let mut query = vk::PhysicalDeviceFeatures2::default().push_next(&mut features);
            instance.get_physical_device_features2(device, &mut query);
            let mut query = vk::PhysicalDeviceProperties2::default().push_next(&mut properties);
            instance.get_physical_device_properties2(device, &mut query);
        }
        let present = USED.into_iter().filter(|(_, field)| *field(&mut features) != vk::FALSE);
        Self {
            capabilities: present.map(|(capability, _)| capability).collect(),
            stride_alignment: properties.min_vertex_input_binding_stride_alignment,
        }
    }

    /// For a device that someone else made, with features unknown.
    pub(crate) fn with_nothing_enabled(self) -> Self {
        Self { capabilities: Capabilities::empty(), ..self }
    }

    /// What to enable. Unlike a conformant device's, these are off unless asked for.
    pub(crate) fn features(self) -> Features {
        let mut features = Features::default();
        for (capability, field) in USED {
            *field(&mut features) = self.capabilities.contains(capability).into();
        }
        features
    }

    /// Of a device with this subset, or with none. Under any subset, a stride is at least its alignment.
    pub(crate) fn capabilities(subset: Option<Self>) -> Capabilities {
        let all = USED.into_iter().map(|(capability, _)| capability);
        subset.map_or(Capabilities::ZERO_STRIDE | all.collect(), |subset| subset.capabilities)
    }
}
