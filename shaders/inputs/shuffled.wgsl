// Each of a subgroup's first SHARERS invocations loads its part of a float layer's inputs, which all of them need.

fn loaded_by(sharer: i32, loaded: vec2<f32>) -> vec2<f32> {
    return subgroupShuffle(loaded, u32(sharer));
}
