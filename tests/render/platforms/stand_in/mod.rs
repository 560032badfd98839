//! Drivers that nobody here has, played by Mesa's behind a library that changes some answers.
//!
//! A process loads its drivers once, so each test has one to itself.

mod configs;
mod driver;
mod gpus;
mod pipelines;
mod portability;
mod swapchains;

use std::collections::BTreeMap;
use std::ffi::{CStr, CString, c_char, c_void};
use std::path::Path;
use std::process::Command;
use std::sync::Mutex;

use libloading::Library;

use crate::common::Result;

type Address = *const c_void;
type Lookup = unsafe extern "C" fn(Address, *const c_char) -> Address;

/// Builds `entry.c` as `path`, and loads it for good.
fn load(path: &Path, lookup: Lookup) -> Result {
    let source = path.with_extension("c");
    std::fs::write(&source, include_str!("entry.c"))?;
    let soname = format!("-Wl,-soname,{}", path.file_name().ok_or("no name")?.display());
    let built = compiler().args(["-shared", "-fPIC", &soname, "-o"]).args([path, &source]).status();
    assert!(built.map_err(|error| format!("cannot run cc: {error}"))?.success());
    // SAFETY: the library has no constructors, and `lookup` there is a pointer of this type.
    unsafe {
        let library = Library::new(path)?;
        library.get::<*mut Lookup>(b"lookup")?.write(lookup);
        std::mem::forget(library);
    }
    Ok(())
}

/// The compiler is the system's, whichever drivers the tests are loading.
fn compiler() -> Command {
    let mut command = Command::new("cc");
    command.env_remove("LD_LIBRARY_PATH").env_remove("LD_PRELOAD");
    command
}

/// The functions that stand-ins have replaced, by name.
static REAL: Mutex<BTreeMap<CString, usize>> = Mutex::new(BTreeMap::new());

/// The function to hand out as `name`: `replacement` if there is one, and the driver has `real`.
fn replace(name: &CStr, real: Address, replacement: Option<Address>) -> Address {
    let Some(replacement) = replacement.filter(|_| !real.is_null()) else { return real };
    REAL.lock().unwrap().insert(name.into(), real.expose_provenance());
    replacement
}

/// # Safety
///
/// `F` is the type of the function that was replaced under this name.
unsafe fn real<F>(name: &CStr) -> F {
    let address: Address = std::ptr::with_exposed_provenance(REAL.lock().unwrap()[name]);
    // SAFETY: the caller knows the type.
    unsafe { std::mem::transmute_copy(&address) }
}
