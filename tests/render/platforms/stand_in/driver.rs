//! Lavapipe in disguise. It is a driver and not a layer, so the validation layer believes it too.

#![expect(unsafe_op_in_unsafe_fn, reason = "each function passes on what the loader gave it")]

use std::ffi::{CStr, c_char};
use std::sync::{LazyLock, Mutex, MutexGuard};

use ash::vk::{self, TaggedStructure};
use ash::{ext, khr};
use libloading::Library;

use super::{Address, Lookup, load, real, replace};
use crate::harness::{self, Outcome};

pub(super) type Subset = vk::PhysicalDevicePortabilitySubsetFeaturesKHR<'static>;

#[derive(Clone, Copy)]
pub(super) struct Gpu {
    pub(super) name: &'static CStr,
    pub(super) kind: vk::PhysicalDeviceType,
    /// Makes it Intel's Windows driver of this version, which has robustness2.
    pub(super) intel: Option<u32>,
    /// Makes it a portability driver, with these features and strides that are multiples of 4.
    pub(super) subset: Option<Subset>,
}

impl Gpu {
    pub(super) const fn new(name: &'static CStr, kind: vk::PhysicalDeviceType) -> Self {
        Self { name, kind, intel: None, subset: None }
    }
}

/// What the drivers are to say, and what they have seen.
#[derive(Default)]
pub(super) struct Script {
    pub(super) gpus: Vec<Gpu>,
    /// Whether acquiring and presenting say that the swapchain is suboptimal.
    pub(super) suboptimal: bool,
    /// How many of the next acquires time out.
    pub(super) timeouts: u32,
    /// What making a graphics pipeline fails with.
    pub(super) pipeline_error: Option<vk::Result>,
    /// Whether each graphics pipeline so far was made with a cache.
    pub(super) cached: Vec<bool>,
    /// The bytes that each pipeline cache started from.
    pub(super) caches: Vec<usize>,
    /// Makes it another build of the same version, whose caches are of no use to others.
    pub(super) build: u8,
    /// The objects that were named for debugging tools.
    pub(super) names: Vec<(vk::ObjectType, String)>,
    /// The GPU of the latest device.
    pub(super) opened: Option<usize>,
    /// The `minImageCount` of each swapchain so far.
    pub(super) swapchains: Vec<u32>,
}

// SAFETY: the only pointer in it, a subset's `p_next`, is null.
unsafe impl Send for Script {}

pub(super) fn script() -> MutexGuard<'static, Script> {
    static SCRIPT: LazyLock<Mutex<Script>> = LazyLock::new(Mutex::default);
    SCRIPT.lock().unwrap()
}

/// Runs `body` in a process where Vulkan has these GPUs and no others.
pub(super) fn with_gpus(gpus: &[Gpu], body: impl FnOnce() -> Outcome) -> Outcome {
    // Mesa's own layer would reorder them.
    harness::with_env(&[("NODEVICE_SELECT", "1")], || {
        let (folder, mut manifests) = (tempfile::tempdir()?, Vec::new());
        let lookups: [Lookup; 3] = [lookup::<0>, lookup::<1>, lookup::<2>];
        for (index, gpu) in gpus.iter().enumerate() {
            let library = folder.path().join(format!("gpu{index}.so"));
            load(&library, lookups[index])?;
            let manifest = serde_json::json!({
                "file_format_version": "1.0.1",
                "ICD": {
                    "library_path": library,
                    "api_version": "1.3.0",
                    "is_portability_driver": gpu.subset.is_some(),
                },
            });
            manifests.push(library.with_extension("json"));
            std::fs::write(&manifests[index], manifest.to_string())?;
        }
        for variable in ["VK_DRIVER_FILES", "VK_ICD_FILENAMES"] {
            // SAFETY: no other thread of this process is running.
            unsafe { std::env::set_var(variable, std::env::join_paths(&manifests)?) };
        }
        script().gpus = gpus.into();
        body()
    })
}

unsafe extern "C" fn lookup<const GPU: usize>(instance: Address, name: *const c_char) -> Address {
    static LAVAPIPE: LazyLock<Library> = LazyLock::new(|| {
        // SAFETY: the loader would load this very library.
        unsafe { Library::new("libvulkan_lvp.so") }.expect("lavapipe is installed")
    });
    let name = CStr::from_ptr(name);
    if name.to_bytes().starts_with(b"vk_icd") {
        return LAVAPIPE.get(name.to_bytes()).map_or(std::ptr::null(), |function| *function);
    }
    let lookup = LAVAPIPE.get::<Lookup>(b"vk_icdGetInstanceProcAddr").expect("it is a driver");
    replace(name, lookup(instance, name.as_ptr()), replacement::<GPU>(name))
}

