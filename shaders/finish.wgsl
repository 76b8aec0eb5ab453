// From a tile's sums to its block's outputs: batch norm, pool, shortcuts and threshold.

// import tile
// import pool
// import shortcuts
// import threshold

override POOL_ROWS: i32;
override POOL_COLUMNS: i32;
override HAS_VALUES: bool;
override WRITES_BITS: bool;
override WRITES_VALUES: bool;
override WRITES_INDICES: bool;
override WRITES_SCORES: bool;

const CELL = POOL_ROWS * POOL_COLUMNS;
const OUTPUTS = PIXELS / CELL;
const OUTPUT_COLUMNS = COLUMNS / POOL_COLUMNS;
const POOL_SHIFT = vec2<u32>(POOL_COLUMNS - 1, POOL_ROWS - 1);

// By output pixel: bits, then the pool winners that lie right, and those that lie down.
var<private> words: array<vec3<u32>, OUTPUTS>;

fn output_size() -> vec2<i32> {
    return vec2(job.width, job.height) >> POOL_SHIFT;
}

fn output_origin() -> vec3<i32> {
    return vec3(origin.xy >> POOL_SHIFT, origin.z);
}

fn is_inside(at: vec3<i32>, size: vec2<i32>) -> bool {
    return all(at < vec3(size, job.images));
}

// Where a plane of an output pixel lies in its tensor.
fn place(at: vec3<i32>, size: vec2<i32>, plane: i32, planes: i32) -> i32 {
    return ((at.z * size.y + at.y) * planes + plane) * size.x + at.x;
}

fn finish_quads() {
    let size = output_size();
    let first = output_origin();
    for (var q = 0; q < QUADS; q++) { // unroll
        let multipliers = norm(0, q);
        let biases = norm(1, q);
        let merge_multipliers = norm(2, q);
        let merge_biases = norm(3, q);
        let pair = 16 * group + 2 * (quad + q);
        let first_bit = u32(4 * (quad + q));
        for (var o = 0; o < OUTPUTS; o++) { // unroll
            const offset = vec3(o % OUTPUT_COLUMNS, o / OUTPUT_COLUMNS, 0);
            var pooled = Pooled(vec4(-2147483647 - 1), vec4(0));
            for (var k = 0; k < CELL; k++) { // unroll
                const row = offset.y * POOL_ROWS + k / POOL_COLUMNS;
                const column = offset.x * POOL_COLUMNS + k % POOL_COLUMNS;
                pooled = pool(pooled, multipliers * sums[row * COLUMNS + column][q] + biases, k);
            }
            var value = pooled.best;
            let at = first + offset;
            if HAS_VALUES {
                value = saturate16(value >> vec4(u32(job.shift)));
                value = add_shortcuts(value, at, size, pair, merge_multipliers, merge_biases);
            }
            if WRITES_VALUES {
                if is_inside(at, size) {
                    let packed = pack_halves(value);
                    let start = job.values + place(at, size, pair, 16 * GROUPS);
                    arena[start] = packed.x;
                    arena[start + size.x] = packed.y;
                }
            }
            if WRITES_SCORES {
                if is_inside(at, size) && 2 * pair < FILTERS {
                    let start = job.scores + place(at, size, 2 * pair, FILTERS);
                    for (var k = 0; k < 4; k++) { // unroll
                        arena[start + k * size.x] = bitcast<u32>(value[k]);
                    }
                }
            }
            if WRITES_BITS {
                words[o].x |= threshold(value) << first_bit;
            }
            if WRITES_INDICES {
                words[o] |= vec3(0, pool_indices(pooled.index) << vec2(first_bit));
            }
        }
    }
}

// Once all of the group's quads are finished: an output pixel's words.
fn store_words(o: i32, whole: vec3<u32>) {
    let size = output_size();
    let at = output_origin() + vec3<i32>(vec3(u32(o) % OUTPUT_COLUMNS, u32(o) / OUTPUT_COLUMNS, 0));
    if is_inside(at, size) {
        if WRITES_BITS {
            arena[job.bits + place(at, size, group, GROUPS)] = whole.x;
        }
        if WRITES_INDICES {
            let start = job.indices + place(at, size, 2 * group, 2 * GROUPS);
            arena[start] = whole.y;
            arena[start + size.x] = whole.z;
        }
    }
}
