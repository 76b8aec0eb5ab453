// Each of a subgroup's first SHARERS invocations loads its part of a float layer's inputs, which all of them need.

fn loaded_by(sharer: i32, own: vec2<f32>) -> vec2<f32> {
    return subgroupShuffle(own, u32(sharer));
}