fn replacement<const GPU: usize>(name: &CStr) -> Option<Address> {
    Some(match name.to_bytes() {
        b"vkGetDeviceProcAddr" => device_function::<GPU> as _,
        b"vkGetPhysicalDeviceProperties" => properties::<GPU> as _,
        b"vkGetPhysicalDeviceProperties2" => properties2::<GPU> as _,
        b"vkGetPhysicalDeviceFeatures2" => features2::<GPU> as _,
        b"vkEnumerateDeviceExtensionProperties" => extensions::<GPU> as _,
        b"vkCreateDevice" => create_device::<GPU> as _,
        b"vkCreateGraphicsPipelines" => create_pipelines as _,
        b"vkCreatePipelineCache" => create_cache as _,
        b"vkSetDebugUtilsObjectNameEXT" => set_name as _,
        b"vkCreateSwapchainKHR" => create_swapchain as _,
        b"vkAcquireNextImageKHR" => acquire as _,
        b"vkQueuePresentKHR" => present as _,
        _ => return None,
    })
}

unsafe extern "C" fn device_function<const GPU: usize>(
    device: Address,
    name: *const c_char,
) -> Address {
    let (function, name) =
        (real::<Lookup>(c"vkGetDeviceProcAddr")(device, name), CStr::from_ptr(name));
    replace(name, function, replacement::<GPU>(name))
}

/// The structure of this type in the chain that starts at `head`.
unsafe fn find<'a, T: TaggedStructure>(head: *const impl Sized) -> Option<&'a mut T> {
    let head = head.cast::<vk::BaseOutStructure<'_>>().cast_mut();
    let mut chain = std::iter::successors(Some(head), |&link| {
        Some((*link).p_next).filter(|next| !next.is_null())
    });
    chain.find(|&link| (*link).s_type == T::STRUCTURE_TYPE).map(|link| &mut *link.cast())
}

unsafe extern "system" fn properties<const GPU: usize>(
    device: vk::PhysicalDevice,
    out: *mut vk::PhysicalDeviceProperties,
) {
    real::<vk::PFN_vkGetPhysicalDeviceProperties>(c"vkGetPhysicalDeviceProperties")(device, out);
    let gpu = script().gpus[GPU];
    *out = (*out).device_name(gpu.name).expect("the name fits").device_type(gpu.kind);
    (*out).pipeline_cache_uuid[0] ^= script().build;
    (*out).driver_version = gpu.intel.unwrap_or((*out).driver_version);
}

unsafe extern "system" fn properties2<const GPU: usize>(
    device: vk::PhysicalDevice,
    out: *mut vk::PhysicalDeviceProperties2<'_>,
) {
    real::<vk::PFN_vkGetPhysicalDeviceProperties2>(c"vkGetPhysicalDeviceProperties2")(device, out);
    properties::<GPU>(device, &raw mut (*out).properties);
    if let Some(subset) = find::<vk::PhysicalDevicePortabilitySubsetPropertiesKHR<'_>>(out) {
        subset.min_vertex_input_binding_stride_alignment = 4;
    }
    if let Some(v12) = find::<vk::PhysicalDeviceVulkan12Properties<'_>>(out)
        && script().gpus[GPU].intel.is_some()
    {
        v12.driver_id = vk::DriverId::INTEL_PROPRIETARY_WINDOWS;
    }
}

unsafe extern "system" fn features2<const GPU: usize>(
    device: vk::PhysicalDevice,
    out: *mut vk::PhysicalDeviceFeatures2<'_>,
) {
    real::<vk::PFN_vkGetPhysicalDeviceFeatures2>(c"vkGetPhysicalDeviceFeatures2")(device, out);
    let gpu = script().gpus[GPU];
    if let Some((asked, subset)) = find::<Subset>(out).zip(gpu.subset) {
        *asked = Subset { p_next: asked.p_next, ..subset };
    }
    if let Some(robustness) = find::<vk::PhysicalDeviceRobustness2FeaturesEXT<'_>>(out) {
        robustness.robust_buffer_access2 |= vk::Bool32::from(gpu.intel.is_some());
    }
}

unsafe fn real_extensions(device: vk::PhysicalDevice) -> Vec<vk::ExtensionProperties> {
    let list: vk::PFN_vkEnumerateDeviceExtensionProperties =
        real(c"vkEnumerateDeviceExtensionProperties");
    let (mut count, mut all) = (1024, vec![Default::default(); 1024]);
    list(device, std::ptr::null(), &mut count, all.as_mut_ptr()).result().expect("they fit");
    all.truncate(count as usize);
    all
}

