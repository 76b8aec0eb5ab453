// One fused block: unpool, convolution, batch norm, pool, shortcuts and threshold. An invocation takes its tile
// through all of the group's filters in turn. The host chooses the convolution (adapter, xnor_convolution, linear or
// float), and how its weights are loaded.

// import tile
// import merged
// import weights
// import convolution
// import finish

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let assignment = take_job(workgroup);
    locate(assignment.workgroup * LANES + lane);
    group = i32(workgroup.y);
    let fetcher = place_among_fetchers();
    for (var first_quad = 0; first_quad < GROUP_QUADS; first_quad += QUADS) {
        quad = first_quad;
        sums = array<array<vec4<i32>, QUADS>, PIXELS>();
        // From 0. A compiler that knew so would unroll a short loop, at twice the registers and the time to compile.
        for (var depth = jobs[assignment.job].first_step; depth < DEPTH; depth++) {
            fetch(depth, fetcher);
            load_window(depth);
            if first_quad == 0 {
                count_occupied();
            }
            accumulate(depth);
        }
        complete_sums();
        finish_quads();
    }
    for (var o = 0; o < OUTPUTS; o++) { // unroll
        store_words(o, words[o]);
    }
}
