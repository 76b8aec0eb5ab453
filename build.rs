//! Lets `bcednet-train` find libtorch when it starts, and keeps libtorch's CUDA half linked.

use std::path::Path;

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    // Set by torch-sys, so only with the feature `train`.
    let Ok(folder) = std::env::var("DEP_TCH_LIBTORCH_LIB") else { return };
    let link = |argument: &str| println!("cargo:rustc-link-arg-bin=bcednet-train={argument}");
    if std::env::var_os("CARGO_CFG_UNIX").is_some() {
        link(&format!("-Wl,-rpath,{folder}"));
    }
    // Nothing names a symbol in it, so the linker would drop it and leave the GPU idle.
    if Path::new(&folder).join("libtorch_cuda.so").exists() {
        link("-Wl,--push-state,--no-as-needed,-ltorch_cuda,--pop-state");
    }
}
