//! Choosing a backend at run time.

use std::fmt;
use std::str::FromStr;

use lockstride_core::driver::{Connect, Driver, Window};

use crate::{Adapter, AdapterKind, Api, DeviceDesc, Error, ErrorKind, Result};

/// The graphics API to open a [`Device`](crate::Device) with.
///
/// It parses from `gl`, `opengl`, `vk`, `vulkan` and `auto`, in any letter case.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// A GPU through Vulkan, else a GPU through OpenGL, else a software renderer in that order.
    #[default]
    Auto,
    /// OpenGL 4.5.
    Gl,
    /// Vulkan 1.3.
    Vulkan,
}

impl Backend {
    /// The backend that `LOCKSTRIDE_BACKEND` names, or [`Auto`](Self::Auto) if it is unset or empty.
    pub fn from_env() -> Result<Self> {
        match std::env::var_os("LOCKSTRIDE_BACKEND").filter(|name| !name.is_empty()) {
            None => Ok(Self::Auto),
            Some(name) => name.to_string_lossy().parse().map_err(|error: Error| {
                Error::new(error.kind(), format_args!("LOCKSTRIDE_BACKEND: {error}"))
            }),
        }
    }

    /// The usable adapters, in the order in which they are tried.
    pub fn adapters(self) -> Result<Vec<Adapter>> {
        let (mut adapters, mut failures) = (Vec::new(), Vec::new());
        for &api in self.apis() {
            match connector(api).and_then(Connect::adapters) {
                Ok(found) => adapters.extend(found),
                Err(error) => failures.push((api, error)),
            }
        }
        adapters.sort_by_key(is_software);
        if adapters.is_empty() { Err(no_driver(&failures)) } else { Ok(adapters) }
    }

    /// Logs the choice. It is a warning if `Auto` found no GPU, since all else then looks like a bug.
    fn announce(self, driver: Box<dyn Driver>, failures: &[(Api, Error)]) -> Box<dyn Driver> {
        let adapter = driver.info().adapter;
        let (Adapter { api, name, driver: version, .. }, passed_over) = (&adapter, lines(failures));
        if self == Self::Auto && is_software(&adapter) {
            log::warn!("no GPU was opened, so {api} runs in software on {name}{passed_over}");
        } else {
            log::info!("{api} runs on {name} ({version}){passed_over}");
        }
        driver
    }

    fn apis(self) -> &'static [Api] {
        match self {
            Self::Auto => &[Api::Vulkan, Api::Gl],
            Self::Gl => &[Api::Gl],
            Self::Vulkan => &[Api::Vulkan],
        }
    }
}

impl Connect for Backend {
    fn adapters(&self) -> Result<Vec<Adapter>> {
        Backend::adapters(*self)
    }

    fn connect(&self, desc: &DeviceDesc, window: Option<&Window>) -> Result<Box<dyn Driver>> {
        let (mut software, mut failures) = (None, Vec::new());
        for &api in self.apis() {
            if software.is_some() && window.is_none() && lists_only_software(api) {
                continue;
            }
            match connector(api).and_then(|backend| backend.connect(desc, window)) {
                Ok(driver) if is_software(&driver.info().adapter) => {
                    software.get_or_insert(driver);
                }
                Ok(driver) => {
                    if let Some(Adapter { api, name, .. }) = software.map(|it| it.info().adapter) {
                        let why = format_args!("{name} is a software renderer");
                        failures.push((api, Error::new(ErrorKind::NoDriver, why)));
                    }
                    return Ok(self.announce(driver, &failures));
                }
                Err(error) => failures.push((api, error)),
            }
        }
        software.map(|driver| self.announce(driver, &failures)).ok_or_else(|| no_driver(&failures))
    }
}

/// It asks on another thread, since OpenGL's answer takes the place of the current context.
fn lists_only_software(api: Api) -> bool {
    let ask = move || connector(api).and_then(|backend| backend.adapters());
    let asked = std::thread::Builder::new().spawn(ask).map(|thread| thread.join());
    matches!(asked, Ok(Ok(Ok(adapters))) if adapters.iter().all(is_software))
}

fn is_software(adapter: &Adapter) -> bool {
    adapter.kind == AdapterKind::Software
}

fn connector(api: Api) -> Result<&'static dyn Connect> {
    match api {
        #[cfg(all(feature = "gl", not(target_vendor = "apple")))]
        Api::Gl => Ok(&lockstride_gl::Gl),
        #[cfg(target_vendor = "apple")]
        Api::Gl => Err(Error::new(ErrorKind::NoDriver, "Apple's OpenGL stops at 4.1")),
        #[cfg(feature = "vk")]
        Api::Vulkan => Ok(&lockstride_vk::Vulkan),
        _ => {
            let feature = if api == Api::Gl { "gl" } else { "vk" };
            let message = format_args!("lockstride was built without its `{feature}` feature");
            Err(Error::new(ErrorKind::NoDriver, message))
        }
    }
}

fn no_driver(failures: &[(Api, Error)]) -> Error {
    Error::new(ErrorKind::NoDriver, format!("no usable driver{}", lines(failures)))
}

fn lines(failures: &[(Api, Error)]) -> String {
    String::from_iter(failures.iter().map(|(api, error)| format!("\n  {api}: {error}")))
}

impl FromStr for Backend {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name.trim().to_lowercase().as_str() {
            "auto" => Ok(Self::Auto),
            "gl" | "opengl" => Ok(Self::Gl),
            "vk" | "vulkan" => Ok(Self::Vulkan),
            _ => Err(Error::new(
                ErrorKind::UnknownBackend,
                format_args!("{name:?} is no backend: use gl (or opengl), vk (or vulkan) or auto"),
            )),
        }
    }
}

impl From<Api> for Backend {
    fn from(api: Api) -> Self {
        if api == Api::Gl { Self::Gl } else { Self::Vulkan }
    }
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Auto => "auto",
            Self::Gl => "gl",
            Self::Vulkan => "vk",
        })
    }
}
