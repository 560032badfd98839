//! The loader, the instance and the validation layer.

use std::ffi::c_void;
use std::sync::Arc;

use ash::{ext, khr, vk};
use lockstride_core::driver::Window;
use lockstride_core::{DeviceDesc, Messages, Result};

use lockstride_core::driver::no_driver;

use crate::convert::During;
use crate::layer::{self, Layer};

pub(crate) struct Instance {
    pub(crate) entry: ash::Entry,
    pub(crate) raw: ash::Instance,
    pub(crate) has_debug_utils: bool,
    /// With the address that the callback reads.
    messenger: Option<(vk::DebugUtilsMessengerEXT, Arc<Messages>)>,
    owned: bool,
    _layer: Option<Layer>,
}

impl Instance {
    pub(crate) fn new(desc: &DeviceDesc, window: Option<&Window>) -> Result<Self> {
        // SAFETY: this loads the system's Vulkan loader, and every pointer below outlives its call.
        unsafe {
            let entry = load().map_err(|e| no_driver(format_args!("no loader: {e}")))?;
            let version = entry.try_enumerate_instance_version().ok().flatten();
            if version.is_none_or(|version| version < vk::API_VERSION_1_3) {
                return Err(no_driver("the loader is older than 1.3"));
            }
            let layer = Layer::claim(&entry, desc.validation)?;
            let validate = layer.is_some();
            let offered =
                entry.enumerate_instance_extension_properties(None).during("listing extensions")?;
            let has = |name| offered.iter().any(|e| e.extension_name_as_c_str() == Ok(name));
            let has_debug_utils = validate || has(ext::debug_utils::NAME);

            let mut extensions =
                Vec::from_iter(has_debug_utils.then_some(ext::debug_utils::NAME.as_ptr()));
            if let Some(window) = window {
                let display = window.display_handle().map_err(no_driver)?.as_raw();
                extensions.extend(
                    ash_window::enumerate_required_extensions(display)
                        .during("finding a surface extension")?,
                );
            }
            let (layers, checks) = (
                [layer::NAME.as_ptr()],
                [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION],
            );
            let mut checks =
                vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
            let application = vk::ApplicationInfo::default()
                .engine_name(c"lockstride")
                .api_version(vk::API_VERSION_1_3);
            let mut info = vk::InstanceCreateInfo::default().application_info(&application);
            // The loader hides drivers such as MoltenVK from a program that does not ask for them.
            if has(khr::portability_enumeration::NAME) {
                extensions.push(khr::portability_enumeration::NAME.as_ptr());
                info = info.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
            }
            if validate {
                extensions.push(ext::validation_features::NAME.as_ptr());
                info = info.enabled_layer_names(&layers).push_next(&mut checks);
            }
            let raw = entry
                .create_instance(&info.enabled_extension_names(&extensions), None)
                .map_err(|code| match code {
                    vk::Result::ERROR_INCOMPATIBLE_DRIVER => {
                        no_driver("the loader found no driver")
                    }
                    _ => no_driver(format_args!("vkCreateInstance failed with {code:?}")),
                })?;
            let mut instance =
                Self { entry, raw, has_debug_utils, messenger: None, owned: true, _layer: layer };
            if has_debug_utils {
                instance.listen(desc.messages.clone())?;
            }
            Ok(instance)
        }
    }

    pub(crate) fn borrowed(entry: ash::Entry, raw: ash::Instance) -> Self {
        Self { entry, raw, has_debug_utils: false, messenger: None, owned: false, _layer: None }
    }

    fn listen(&mut self, messages: Messages) -> Result<()> {
        use {
            vk::DebugUtilsMessageSeverityFlagsEXT as Severity,
            vk::DebugUtilsMessageTypeFlagsEXT as Type,
        };
        let messages = Arc::new(messages);
        let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(Type::GENERAL | Type::VALIDATION | Type::PERFORMANCE)
            .pfn_user_callback(Some(on_message))
            .user_data(Arc::as_ptr(&messages).cast_mut().cast());
        let utils = ext::debug_utils::Instance::new(&self.entry, &self.raw);
        // SAFETY: the extension is on, and `messages` outlives the messenger.
        let messenger = unsafe { utils.create_debug_utils_messenger(&info, None) };
        self.messenger = Some((messenger.during("vkCreateDebugUtilsMessengerEXT")?, messages));
        Ok(())
    }
}

/// # Safety
///
/// The library that has the loader's name is one.
unsafe fn load() -> Result<ash::Entry, ash::LoadingError> {
    // macOS has no loader of its own. It does not search where the SDK and Homebrew put one, and an
    // application may bundle MoltenVK alone.
    const ELSEWHERE: &[&str] = if cfg!(target_vendor = "apple") {
        &[
            "/usr/local/lib/libvulkan.dylib",
            "/opt/homebrew/lib/libvulkan.dylib",
            "libMoltenVK.dylib",
        ]
    } else {
        &[]
    };
    // SAFETY: the caller trusts the libraries of these names.
    unsafe {
        let other = || ELSEWHERE.iter().find_map(|path| ash::Entry::load_from(path).ok());
        ash::Entry::load().or_else(|error| other().ok_or(error))
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: everything made from the instance keeps it alive, and is gone.
        unsafe {
            if let Some((messenger, _)) = self.messenger {
                let utils = ext::debug_utils::Instance::new(&self.entry, &self.raw);
                utils.destroy_debug_utils_messenger(messenger, None);
            }
            if self.owned {
                self.raw.destroy_instance(None);
            }
        }
    }
}

unsafe extern "system" fn on_message(
    severity: vk::DebugUtilsMessageSeverityFlagsEXT,
    ty: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    messages: *mut c_void,
) -> vk::Bool32 {
    // The loader reports drivers that it skips as errors too. Those are no fault of the program.
    let misuse = severity == vk::DebugUtilsMessageSeverityFlagsEXT::ERROR
        && ty.contains(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION);
    let level = if misuse { log::Level::Error } else { log::Level::Warn };
    // SAFETY: Vulkan passes valid data, and the pointer that `listen` gave it.
    let (messages, text) = unsafe { (&*messages.cast::<Messages>(), (*data).message_as_c_str()) };
    messages.send(level, &text.unwrap_or_default().to_string_lossy());
    vk::FALSE
}
