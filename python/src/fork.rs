//! What a fork leaves unusable: a child has none of its parent's threads, so waiting on them would never end.

use std::process;
use std::sync::atomic::{AtomicU32, Ordering};

use bcednet::{Device, Simd};

use crate::failure::{Failure, Result};

/// A value that only the process which made it may use or drop.
pub struct ProcessLocal<T> {
    owner: u32,
    value: Option<T>,
}

impl<T> ProcessLocal<T> {
    pub fn new(value: T) -> Self {
        Self { owner: process::id(), value: Some(value) }
    }

    pub fn get(&self) -> Result<&T> {
        let value = self.value.as_ref().filter(|_| self.owner == process::id());
        value.ok_or_else(|| Failure::of_fork("this work began before a fork: start it again in the child"))
    }
}

impl<T> Drop for ProcessLocal<T> {
    fn drop(&mut self) {
        if self.owner != process::id() {
            std::mem::forget(self.value.take());
        }
    }
}

/// The device to open in place of `wanted`. GPU drivers have threads too, so only the first process of a family
/// to ask may use them.
pub fn usable_device(wanted: Device) -> Result<Device> {
    static DRIVERS_OWNER: AtomicU32 = AtomicU32::new(0);
    let is_cpu = match &wanted {
        Device::Named(name) => {
            Simd::available().iter().any(|kernel| kernel.name().eq_ignore_ascii_case(name))
        }
        other => *other == Device::Cpu,
    };
    let claim = || DRIVERS_OWNER.compare_exchange(0, process::id(), Ordering::Relaxed, Ordering::Relaxed);
    if is_cpu || claim().err().is_none_or(|owner| owner == process::id()) {
        Ok(wanted)
    } else if wanted == Device::Auto {
        Ok(Device::Cpu)
    } else {
        Err(Failure::of_fork("a GPU cannot be used after a fork: start processes with the method \"spawn\""))
    }
}
