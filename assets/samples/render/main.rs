//! Renders `assets/samples/pages`, each picture with its text: `cargo run --release --example samples [MATERIALS]`.

mod canvas;
mod receipt;
mod screenshot;
mod shop;

use std::path::{Path, PathBuf};

fn main() -> anyhow::Result<()> {
    let materials = std::env::args_os().nth(1).map_or("materials".into(), PathBuf::from);
    for (name, (picture, text)) in [
        ("shop.jpg", shop::render(&materials)?),
        ("receipt.jpg", receipt::render(&materials)?),
        ("screenshot.png", screenshot::render(&materials)?),
    ] {
        let path = Path::new("assets/samples/pages").join(name);
        picture.save(&path)?;
        std::fs::write(path.with_extension("txt"), text + "\n")?;
    }
    Ok(())
}
