// Each pixel's arg-max and its margin, packed as the host's `Prediction`, and its logits if they are wanted.
// An invocation has one pixel.

// import bindings

override CLASSES: i32;
// The classes, padded to whole quads.
override PLANES: i32;
override MARGIN_BITS: i32;

fn score(pixel: i32, category: i32) -> i32 {
    return bitcast<i32>(arena[job.scores + (pixel / job.width * PLANES + category) * job.width + pixel % job.width]);
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let pixel = i32(take_job(workgroup).workgroup * LANES + lane);
    let pixels = job.images * job.height * job.width;
    if pixel >= pixels {
        return;
    }
    if pixel == pixels - 1 {
        sign_receipt();
    }
    var winner = 0;
    var best = -2147483647 - 1;
    var second = best;
    for (var category = 0; category < CLASSES; category++) {
        let candidate = score(pixel, category);
        second = max(second, min(candidate, best));
        winner = select(winner, category, candidate > best);
        best = max(best, candidate);
    }
    let lead = bitcast<u32>(best - second) >> u32(max(job.shift - MARGIN_BITS, 0));
    let margin = min(min(lead, 0xffff) << u32(max(MARGIN_BITS - job.shift, 0)), 0xffff);
    arena[job.results + pixel] = u32(winner) | (margin << 16);

    if job.logits != 0 {
        let unit = ldexp(1.0f, -job.shift);
        for (var category = 0; category < CLASSES; category++) {
            arena[job.results + pixels + pixel * CLASSES + category] = bitcast<u32>(f32(score(pixel, category)) * unit);
        }
    }
}
