//! Training batches: rendered text, mixed with real crops.

use std::path::Path;

use anyhow::{Context, Result, ensure};
use bcednet::geometry::Size;
use bcednet::model::Head;
use bcednet::ocr::REGION_LABELS;
use bcednet::ocr::score::has_scenes;
use bcednet::picture;
use bcednet::synth::braille::{self, Page, RealPages, on_photograph};
use bcednet::synth::{
    Fonts, Materials, RealCrops, RealScenes, Sample, Scene, render_line, render_tile, render_word,
};
use image::GrayImage;
use rayon::prelude::*;
use tch::{Device, Kind, Tensor};

use crate::recipe::Recipe;

/// One in this many of a reader's shards is of lines, not words.
const LINE_SHARD: u64 = 6;
/// One in this many of a Braille detector's real samples is from a photograph of something else, if it has any.
const PHOTO_TURN: u64 = 6;

/// One shard of a step: pictures of one size.
pub struct Batch {
    /// Images × rows × columns × 1.
    pub pictures: Tensor,
    /// Images × rows × columns: each pixel's class, or −1 where it is not known. For Braille and for lines there
    /// is a fourth axis, of [their](Page::targets) [targets](Scene::targets).
    pub labels: Tensor,
    /// Each image's text, as classes.
    pub texts: Vec<Vec<i64>>,
}

impl Batch {
    /// Another handle on the same tensors.
    pub fn share(&self) -> Self {
        self.to_device(self.pictures.device())
    }

    pub fn bytes(&self) -> usize {
        [&self.pictures, &self.labels].map(|all| all.numel() * all.kind().elt_size_in_bytes()).iter().sum()
    }

    pub fn to_device(&self, device: Device) -> Self {
        let [pictures, labels] = [&self.pictures, &self.labels].map(|tensor| tensor.to_device(device));
        Self { pictures, labels, texts: self.texts.clone() }
    }
}

/// An endless, seeded series of samples.
pub struct Feed {
    /// Not needed when every sample is a real crop.
    pub materials: Option<Materials>,
    crops: RealCrops,
    scenes: RealScenes,
    pages: RealPages,
    head: Head,
    /// What the samples are made of, for the log and the provenance.
    pub description: String,
    recipe: Recipe,
}

impl Feed {
    pub fn new(recipe: &Recipe, materials: &Path, data: &Path) -> Result<Self> {
        let renders = recipe.data.crop_share < 1.0;
        let head = recipe.head;
        let open = || match head {
            Head::Ctc => Materials::for_alphabet(materials, Fonts::Training, &recipe.alphabet),
            _ => Materials::open(materials, Fonts::Training),
        };
        let mut materials = renders.then(open).transpose()?;
        let mut sources: Vec<_> =
            materials.iter().map(|materials| format!("rendered from {materials}")).collect();
        let mut crops = match head {
            Head::PixelClasses => RealCrops::with_pixel_labels(),
            _ => RealCrops::for_alphabet(&recipe.alphabet),
        };
        let mut scenes = RealScenes::default();
        let mut pages = RealPages::default();
        let name = |folder: &Path| folder.file_name().unwrap_or_default().display().to_string();
        if let Some(materials) = &mut materials {
            materials.handwriting = recipe.data.handwriting;
            for folder in &recipe.data.digits {
                sources.push(format!(
                    "{} digits of {}",
                    materials.add_digits(&data.join(folder))?,
                    name(folder)
                ));
            }
        }
        for folder in &recipe.data.crops {
            let path = data.join(folder);
            let count = match head {
                Head::BrailleCells if !has_scenes(&path) => pages.add(&path),
                Head::BrailleCells | Head::WordRegions | Head::TextLines => scenes.add(&path),
                _ => crops.add(&path),
            };
            let count = count.context("the pictures to train on")?;
            ensure!(count > 0, "{}: none of its pictures can be trained on", folder.display());
            sources.push(format!("{count} pictures of {}", name(folder)));
        }
        Ok(Self {
            materials,
            crops,
            scenes,
            pages,
            head,
            description: sources.join("; "),
            recipe: recipe.clone(),
        })
    }

    /// The size of the pictures in the shard that starts with sample number `first`.
    pub fn size(&self, first: u64) -> Size {
        let input = self.recipe.graph.input();
        if self.head != Head::Ctc {
            return input;
        }
        let number = first / self.recipe.schedule.shard_size() as u64;
        let spread = (number * 7 % 11) as f32 / 2.0;
        let aspect = match self.crops.aspect(self.recipe.data.seed, number) {
            _ if self.materials.is_some() && number.is_multiple_of(LINE_SHARD) => 6.0 + spread,
            Some(aspect) => aspect,
            None => 0.75 + spread,
        };
        Size { width: picture::line_width(aspect, input.height), ..input }
    }

