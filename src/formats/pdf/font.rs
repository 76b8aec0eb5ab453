//! The font of invisible text: every character is the same empty box.

use std::collections::HashMap;
use std::io::{self, Write};

use lopdf::{Dictionary, Object, ObjectId, dictionary};

use super::file::{File, deflated};

/// The box, in thousandths of the font's size.
const ASCENT: i16 = 800;
const DESCENT: i16 = -200;
const WIDTH: i16 = 500;
/// As shares of the font's size: how far the baseline is above the box's foot, and a character's width.
pub(super) const BASELINE: f32 = -DESCENT as f32 / 1000.0;
pub(super) const ADVANCE: f32 = WIDTH as f32 / 1000.0;
const NAME: &str = "Invisible";

pub(super) struct Font {
    pub id: ObjectId,
    /// From 1, in order of first use.
    codes: HashMap<char, u16>,
}

impl Font {
    pub fn new(id: ObjectId) -> Self {
        Self { id, codes: HashMap::new() }
    }

    /// The text as a string in a page's contents.
    pub fn encode(&mut self, text: &str) -> String {
        let code = |character| {
            let next = u16::try_from(self.codes.len() + 1).unwrap_or(0);
            format!("{:04x}", self.codes.entry(character).or_insert(next))
        };
        format!("<{}>", String::from_iter(text.chars().map(code)))
    }

    pub fn write(self, file: &mut File<impl Write>) -> io::Result<()> {
        let (program, glyphs) = (true_type(), [0, 1].repeat(self.codes.len() + 1));
        let descriptor = dictionary! {
            "Type" => "FontDescriptor", "FontName" => NAME, "Flags" => 5, "ItalicAngle" => 0, "StemV" => 80,
            "Ascent" => ASCENT, "CapHeight" => ASCENT, "Descent" => DESCENT,
            "FontBBox" => Vec::from([0, DESCENT, WIDTH, ASCENT].map(Object::from)),
            "FontFile2" => file.add(deflated(dictionary! { "Length1" => program.len() as u32 }, &program)?)?,
        };
        let system = dictionary! {
            "Registry" => Object::string_literal("Adobe"), "Ordering" => Object::string_literal("Identity"),
            "Supplement" => 0,
        };
        let descendant = dictionary! {
            "Type" => "Font", "Subtype" => "CIDFontType2", "BaseFont" => NAME, "DW" => WIDTH,
            "CIDSystemInfo" => system, "FontDescriptor" => file.add(descriptor)?,
            "CIDToGIDMap" => file.add(deflated(Dictionary::new(), &glyphs)?)?,
        };
        let font = dictionary! {
            "Type" => "Font", "Subtype" => "Type0", "BaseFont" => NAME, "Encoding" => "Identity-H",
            "DescendantFonts" => vec![file.add(descendant)?.into()],
            "ToUnicode" => file.add(deflated(Dictionary::new(), self.to_unicode().as_bytes())?)?,
        };
        file.set(self.id, font)
    }

    fn to_unicode(&self) -> String {
        let pair = |(character, code): (&char, &u16)| {
            let units =
                String::from_iter(character.to_string().encode_utf16().map(|unit| format!("{unit:04x}")));
            format!("<{code:04x}> <{units}>\n")
        };
        let mut pairs = Vec::from_iter(self.codes.iter().map(pair));
        pairs.sort();
        let list = |pairs: &[String]| format!("{} beginbfchar\n{}endbfchar\n", pairs.len(), pairs.concat());
        format!(
            "/CIDInit /ProcSet findresource begin\n12 dict begin\nbegincmap\n\
             /CIDSystemInfo << /Registry (Adobe) /Ordering (UCS) /Supplement 0 >> def\n\
             /CMapName /Adobe-Identity-UCS def\n/CMapType 2 def\n\
             1 begincodespacerange\n<0000> <ffff>\nendcodespacerange\n\
             {}endcmap\nCMapName currentdict /CMap defineresource pop\nend\nend\n",
            String::from_iter(pairs.chunks(100).map(list))
        )
    }
}

/// The tables that a PDF needs, in 16-bit fields. Glyph 1 is the box's diagonal, which has bounds but no area.
fn true_type() -> Vec<u8> {
    const ON_CURVE: i16 = 0x0101;
    let tables: [(&[u8], &[i16]); 6] = [
        (b"glyf", &[1, 0, DESCENT, WIDTH, ASCENT, 1, 0, ON_CURVE, 0, WIDTH, DESCENT, ASCENT - DESCENT]),
        (
            b"head",
            &[
                1, 0, 1, 0, 0, 0, 0x5f0f, 0x3cf5, 3, 1000, 0, 0, 0, 0, 0, 0, 0, 0, 0, DESCENT, WIDTH, ASCENT,
                0, 8, 2, 0, 0,
            ],
        ),
        (b"hhea", &[1, 0, ASCENT, DESCENT, 0, WIDTH, 0, 0, WIDTH, 1, 0, 0, 0, 0, 0, 0, 0, 2]),
        (b"hmtx", &[WIDTH, 0, WIDTH, 0]),
        (b"loca", &[0, 0, 12]),
        (b"maxp", &[1, 0, 2, 2, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0]),
    ];
    let bytes = |fields: &[i16]| Vec::from_iter(fields.iter().flat_map(|field| field.to_be_bytes()));
    let (mut directory, mut body) = (bytes(&[1, 0, tables.len() as i16, 64, 2, 32]), Vec::new());
    for (tag, fields) in tables {
        let start = body.len();
        body.extend(bytes(fields));
        body.resize(body.len().next_multiple_of(4), 0);
        let sum = body[start..]
            .as_chunks()
            .0
            .iter()
            .map(|&word| u32::from_be_bytes(word))
            .fold(0, u32::wrapping_add);
        let offset = 12 + 16 * tables.len() + start;
        directory.extend(
            [tag, [sum, offset as u32, 2 * fields.len() as u32].map(u32::to_be_bytes).as_flattened()]
                .concat(),
        );
    }
    [directory, body].concat()
}
