// Each invocation of a float layer loads each input itself: SHARERS is 1.

fn loaded_by(sharer: i32, loaded: vec2<f32>) -> vec2<f32> {
    return loaded;
}
