// What every shader sees. The host puts `Job` and the variant's constants in front of this, and writes out
// each loop that is marked `// unroll`, so that arrays of sums stay in registers on every driver.
//
// A block's tensors lie by image, row, plane and column. A plane holds 32 bits, two 16-bit values, one score,
// or one of the two bits of 32 pool indices.

@group(0) @binding(0) var<uniform> job: Job;
// Every activation of the batch, at the offsets in `job`.
@group(0) @binding(1) var<storage, read_write> arena: array<u32>;
@group(1) @binding(0) var<storage, read> parameters: array<vec4<u32>>;

// Long dispatches are folded from x into z.
fn invocation(workgroup: vec3<u32>, lane: u32) -> i32 {
    return i32((workgroup.z * FOLD + workgroup.x) * LANES + lane);
}

fn halves(word: u32) -> vec2<i32> {
    return vec2(bitcast<i32>(word << 16), bitcast<i32>(word)) >> vec2(16);
}

fn pack_halves(values: vec4<i32>) -> vec2<u32> {
    return bitcast<vec2<u32>>((values.xz & vec2(0xffff)) | (values.yw << vec2(16)));
}

fn saturate16(x: vec4<i32>) -> vec4<i32> {
    return clamp(x, vec4(-32768), vec4(32767));
}
