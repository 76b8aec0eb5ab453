//! Copying pages out of a PDF, with all that they refer to. No stream is decoded.

use std::collections::{HashMap, HashSet};
use std::io::{self, Write};
use std::sync::Arc;

use hayro::hayro_syntax::Pdf;
use hayro::hayro_syntax::object::dict::keys::*;
use hayro::hayro_syntax::object::{self as source, Array, Dict, MaybeRef, Name, ObjectIdentifier};
use hayro::hayro_syntax::page::{Page, Rotation};
use lopdf::{Dictionary, Object, ObjectId, Stream, StringFormat};

use super::file::{File, numbers};
use crate::picture::pdf::catalog;

/// Arrays and dictionaries that are nested deeper are null.
const MAX_DEPTH: usize = 100;

/// One document's objects, each copied once.
pub(super) struct Import {
    pub document: Arc<Pdf>,
    /// The indices of the pages that have been copied.
    pub taken: Vec<usize>,
    ids: HashMap<ObjectIdentifier, ObjectId>,
    /// Those that are referred to and not yet written.
    pending: Vec<ObjectIdentifier>,
    /// A link to a page does not bring the page with it.
    pages: HashSet<ObjectIdentifier>,
    /// By the address of their source, since pages share and inherit them. Each has the name of the added font.
    resources: HashMap<usize, (ObjectId, String)>,
}

/// A page whose dictionary is still to be written.
pub(super) struct Draft {
    pub id: ObjectId,
    pub keys: Dictionary,
    pub contents: Vec<Object>,
    /// The invisible font's key in its resources.
    pub font: String,
}

/// Optional content: the groups that a viewer can hide, and those that it hides at first.
#[derive(Default)]
pub(super) struct Groups {
    pub all: Vec<Object>,
    pub hidden: Vec<Object>,
}

impl Import {
    pub fn new(document: Arc<Pdf>) -> Self {
        let pages = document.pages().iter().filter_map(|page| page.raw().obj_id()).collect();
        Self {
            document,
            taken: vec![],
            ids: HashMap::new(),
            pending: vec![],
            pages,
            resources: HashMap::new(),
        }
    }

    pub fn page(&mut self, file: &mut File<impl Write>, index: usize, font: ObjectId) -> io::Result<Draft> {
        let document = self.document.clone();
        let page = &document.pages()[index];
        let id = page.raw().obj_id().map(|id| self.id(file, id)).filter(|&id| !file.has(id));
        let id = id.unwrap_or_else(|| file.reserve());
        let mut keys = self.dictionary(file, page.raw(), &[PARENT, CONTENTS, RESOURCES], 0);
        for (key, bounds) in [(MEDIA_BOX, page.media_box()), (CROP_BOX, page.crop_box())] {
            keys.set(key, numbers([bounds.x0, bounds.y0, bounds.x1, bounds.y1]));
        }
        let degrees = match page.rotation() {
            Rotation::None => 0,
            Rotation::Horizontal => 90,
            Rotation::Flipped => 180,
            Rotation::FlippedHorizontal => 270,
        };
        keys.set(ROTATE, degrees);
        let (resources, font) = self.resources(file, page, font)?;
        keys.set(RESOURCES, resources);
        let contents = match page.raw().get::<source::Object>(CONTENTS) {
            Some(source::Object::Stream(stream)) => vec![self.id(file, stream.obj_id()).into()],
            _ => self.items(file, page.raw().get(CONTENTS).unwrap_or_default(), 0),
        };
        self.taken.push(index);
        self.flush(file).map(|()| Draft { id, keys, contents, font })
    }

    /// The root's entries: bookmarks, forms, attachments, the numbering of pages and so on.
    pub fn catalog(&mut self, file: &mut File<impl Write>) -> io::Result<Dictionary> {
        // The rights in `Perms` rest on a signature of the original bytes.
        let keys = self.dictionary(file, &catalog(&self.document.clone()), &[PAGES, PERMS], 0);
        self.flush(file).map(|()| keys)
    }

    /// Adds the document's optional content, without which hidden marks would show.
    pub fn add_groups(&mut self, file: &mut File<impl Write>, groups: &mut Groups) -> io::Result<()> {
        let document = self.document.clone();
        let properties = catalog(&document).get::<Dict>(OCPROPERTIES).unwrap_or_default();
        let usual = properties.get::<Dict>(D).unwrap_or_default();
        let [all, on, off] = [(&properties, OCGS), (&usual, ON), (&usual, OFF)]
            .map(|(keys, key)| self.items(file, keys.get(key).unwrap_or_default(), 0));
        let starts_hidden = usual.get::<Name>(BASE_STATE).as_deref() == Some(OFF);
        let is_hidden = |group: &&Object| off.contains(group) || (starts_hidden && !on.contains(group));
        groups.hidden.extend(all.iter().filter(is_hidden).cloned());
        groups.all.extend(all);
        self.flush(file)
    }

