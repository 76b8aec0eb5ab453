// A dense layer of a reader, in f32. A row is one column of one image, and float tensors lie row by row.
// An invocation has 8 rows × 8 outputs. Parameters: OCTETS × 8 weights for each input, then the biases.

fn input_at(row: i32, feature: i32) -> f32 {
    if READS_VALUES {
        let plane = (row / job.width) * (INPUTS / 2) + feature / 2;
        let pair = halves(arena[job.input + plane * job.width + row % job.width]);
        return f32(select(pair.x, pair.y, feature % 2 == 1)) / f32(1u << VALUE_BITS);
    }
    return bitcast<f32>(arena[job.input + row * INPUT_PITCH + feature]);
}

fn weights_at(feature: i32, octet: i32) -> mat2x4<f32> {
    let at = 2 * (feature * OCTETS + octet);
    return mat2x4(bitcast<vec4<f32>>(parameters[at]), bitcast<vec4<f32>>(parameters[at + 1]));
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let tile = invocation(workgroup, lane);
    let octet = tile % OCTETS;
    let first = tile / OCTETS * 8;
    let rows = job.images * job.width;
    if first >= rows {
        return;
    }
    var sums: array<mat2x4<f32>, 8>;
    for (var feature = 0; feature < INPUTS; feature++) {
        let weights = weights_at(feature, octet);
        for (var r = 0; r < 8; r++) { // unroll
            sums[r] += weights * input_at(min(first + r, rows - 1), feature);
        }
    }
    let biases = weights_at(INPUTS, octet);
    for (var r = 0; r < 8; r++) { // unroll
        let results = sums[r] + biases;
        for (var k = 0; k < 8; k++) { // unroll
            let result = results[k / 4][k % 4];
            if first + r < rows && 8 * octet + k < OUTPUTS {
                let at = job.results + (first + r) * OUTPUT_PITCH + 8 * octet + k;
                arena[at] = bitcast<u32>(select(result, max(result, 0.0), RELU));
            }
        }
    }
}
