// A binary convolution's input, and the step from its popcounts to matches. Unpooled input is spread in registers
// and never stored.

// import tile
// import merged
// import unpool

override UNPOOLS: bool;
// The planes of a pixel in one step of depth. A 1×1 filter takes several, side by side, as though they were taps.
override STACK: i32;

const MARGIN = SIDE / 2;
const CELLS_ACROSS = COLUMNS / 2 + 2 * MARGIN;

fn load_window(depth: i32) {
    if UNPOOLS {
        let cell = vec3(origin.xy >> vec2(1), origin.z);
        var cells: array<array<vec4<u32>, CELLS_ACROSS>, SIDE>;
        for (var row = 0; row < SIDE; row++) { // unroll
            for (var column = 0; column < CELLS_ACROSS; column++) { // unroll
                cells[row][column] = unpool(cell, vec2(column, row) - MARGIN, depth, DEPTH);
            }
        }
        for (var y = 0; y < WINDOW_ROWS; y++) { // unroll
            for (var x = 0; x < WINDOW_COLUMNS; x++) { // unroll
                const at = vec2(x, y) + MARGIN;
                window[y][x] = cells[at.y / 2][at.x / 2][at.y % 2 * 2 + at.x % 2];
            }
        }
    } else {
        let size = vec2(job.width, job.height);
        for (var y = 0; y < WINDOW_ROWS; y++) { // unroll
            for (var x = 0; x < WINDOW_COLUMNS; x++) { // unroll
                const offset = vec2(x / STACK, y) - MARGIN;
                window[y][x] = plane_at(job.input, size, origin, offset, depth * STACK + x % STACK, DEPTH * STACK, 0);
            }
        }
    }
}

fn complete_sums() {
    for (var q = 0; q < QUADS; q++) { // unroll
        let zeros = norm(4, q);
        for (var p = 0; p < PIXELS; p++) { // unroll
            if MERGED {
                // A set input bit gains a match where the weight is 1, and loses one where it is 0.
                sums[p][q] = zeros + 2 * sums[p][q] - occupied[p];
            } else {
                sums[p][q] = 32 * DEPTH * TAPS - sums[p][q];
            }
        }
    }
}
