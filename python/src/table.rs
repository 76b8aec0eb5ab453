//! Print text from Braille. These calls keep the GIL, so that Python cannot fork while liblouis is locked.

use pyo3::prelude::*;

use crate::failure::Result;

#[pyclass(frozen, module = "bcednet._native")]
pub struct Table(bcednet::braille::Table);

#[pymethods]
impl Table {
    #[new]
    fn new(name: Option<&str>) -> Result<Self> {
        Ok(Self(bcednet::braille::Table::open(name.unwrap_or(bcednet::braille::Table::ENGLISH))?))
    }

    fn translate(&self, braille: &str) -> Result<String> {
        Ok(self.0.translate(braille)?)
    }
}
