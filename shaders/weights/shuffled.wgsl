// Each of a subgroup's first SHARERS invocations loads its part of the weights in hand, and the rest take them
// by shuffles. On a software adapter a load costs as much as a hundred shuffles.

const SHARES = true;

var<private> held: array<vec4<u32>, HELD>;

fn fetch(depth: i32, lane: i32) {
    for (var turn = 0; turn < HELD; turn++) { // unroll
        held[turn] = listed_weight(depth, min(turn * SHARERS + lane % SHARERS, STEP * SIDE * WIDE * QUADS - 1));
    }
}

fn weight(row: i32, depth: i32, step: i32, column: i32, q: i32) -> vec4<u32> {
    let at = ((step * SIDE + row) * WIDE + column) * QUADS + q;
    return subgroupShuffle(held[at / SHARERS], u32(at % SHARERS));
}

fn weight_word(row: i32, depth: i32, step: i32, column: i32, q: i32, k: i32) -> u32 {
    let at = ((step * SIDE + row) * WIDE + column) * QUADS + q;
    return subgroupShuffle(held[at / SHARERS][k], u32(at % SHARERS));
}
