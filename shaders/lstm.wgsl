// The recurrent part of a bidirectional LSTM, for up to STEPS steps from `job.first_step`.
// A workgroup has one direction of one image, and an invocation one hidden unit.
//
// `job.input` has a row of both directions' gates for each column, with the features' part already added.
// The states go into the rows at `job.results`, after the FEATURES. The cells wait at `job.floats` between
// dispatches. Parameters: the four gates' weights, by direction, previous unit and unit.

var<workgroup> state: array<f32, LANES>;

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
        for (var previous = 0; previous < LANES; previous++) {
            gates += bitcast<vec4<f32>>(parameters[(direction * LANES + previous) * LANES + unit]) * state[previous];
        }
        cell = sigmoid(gates.y) * cell + sigmoid(gates.x) * squash(gates.z);
        hidden = sigmoid(gates.w) * squash(cell);
        arena[own_state + row * PITCH] = bitcast<u32>(hidden);
    }
    arena[own_cell] = bitcast<u32>(cell);
}
