// Each of a subgroup's first SHARERS invocations loads its part of the weights in hand, and the rest take them
// by shuffles. On a software adapter a load costs as much as a hundred shuffles.
// The specification asks for `enable subgroups;` here, which naga does not yet accept.

// import tile

override SHARERS: i32;
// The words of depth in hand, and an invocation's part of their weights.
override STEP: i32;
override HELD: i32;

var<private> held: array<vec4<u32>, HELD>;

// A weight by its place among those in hand from this depth on: by depth, row, column and quad.
fn listed_weight(depth: i32, at: u32) -> vec4<u32> {
    let line = at / (WIDE * QUADS);
    return stored_weight(i32(line % TALL), depth + i32(line / TALL), i32(at / QUADS % WIDE), i32(at % QUADS));
}

fn place_among_fetchers() -> u32 {
    return subgroupExclusiveAdd(1u) % SHARERS;
}

fn fetch(depth: i32, place: u32) {
    for (var turn = 0; turn < HELD; turn++) { // unroll
        held[turn] = listed_weight(depth, min(turn * SHARERS + place, STEP * TALL * WIDE * QUADS - 1));
    }
}

fn weight(row: i32, depth: i32, column: i32, q: i32) -> vec4<u32> {
    let at = u32((row * WIDE + column) * QUADS + q);
    return subgroupShuffle(held[at / SHARERS], at % SHARERS);
}
