//! `bcednet devices`.

use anyhow::Result;
use bcednet::Simd;
use serde::Serialize;

use crate::Common;
use crate::report::{say, table};

#[derive(Serialize)]
struct DeviceRow {
    /// What to pass to `--device`.
    device: String,
    name: String,
    kind: &'static str,
    backend: String,
    driver: String,
    auto: bool,
}

pub fn run(common: &Common) -> Result<()> {
    let mut entries = Vec::new();
    for (index, adapter) in bcednet::adapters().iter().enumerate() {
        let (info, is_hardware) = (adapter.get_info(), bcednet::is_hardware(adapter));
        entries.push(DeviceRow {
            device: index.to_string(),
            name: info.name,
            kind: if is_hardware { "gpu" } else { "software" },
            backend: info.backend.to_string(),
            driver: format!("{} {}", info.driver, info.driver_info),
            auto: is_hardware,
        });
    }
    for name in Simd::available().into_iter().map(Simd::name) {
        let (backend, driver) = Default::default();
        entries.push(DeviceRow {
            device: name.into(),
            name: format!("cpu ({name})"),
            kind: "cpu",
            backend,
            driver,
            auto: true,
        });
    }
    entries.iter_mut().filter(|entry| entry.auto).skip(1).for_each(|entry| entry.auto = false);
    if common.json {
        return entries.iter().try_for_each(|entry| say(serde_json::to_string(entry)?));
    }
    let row = |DeviceRow { device, name, kind, backend, driver, auto }| {
        vec![if auto { "* auto" } else { "" }.into(), device, kind.into(), name, backend, driver]
    };
    let header = ["", "--device", "kind", "name", "API", "driver"].map(String::from).to_vec();
    table(&Vec::from_iter([header].into_iter().chain(entries.into_iter().map(row))), 6)
}
