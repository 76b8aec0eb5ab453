// The recurrent part of a bidirectional LSTM, for up to STEPS steps from `job.first_step`.
// A workgroup has one direction of one image, and an invocation one hidden unit.
//
// `job.input` has the sums of the four gates by row, direction and unit, with the features' part already added.
// The states go into the rows at `job.results`, after the features. The cells wait at `job.scratch` between
// dispatches. Parameters: the four gates' weights by quad of previous units, direction and unit, then their shifts.
// The fixed-point arithmetic is that of `src/engine/model/gates.rs`.

// import products

override FEATURE_QUADS: i32;
override STEPS: i32;

const STATE_QUADS = LANES / 4;
const PITCH = FEATURE_QUADS + 2 * STATE_QUADS;

var<workgroup> states: array<i32, LANES>;
var<workgroup> split_states: array<vec2<u32>, STATE_QUADS>;

// From 10 fractional bits to 14.
fn fixed_tanh(x: vec4<i32>) -> vec4<i32> {
    const TEN = vec4(10u);
    let t = min(abs(x), vec4(4608));
    let slope = -66102 + (((-24887 + (((13933 + ((-1762 * t) >> TEN)) * t) >> TEN)) * t) >> TEN);
    let root = 32768 + ((slope * t) >> vec4(13u));
    let square = (root * root) >> vec4(15u);
    let magnitude = 16384 - ((square * square) >> vec4(16u));
    return select(magnitude, -magnitude, x < vec4(0));
}

fn row_of(image: i32, direction: i32, step: i32) -> i32 {
    return image * job.width + select(step, job.width - 1 - step, direction == 1);
}

@compute @workgroup_size(LANES)
fn main(@builtin(workgroup_id) workgroup: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let assignment = take_job(workgroup);
    let image = i32(assignment.workgroup);
    let direction = i32(workgroup.y);
    let unit = i32(lane);
    let column = direction * LANES + unit;
    let own_quad = job.results + 2 * (FEATURE_QUADS + direction * STATE_QUADS + unit);
    let own_cell = job.scratch + 2 * image * LANES + column;
    let shifts = parameters[STATE_QUADS * 2 * LANES + column];

    var cell = 0;
    if job.first_step > 0 {
        cell = bitcast<i32>(arena[own_cell]);
    }
    if unit < STATE_QUADS {
        split_states[unit] = split(vec4(0));
        if job.first_step > 0 {
            split_states[unit] = load_quad(own_quad + 2 * PITCH * row_of(image, direction, job.first_step - 1));
        }
    }
    // From `jobs`, since a loop with a barrier may not depend on a private variable.
    let first = jobs[assignment.job].first_step;
    for (var step = first; step < min(first + STEPS, jobs[assignment.job].width); step++) {
        workgroupBarrier();
        let row = row_of(image, direction, step);
        let at = job.input + 4 * (2 * LANES * row + column);
        var sums = bitcast<vec4<i32>>(vec4(load_quad(at), load_quad(at + 2)));
        for (var quad = 0; quad < STATE_QUADS; quad++) {
            sums += products(parameters[quad * 2 * LANES + column], split_states[quad]);
        }
        // The input, forget, cell and output gates.
        let tanhs = fixed_tanh(saturate16(sums >> shifts) * vec4(2, 2, 4, 2));
        let sigmoids = (16384 + tanhs) >> vec4(1u);
        cell = clamp((sigmoids.y * cell + ((sigmoids.x * tanhs.z) >> 4) + (1 << 13)) >> 14, -65536, 65536);
        states[unit] = (sigmoids.w * fixed_tanh(vec4(cell)).x + (1 << 19)) >> 20;
        workgroupBarrier();
        if unit < STATE_QUADS {
            let quad = split(vec4(states[4 * unit], states[4 * unit + 1], states[4 * unit + 2], states[4 * unit + 3]));
            split_states[unit] = quad;
            store_quad(own_quad + 2 * PITCH * row, quad);
        }
    }
    arena[own_cell] = bitcast<u32>(cell);
}
