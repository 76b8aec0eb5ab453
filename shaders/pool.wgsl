// Max-pooling with indices, four channels at a time. Of equals, the first in row-major order wins.

// import threshold

struct Pooled {
    best: vec4<i32>,
    index: vec4<i32>,
}

// Takes in the element at this index of the cell.
fn pool(so_far: Pooled, element: vec4<i32>, index: i32) -> Pooled {
    return Pooled(max(so_far.best, element), select(so_far.index, vec4(index), element > so_far.best));
}

// The bits of the winners that lie right, and of those that lie down.
fn pool_indices(index: vec4<i32>) -> vec2<u32> {
    return vec2(nibble((index & vec4(1)) == vec4(1)), nibble(index > vec4(1)));
}
