// A dense layer of a reader, in f32. A row is one column of one image, and float tensors lie row by row.
// A workgroup has ROWS rows, and an invocation 8 of their outputs.
// Parameters: OCTETS × 8 weights for each input, then the biases.

// Two inputs side by side.
fn pair_at(row: i32, pair: i32) -> vec2<f32> {
    if READS_VALUES {
        let plane = (row / job.width) * (INPUTS / 2) + pair;
        return vec2<f32>(halves(arena[job.input + plane * job.width + row % job.width])) / f32(1u << VALUE_BITS);
    }
    let at = job.input + row * INPUT_PITCH + 2 * pair;
    return bitcast<vec2<f32>>(vec2(arena[at], arena[at + 1]));
}

fn weights_at(input: i32, octet: i32) -> mat2x4<f32> {
    return unpacked(parameters[input * OCTETS + min(octet, OCTETS - 1)]);
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let first = i32(workgroup.z * FOLD + workgroup.x) * ROWS;
    let octet = i32(workgroup.y * LANES + lane);
    let rows = job.images * job.width;
    // A sharer without outputs still loads for the others.
    if first >= rows || octet - octet % SHARERS >= OCTETS {
        return;
    }
    var sums: array<mat2x4<f32>, ROWS>;
    for (var pair = 0; pair < INPUTS / 2; pair++) {
        let even = weights_at(2 * pair, octet);
        let odd = weights_at(2 * pair + 1, octet);
        for (var turn = 0; turn < TURNS; turn++) { // unroll
            let loaded = pair_at(min(first + turn * SHARERS + octet % SHARERS, rows - 1), pair);
            for (var sharer = 0; sharer < SHARERS; sharer++) { // unroll
                let inputs = loaded_by(sharer, loaded);
                sums[turn * SHARERS + sharer] += even * inputs.x + odd * inputs.y;
            }
        }
    }
    let biases = weights_at(INPUTS, octet);
    for (var row = first; row < min(first + ROWS, rows); row++) {
        let results = sums[0] + biases;
        // The rows move up, since an index that is not constant would put the sums in memory.
        for (var r = 0; r < ROWS; r++) { // unroll
            sums[r] = sums[min(r + 1, ROWS - 1)];
        }
        for (var k = 0; k < 8; k++) { // unroll
            let result = results[k / 4][k % 4];
            if 8 * octet + k < OUTPUTS {
                arena[job.results + row * OUTPUT_PITCH + 8 * octet + k] = bitcast<u32>(select(result, max(result, 0.0), RELU));
            }
        }
    }
}
