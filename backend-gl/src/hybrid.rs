//! Laptops with two GPUs.

/// Asks NVIDIA's and AMD's Windows drivers to run this program's OpenGL on the discrete GPU.
///
/// OpenGL has no call for that, and a hybrid laptop's default is the integrated GPU. The drivers look
/// for two symbols that the executable itself exports, so put this once in the crate that has `main`.
/// A choice in Windows' graphics settings overrides it. It expands to nothing but on x86-64 Windows.
///
/// ```
/// lockstride_gl::prefer_discrete_gpu!();
/// # fn main() {}
/// ```
#[macro_export]
macro_rules! prefer_discrete_gpu {
    () => {
        // Rust exports nothing from an executable, but the linker reads options from `.drectve`.
        #[cfg(all(windows, target_arch = "x86_64"))]
        ::core::arch::global_asm!(
            ".data",
            ".balign 4",
            ".globl NvOptimusEnablement, AmdPowerXpressRequestHighPerformance",
            "NvOptimusEnablement: .long 1",
            "AmdPowerXpressRequestHighPerformance: .long 1",
            ".section .drectve, \"yn\"",
            ".ascii \" -export:NvOptimusEnablement,data\"",
            ".ascii \" -export:AmdPowerXpressRequestHighPerformance,data\"",
            ".text",
        );
    };
}
