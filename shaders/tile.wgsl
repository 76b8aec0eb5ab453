// An invocation's share of a block: 2 × COLUMNS sums, before pooling, for QUADS × 4 filters at a time.
// A workgroup has one group of 32 filters.
// Parameters: weights by group, row, depth, column and filter, then NORMS arrays for each group.

// import bindings

override COLUMNS: i32;
override QUADS: i32;
override GROUPS: i32;
// Padded to whole quads. Only a block of scores has fewer than its groups hold.
override FILTERS: i32;
// A filter's side in pixels. It is applied in DEPTH steps, each of TALL × WIDE words.
override SIDE: i32;
override DEPTH: i32;
override TALL: i32;
override WIDE: i32;
override NORMS: i32;
override WINDOW_ROWS: i32;
override WINDOW_COLUMNS: i32;

const PIXELS = 2 * COLUMNS;
const TAPS = TALL * WIDE;
const GROUP_QUADS = min(8, FILTERS / 4);

// The tile's first column, first row and image. Past the last image, an invocation works on, since it may fetch
// weights for others, and stores nothing.
var<private> origin: vec3<i32>;
var<private> group: i32;
// The first of the QUADS in hand, of the group's 8.
var<private> quad: i32;
// The input under the tile's filters, for one step of depth.
var<private> window: array<array<u32, WINDOW_COLUMNS>, WINDOW_ROWS>;
var<private> sums: array<array<vec4<i32>, QUADS>, PIXELS>;

fn locate(tile: u32) {
    let tiles = vec2(u32(job.width + COLUMNS - 1) / COLUMNS, u32(job.height + 1) / 2);
    let row = tile / tiles.x;
    let image = row / tiles.y;
    origin = vec3<i32>(vec3((tile - row * tiles.x) * COLUMNS, (row - image * tiles.y) * 2, image));
}

fn stored_weight(row: i32, depth: i32, column: i32, q: i32) -> vec4<u32> {
    return parameters[(((group * TALL + row) * DEPTH + depth) * WIDE + column) * 8 + quad + q];
}

// `part` counts multipliers, biases, the same for after the shortcuts, and a filter's zeros.
fn norm(part: i32, q: i32) -> vec4<i32> {
    return bitcast<vec4<i32>>(parameters[(GROUPS * TAPS * DEPTH + group * NORMS + part) * 8 + quad + q]);
}
