// The recurrent part of a bidirectional LSTM, for up to STEPS steps from `job.first_step`.
// A workgroup has one direction of one image, and an invocation one hidden unit.
//
// `job.input` has a row of both directions' gates for each column, with the features' part already added.
// The states go into the rows at `job.results`, after the FEATURES. The cells wait at `job.floats` between
// dispatches. Parameters: the four gates' weights for two previous units, by direction, that pair and unit.
// An invocation holds its weights for all the steps, unless it STREAMS them, as a GPU's few registers require.

var<workgroup> state: array<f32, LANES>;

fn stored_weights(direction: i32, pair: i32, unit: i32) -> vec4<u32> {
    return parameters[(direction * PAIRS + pair) * LANES + unit];
}

fn sigmoid(x: f32) -> f32 {
    return 1.0 / (1.0 + exp(-clamp(x, -40.0, 40.0)));
}

// Some drivers' `tanh` gives NaN for large arguments.
fn squash(x: f32) -> f32 {
    return 2.0 * sigmoid(2.0 * x) - 1.0;
}

fn row_of(image: i32, direction: i32, step: i32) -> i32 {
    return image * job.width + select(step, job.width - 1 - step, direction == 1);
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let image = i32(workgroup.x);
    let direction = i32(workgroup.y);
    let unit = i32(lane);
    let own_state = job.results + FEATURES + direction * LANES + unit;
    let own_cell = job.floats + (2 * image + direction) * LANES + unit;
    const PITCH = FEATURES + 2 * LANES;

    var held: array<mat2x4<f32>, PAIRS>;
    if !STREAMS {
        for (var pair = 0; pair < PAIRS; pair++) { // unroll unless STREAMS
            held[pair] = unpacked(stored_weights(direction, pair, unit));
        }
    }
    var cell = 0.0;
    var hidden = 0.0;
    if job.first_step > 0 {
        cell = bitcast<f32>(arena[own_cell]);
        hidden = bitcast<f32>(arena[own_state + row_of(image, direction, job.first_step - 1) * PITCH]);
    }
    for (var step = job.first_step; step < min(job.first_step + STEPS, job.width); step++) {
        workgroupBarrier();
        state[unit] = hidden;
        workgroupBarrier();
        let row = row_of(image, direction, step);
        var gates: vec4<f32>;
        for (var gate = 0; gate < 4; gate++) { // unroll
            gates[gate] = bitcast<f32>(arena[job.input + ((2 * row + direction) * 4 + gate) * LANES + unit]);
        }
        for (var turn = 0; turn < TURNS; turn++) { // unroll unless STREAMS
            let first_unit = 2 * (turn * SHARERS + unit % SHARERS);
            let states = vec2(state[first_unit], state[first_unit + 1]);
            for (var sharer = 0; sharer < SHARERS; sharer++) { // unroll
                let pair = turn * SHARERS + sharer;
                if STREAMS {
                    gates += unpacked(stored_weights(direction, pair, unit)) * states;
                } else {
                    gates += held[pair] * loaded_by(sharer, states);
                }
            }
        }
        cell = sigmoid(gates.y) * cell + sigmoid(gates.x) * squash(gates.z);
        hidden = sigmoid(gates.w) * squash(cell);
        arena[own_state + row * PITCH] = bitcast<u32>(hidden);
    }
    arena[own_cell] = bitcast<u32>(cell);
}