fn has(extensions: &[vk::ExtensionProperties], name: &CStr) -> bool {
    extensions.iter().any(|extension| extension.extension_name_as_c_str() == Ok(name))
}

unsafe extern "system" fn extensions<const GPU: usize>(
    device: vk::PhysicalDevice,
    _layer: *const c_char,
    count: *mut u32,
    out: *mut vk::ExtensionProperties,
) -> vk::Result {
    let (gpu, mut all) = (script().gpus[GPU], real_extensions(device));
    let claimed = [
        gpu.subset.map(|_| khr::portability_subset::NAME),
        gpu.intel.map(|_| ext::robustness2::NAME),
    ];
    for name in claimed.into_iter().flatten() {
        if !has(&all, name) {
            all.push(vk::ExtensionProperties::default().extension_name(name).expect("it fits"));
        }
    }
    if !out.is_null() {
        all.truncate(*count as usize);
        out.copy_from(all.as_ptr(), all.len());
    }
    *count = all.len() as u32;
    vk::Result::SUCCESS
}

/// Lavapipe gets only what it really has.
unsafe extern "system" fn create_device<const GPU: usize>(
    device: vk::PhysicalDevice,
    info: *const vk::DeviceCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    out: *mut vk::Device,
) -> vk::Result {
    script().opened = Some(GPU);
    let offered = real_extensions(device);
    let names = (0..(*info).enabled_extension_count as usize)
        .map(|index| *(*info).pp_enabled_extension_names.add(index));
    let names = Vec::from_iter(names.filter(|&name| has(&offered, CStr::from_ptr(name))));
    if let Some(robustness) = find::<vk::PhysicalDeviceRobustness2FeaturesEXT<'_>>(info) {
        robustness.robust_buffer_access2 &= vk::Bool32::from(has(&offered, ext::robustness2::NAME));
    }
    let info = (*info).enabled_extension_names(&names);
    real::<vk::PFN_vkCreateDevice>(c"vkCreateDevice")(device, &info, allocator, out)
}

unsafe extern "system" fn create_pipelines(
    device: vk::Device,
    cache: vk::PipelineCache,
    count: u32,
    infos: *const vk::GraphicsPipelineCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    out: *mut vk::Pipeline,
) -> vk::Result {
    if let Some(error) = script().pipeline_error {
        out.write_bytes(0, count as usize);
        return error;
    }
    script().cached.push(cache != vk::PipelineCache::null());
    let create: vk::PFN_vkCreateGraphicsPipelines = real(c"vkCreateGraphicsPipelines");
    create(device, cache, count, infos, allocator, out)
}

unsafe extern "system" fn create_cache(
    device: vk::Device,
    info: *const vk::PipelineCacheCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    out: *mut vk::PipelineCache,
) -> vk::Result {
    script().caches.push((*info).initial_data_size);
    real::<vk::PFN_vkCreatePipelineCache>(c"vkCreatePipelineCache")(device, info, allocator, out)
}

unsafe extern "system" fn set_name(
    _: vk::Device,
    info: *const vk::DebugUtilsObjectNameInfoEXT<'_>,
) -> vk::Result {
    let name = CStr::from_ptr((*info).p_object_name).to_string_lossy();
    script().names.push(((*info).object_type, name.into()));
    vk::Result::SUCCESS
}

unsafe extern "system" fn create_swapchain(
    device: vk::Device,
    info: *const vk::SwapchainCreateInfoKHR<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    out: *mut vk::SwapchainKHR,
) -> vk::Result {
    script().swapchains.push((*info).min_image_count);
    real::<vk::PFN_vkCreateSwapchainKHR>(c"vkCreateSwapchainKHR")(device, info, allocator, out)
}

fn as_scripted(result: vk::Result) -> vk::Result {
    match result {
        vk::Result::SUCCESS if script().suboptimal => vk::Result::SUBOPTIMAL_KHR,
        result => result,
    }
}

unsafe extern "system" fn acquire(
    device: vk::Device,
    swapchain: vk::SwapchainKHR,
    timeout: u64,
    semaphore: vk::Semaphore,
    fence: vk::Fence,
    image: *mut u32,
) -> vk::Result {
    if let timeouts @ 1.. = &mut script().timeouts {
        *timeouts -= 1;
        return vk::Result::TIMEOUT;
    }
    let acquire: vk::PFN_vkAcquireNextImageKHR = real(c"vkAcquireNextImageKHR");
    as_scripted(acquire(device, swapchain, timeout, semaphore, fence, image))
}

unsafe extern "system" fn present(
    queue: vk::Queue,
    info: *const vk::PresentInfoKHR<'_>,
) -> vk::Result {
    as_scripted(real::<vk::PFN_vkQueuePresentKHR>(c"vkQueuePresentKHR")(queue, info))
}
