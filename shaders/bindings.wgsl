// What every shader sees.
//
// A block's tensors lie by image, row, plane and column. A plane holds 32 bits, two 16-bit values, one score,
// or one of the two bits of 32 pool indices.

// import job

// Invocations in a workgroup.
override LANES: i32;
// The most workgroups along x. Longer dispatches are folded into z.
override FOLD: i32;

// A dispatch has a job for each batch of the submission, so that pictures of all sizes fill the chip together.
// As a uniform array, they would double FXC's time to compile.
@group(0) @binding(0) var<storage, read> jobs: array<Job>;
// Every activation, at the offsets in the jobs.
@group(0) @binding(1) var<storage, read_write> arena: array<u32>;
@group(1) @binding(0) var<storage, read> parameters: array<vec4<u32>>;

var<private> job: Job;

// A workgroup's job, and its number among that job's workgroups.
struct Assignment {
    job: u32,
    workgroup: u32,
}

// Sets `job`. The last job takes the workgroups that folding leaves over.
fn take_job(workgroup: vec3<u32>) -> Assignment {
    let along = workgroup.z * FOLD + workgroup.x;
    var at = 0u;
    while along >= u32(jobs[at].end) {
        at++;
    }
    job = jobs[at];
    return Assignment(at, along - u32(jobs[at].start));
}

// A network's last shader writes this, so that the host can tell results from what the buffer held before.
fn sign_receipt() {
    arena[0] = bitcast<u32>(job.receipt);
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

// One plane of the pixel at an `offset` from `near`, in a tensor of this size, or `outside` beyond the picture. That
// load is harmless, since WebGPU keeps it within the buffer. The offset's part of the address is the same for
// all invocations, and so costs little.
fn plane_at(start: i32, size: vec2<i32>, near: vec3<i32>, offset: vec2<i32>, plane: i32, planes: i32, outside: u32) -> u32 {
    let own = (near.z * size.y + near.y) * (planes * size.x) + near.x;
    let word = arena[own + (start + (offset.y * planes + plane) * size.x + offset.x)];
    return select(outside, word, all(vec2<u32>(near.xy + offset) < vec2<u32>(size)));
}