    fn resources(
        &mut self,
        file: &mut File<impl Write>,
        page: &Page,
        font: ObjectId,
    ) -> io::Result<(ObjectId, String)> {
        let ancestors = std::iter::successors(Some(page.raw().clone()), |node| node.get::<Dict>(PARENT));
        let own = ancestors.take(MAX_DEPTH).find_map(|node| node.get::<Dict>(RESOURCES)).unwrap_or_default();
        let (address, fonts) = (own.data().as_ptr().addr(), &page.resources().fonts);
        if !self.resources.contains_key(&address) {
            let mut name = String::from("OCR");
            while fonts.contains_key(&name) {
                name.push('_');
            }
            let (mut keys, mut fonts) =
                (self.dictionary(file, &own, &[FONT], 0), self.dictionary(file, fonts, &[], 0));
            fonts.set(&*name, font);
            keys.set(FONT, fonts);
            self.resources.insert(address, (file.add(keys)?, name));
        }
        Ok(self.resources[&address].clone())
    }

    fn id(&mut self, file: &mut File<impl Write>, source: ObjectIdentifier) -> ObjectId {
        *self.ids.entry(source).or_insert_with(|| {
            self.pending.extend(Some(source).filter(|source| !self.pages.contains(source)));
            file.reserve()
        })
    }

    fn flush(&mut self, file: &mut File<impl Write>) -> io::Result<()> {
        let document = self.document.clone();
        while let Some(id) = self.pending.pop() {
            match document.xref().get(id) {
                Some(source::Object::Dict(keys))
                    if keys
                        .get::<Name>(TYPE)
                        .is_some_and(|kind| [PAGE, PAGES, CATALOG].contains(&&*kind)) => {}
                Some(object) => {
                    let object = self.object(file, MaybeRef::NotRef(object), 0);
                    file.set(self.ids[&id], object)?;
                }
                None => {}
            }
        }
        Ok(())
    }

    fn object(
        &mut self,
        file: &mut File<impl Write>,
        object: MaybeRef<source::Object>,
        depth: usize,
    ) -> Object {
        let object = match object {
            MaybeRef::Ref(reference) => return self.id(file, reference.into()).into(),
            MaybeRef::NotRef(object) => object,
        };
        match object {
            _ if depth > MAX_DEPTH => Object::Null,
            source::Object::Null(_) => Object::Null,
            source::Object::Boolean(value) => value.into(),
            source::Object::Number(value) if value.as_f64().fract() == 0.0 => value.as_i64().into(),
            source::Object::Number(value) => value.as_f64().into(),
            source::Object::String(text) => Object::String(text.to_vec(), StringFormat::Hexadecimal),
            source::Object::Name(name) => Object::Name(name.to_vec()),
            source::Object::Array(items) => self.items(file, items, depth).into(),
            source::Object::Dict(keys) => self.dictionary(file, &keys, &[], depth).into(),
            source::Object::Stream(stream) => {
                let mut keys = self.dictionary(file, stream.dict(), &[LENGTH], depth);
                drop_decryption(&mut keys);
                Stream::new(keys, stream.raw_data().into_owned()).into()
            }
        }
    }

    fn items(&mut self, file: &mut File<impl Write>, items: Array, depth: usize) -> Vec<Object> {
        items.raw_iter().map(|item| self.object(file, item, depth + 1)).collect()
    }

    fn dictionary(
        &mut self,
        file: &mut File<impl Write>,
        keys: &Dict,
        left_out: &[&[u8]],
        depth: usize,
    ) -> Dictionary {
        let kept = keys.entries().filter(|(key, _)| !left_out.contains(&&**key));
        kept.map(|(key, value)| (key.to_vec(), self.object(file, value, depth + 1))).collect()
    }
}

/// A stream's data come decrypted, so its first filter must no longer ask for that.
fn drop_decryption(keys: &mut Dictionary) {
    let first = |filters: &Object| filters.as_array().map_or(Some(filters), |list| list.first()).cloned();
    if keys.get(FILTER).ok().and_then(first) == Some(Object::Name(CRYPT.into())) {
        for key in [FILTER, DECODE_PARMS] {
            if let Some(Object::Array(list)) = keys.remove(key) {
                keys.set(key, Vec::from_iter(list.into_iter().skip(1)));
            }
        }
    }
}