    /// A sample's number in the series, and whether it is real.
    fn choose(&self, index: u64) -> (u64, bool) {
        let data = &self.recipe.data;
        let index = data.distinct.map_or(index, |distinct| index % distinct);
        let crops_before = |index: u64| (index as f64 * data.crop_share) as u64;
        (index, crops_before(index + 1) > crops_before(index))
    }

    fn page(&self, size: Size, index: u64) -> Page {
        let ((index, is_real), seed) = (self.choose(index), self.recipe.data.seed);
        let photo =
            || self.scenes.sample(size, seed, index).map(|scene| on_photograph(scene.picture, seed, index));
        let real = || {
            index
                .is_multiple_of(PHOTO_TURN)
                .then(photo)
                .flatten()
                .or_else(|| self.pages.sample(size, seed, index))
        };
        let rendered = || Some(braille::render_tile(self.materials.as_ref()?, size, seed, index));
        is_real
            .then(real)
            .flatten()
            .or_else(rendered)
            .or_else(photo)
            .expect("pages, photographs or materials")
    }

    fn scene(&self, size: Size, index: u64) -> Scene {
        let ((index, is_real), seed) = (self.choose(index), self.recipe.data.seed);
        let photo = is_real.then(|| self.scenes.sample(size, seed, index)).flatten();
        let scene = photo.or_else(|| Some(render_tile(self.materials.as_ref()?, size, seed, index)));
        scene.expect("photographs or materials")
    }

    fn sample(&self, size: Size, index: u64) -> Sample {
        if self.head == Head::WordRegions {
            return self.scene(size, index).into_sample(self.recipe.graph.output().size);
        }
        let ((index, is_crop), data) = (self.choose(index), &self.recipe.data);
        let render = if self.head == Head::Ctc { render_line } else { render_word };
        let crop = is_crop.then(|| self.crops.sample(size, data.seed, index)).flatten();
        crop.or_else(|| Some(render(self.materials.as_ref()?, size, data.seed, index)))
            .expect("without materials, the size is that of a crop")
    }

    /// The shard that starts with sample number `first`.
    pub fn batch(&self, first: u64) -> Batch {
        let (size, alphabet) = (self.size(first), &self.recipe.alphabet);
        let class = |character: char| match character {
            '\0' => 0,
            Sample::UNLABELLED => -1,
            _ if self.head == Head::WordRegions => 1 + i16::from(character == REGION_LABELS[1]),
            _ => alphabet.class(character) as i16,
        };
        let map = match self.head {
            Head::BrailleCells => {
                return self.with_targets(first, size, |index, map| {
                    let page = self.page(size, index);
                    (page.targets(map).into_flattened(), page.picture)
                });
            }
            Head::TextLines => {
                return self.with_targets(first, size, |index, map| {
                    let scene = self.scene(size, index);
                    (scene.targets(map).into_flattened(), scene.picture)
                });
            }
            Head::WordRegions => self.recipe.graph.output().size,
            // A reader learns from the texts alone.
            Head::Ctc => Size { height: 1, width: 1 },
            _ => size,
        };
        let prepare = |offset: usize| {
            let Sample { crop, labels, text } = self.sample(size, first + offset as u64);
            let mut labels: Vec<_> = labels.into_iter().map(class).collect();
            labels.resize(map.area(), -1);
            (
                self.recipe.preprocessing.apply(&crop),
                (labels, text.chars().map(class).filter(|&class| class > 0).map(i64::from).collect()),
            )
        };
        let (inputs, (labels, texts)): (Vec<_>, (Vec<_>, Vec<_>)) =
            (0..self.recipe.schedule.shard_size()).into_par_iter().map(prepare).unzip();
        let pictures = stack(&inputs.concat(), size);
        Batch {
            labels: Tensor::from_slice(&labels.concat()).view([-1, map.height as i64, map.width as i64]),
            pictures,
            texts,
        }
    }

    /// A shard whose samples, which `make` gives for a number and a map's size, have several targets a pixel.
    fn with_targets(
        &self,
        first: u64,
        size: Size,
        make: impl Fn(u64, Size) -> (Vec<f32>, GrayImage) + Sync,
    ) -> Batch {
        let (map, count) = (self.recipe.graph.output().size, self.recipe.schedule.shard_size());
        let prepare = |offset: usize| {
            let (targets, picture) = make(first + offset as u64, map);
            // Targets are most of a batch's bytes.
            (self.recipe.preprocessing.apply(&picture), Tensor::from_slice(&targets).to_kind(Kind::Half))
        };
        let (inputs, targets): (Vec<_>, Vec<_>) =
            (0..count).into_par_iter().with_max_len(1).map(prepare).unzip();
        let labels = Tensor::stack(&targets, 0).view([count as i64, map.height as i64, map.width as i64, -1]);
        Batch { pictures: stack(&inputs.concat(), size), labels, texts: vec![Vec::new(); count] }
    }
}

/// Standardised pictures as one tensor.
pub fn stack(inputs: &[i8], size: Size) -> Tensor {
    Tensor::from_slice(inputs).view([-1, size.height as i64, size.width as i64, 1])
}
