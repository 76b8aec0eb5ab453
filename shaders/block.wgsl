// One fused block: convolution, batch norm, pool, shortcuts and threshold. One fragment brings `prepare`,
// `accumulate` and `sum`, and one of weights/ brings `weight`, `fetch` and SHARES.
//
// An invocation has a tile of 2 × COLUMNS sums, before pooling, for SWEEP groups of 32 filters. It takes
// them QUADS × 4 filters at a time. A workgroup shares its groups, so a weight has one address for all invocations.
// Parameters: weights by group, row, depth, column and filter, then NORMS arrays for each group.

var<private> image: i32;
var<private> top: i32;
var<private> left: i32;
var<private> group: i32;
// The first of the QUADS in hand, of the group's 8.
var<private> quad: i32;
var<private> sums: array<array<vec4<i32>, QUADS>, PIXELS>;
// By output pixel: bits, then the pool winners that lie right, and those that lie down.
var<private> words: array<vec3<u32>, OUTPUTS>;

fn stored_weight(row: i32, depth: i32, column: i32, q: i32) -> vec4<u32> {
    return parameters[(((group * SIDE + row) * DEPTH + depth) * WIDE + column) * 8 + quad + q];
}

// The same, by its place among the weights in hand from this depth on: by depth, row, column and quad.
fn listed_weight(depth: i32, at: i32) -> vec4<u32> {
    let line = at / (WIDE * QUADS);
    return stored_weight(line % SIDE, depth + line / SIDE, at / QUADS % WIDE, at % QUADS);
}

// `part` counts multipliers, biases, the same for after the shortcuts, and a filter's zeros.
fn norm(part: i32, q: i32) -> vec4<i32> {
    return bitcast<vec4<i32>>(parameters[(GROUPS * SIDE * DEPTH * WIDE + group * NORMS + part) * 8 + quad + q]);
}

// Where a plane of this block's output lies in its tensor.
fn place(y: i32, plane: i32, planes: i32, x: i32) -> i32 {
    return ((image * (job.height / POOL_ROWS) + y) * planes + plane) * (job.width / POOL_COLUMNS) + x;
}

// `grow` is 2 where the source is half the size. `cell` is what is averaged where it is larger.
fn shortcut(start: i32, pairs: i32, grow: i32, cell: vec2<i32>, y: i32, x: i32, pair: i32) -> vec4<i32> {
    let size = vec2(job.width / POOL_COLUMNS, job.height / POOL_ROWS) * cell / grow;
    let at = start + ((image * size.y + y * cell.y / grow) * pairs + pair % pairs) * size.x + x * cell.x / grow;
    var total = vec4(0);
    for (var k = 0; k < 4; k++) { // unroll
        if k % 2 < cell.x && k / 2 < cell.y {
            let here = at + k / 2 * pairs * size.x + k % 2;
            total += vec4(halves(arena[here]), halves(arena[here + size.x]));
        }
    }
    return total >> vec4(u32(cell.x + cell.y - 2));
}

// From a pooled batch norm's result to values, which are stored if something reads them.
fn values(normalised: vec4<i32>, y: i32, x: i32, q: i32, merge: array<vec4<i32>, 2>) -> vec4<i32> {
    let pair = 16 * group + 2 * (quad + q);
    var value = saturate16(normalised >> vec4(u32(job.shift)));
    if LINKS > 0 {
        let added = shortcut(job.link0, PAIRS0, GROW0, vec2(CELL_COLUMNS0, CELL_ROWS0), y, x, pair);
        value = saturate16(max(value, value >> vec4(2)) + (added >> vec4(HALVE0)));
        if LINKS > 1 {
            let added = shortcut(job.link1, PAIRS1, GROW1, vec2(CELL_COLUMNS1, CELL_ROWS1), y, x, pair);
            value = saturate16(value + (added >> vec4(HALVE1)));
        }
        value = saturate16((merge[0] * value + merge[1]) >> vec4(u32(job.merge_shift)));
    }
    if WRITES_VALUES {
        let packed = pack_halves(value);
        arena[job.values + place(y, pair, 16 * GROUPS, x)] = packed.x;
        arena[job.values + place(y, pair + 1, 16 * GROUPS, x)] = packed.y;
    }
    return value;
}

fn is_inside(y: i32, x: i32) -> bool {
    return all(vec3(x * POOL_COLUMNS, y * POOL_ROWS, image) < vec3(job.width, job.height, job.images));
}

fn finish() {
    for (var q = 0; q < QUADS; q++) { // unroll
        let multipliers = norm(0, q);
        let biases = norm(1, q);
        let merge = array(norm(2, q), norm(3, q));
        let zeros = norm(4, q);
        for (var o = 0; o < OUTPUTS; o++) { // unroll
            const row = o * POOL_COLUMNS / COLUMNS;
            const column = o * POOL_COLUMNS % COLUMNS;
            var pooled = Pooled(vec4(-2147483647 - 1), vec4(0));
            for (var k = 0; k < CELL; k++) { // unroll
                const pixel = (row + k / POOL_COLUMNS) * COLUMNS + column + k % POOL_COLUMNS;
                pooled = pool(pooled, multipliers * sum(sums[pixel][q], pixel, zeros) + biases, k);
            }
            var best = pooled.best;
            let y = top / POOL_ROWS + row;
            let x = (left + column) / POOL_COLUMNS;
            if (HAS_VALUES || WRITES_SCORES) && is_inside(y, x) {
                if HAS_VALUES {
                    best = values(best, y, x, q, merge);
                } else {
                    for (var k = 0; k < 4; k++) { // unroll
                        let plane = 32 * group + 4 * (quad + q) + k;
                        arena[job.scores + place(y, plane, 32 * GROUPS, x)] = bitcast<u32>(best[k]);
                    }
                }
            }
            words[o] |= vec3(threshold(best, q), pool_indices(pooled.index, q));
        }
    }
}

fn run_group(lane: i32) {
    words = array<vec3<u32>, OUTPUTS>();
    for (var first_quad = 0; first_quad < 8; first_quad += QUADS) {
        quad = first_quad;
        sums = array<array<vec4<i32>, QUADS>, PIXELS>();
        for (var depth = 0; depth < DEPTH; depth += STEP) {
            fetch(depth, lane);
            accumulate(depth);
        }
        finish();
    }

    for (var o = 0; o < OUTPUTS; o++) { // unroll
        let y = top / POOL_ROWS + o * POOL_COLUMNS / COLUMNS;
        let x = (left + o * POOL_COLUMNS % COLUMNS) / POOL_COLUMNS;
        if is_inside(y, x) {
            if WRITES_BITS {
                arena[job.bits + place(y, group, GROUPS, x)] = words[o].x;
            }
            if WRITES_INDICES {
                arena[job.indices + place(y, 2 * group, 2 * GROUPS, x)] = words[o].y;
                arena[job.indices + place(y, 2 * group + 1, 2 * GROUPS, x)] = words[o].z;
            }
        }
    }
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let tiles = (vec2(job.width, job.height) + vec2(COLUMNS - 1, 1)) / vec2(COLUMNS, 2);
    let tile = invocation(workgroup, lane);
    image = tile / tiles.x / tiles.y;
    top = tile / tiles.x % tiles.y * 2;
    left = tile % tiles.x * COLUMNS;
    // Where invocations share weights, one that is past the last image stays to fetch them, and stores nothing.
    if !SHARES && image >= job.images {
        return;
    }
    prepare();
    for (var turn = 0; turn < SWEEP; turn++) {
        group = i32(workgroup.y) * SWEEP + turn;
        run_group(i32(lane));
    }
}
