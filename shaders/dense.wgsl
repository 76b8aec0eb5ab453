// A dense layer of a reader's head. A row is one column of one image. A workgroup has ROWS rows, and an invocation
// a quad of their outputs. A row of features and states has PITCH split quads.
// Parameters: OUTPUT_QUADS quads of weights for each quad of inputs, then of biases, then of shifts.

// import products

override INPUT_QUADS: i32;
override OUTPUT_QUADS: i32;
override PITCH: i32;
override ROWS: i32;
// Whether it is the first layer, which reads the last block's values, or the last, which writes logits.
override PROJECTS: bool;
override CLASSIFIES: bool;

fn input_at(row: i32, quad: i32) -> vec2<u32> {
    if PROJECTS {
        let at = job.input + (row / job.width * INPUT_QUADS + quad) * 2 * job.width + row % job.width;
        return split(vec4(halves(arena[at]), halves(arena[at + job.width])));
    } else {
        return load_quad(job.input + 2 * (row * PITCH + quad));
    }
}

fn store(row: i32, quad: i32, sums: vec4<i32>, shifts: vec4<u32>) {
    let outputs = saturate16(sums >> shifts);
    if PROJECTS {
        store_quad(job.results + 2 * (row * PITCH + quad), split(max(outputs, vec4(0))));
    } else {
        if CLASSIFIES {
            store_quad(job.results + 2 * (row * OUTPUT_QUADS + quad), pack_halves(outputs));
        } else {
            // The gates' sums stay whole, for the LSTM to add to.
            let at = job.results + 4 * (row * OUTPUT_QUADS + quad);
            store_quad(at, bitcast<vec2<u32>>(sums.xy));
            store_quad(at + 2, bitcast<vec2<u32>>(sums.zw));
        }
    }
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let first = i32(take_job(workgroup).workgroup) * ROWS;
    let quad = i32(workgroup.y * LANES + lane);
    let rows = job.images * job.width;
    if first >= rows || quad >= OUTPUT_QUADS {
        return;
    }
    if CLASSIFIES {
        if first + ROWS >= rows && quad == 0 {
            sign_receipt();
        }
    }
    var sums: array<vec4<i32>, ROWS>;
    for (var input = 0; input < INPUT_QUADS; input++) {
        let weights = parameters[input * OUTPUT_QUADS + quad];
        for (var row = 0; row < ROWS; row++) { // unroll
            sums[row] += products(weights, input_at(min(first + row, rows - 1), input));
        }
    }
    let biases = bitcast<vec4<i32>>(parameters[INPUT_QUADS * OUTPUT_QUADS + quad]);
    let shifts = parameters[(INPUT_QUADS + 1) * OUTPUT_QUADS + quad];
    for (var row = 0; row < ROWS; row++) { // unroll
        if first + row < rows {
            store(first + row, quad, sums[row] + biases, shifts);
        }
    }
}
