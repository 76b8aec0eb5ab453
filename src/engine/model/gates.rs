//! An LSTM's step in fixed point, in a form that vectorises. `shaders/lstm.wgsl` has the same arithmetic.

/// The cell saturates at ±64, with 10 fractional bits.
const MAX_CELL: i32 = 1 << 16;

/// From 10 fractional bits to 14, within 0.0015. A quartic gives the fourth root of 1 − tanh |x|.
#[inline(always)]
fn tanh(x: i32) -> i32 {
    let t = x.abs().min(4608);
    let slope = -66102 + (((-24887 + (((13933 + ((-1762 * t) >> 10)) * t) >> 10)) * t) >> 10);
    let root = 32768 + ((slope * t) >> 13);
    let square = (root * root) >> 15;
    let magnitude = 16384 - ((square * square) >> 16);
    if x < 0 { -magnitude } else { magnitude }
}

/// From 8 fractional bits to 14.
#[inline(always)]
fn sigmoid(x: i32) -> i32 {
    (16384 + tanh(2 * x)) >> 1
}

/// Updates one unit's `cell`, and returns its state. The gates and the state have 8 fractional bits.
#[inline(always)]
pub(crate) fn lstm_step(cell: &mut i32, input: i16, forget: i16, candidate: i16, output: i16) -> i16 {
    let added = (sigmoid(input.into()) * tanh(4 * i32::from(candidate))) >> 4;
    *cell = ((sigmoid(forget.into()) * *cell + added + (1 << 13)) >> 14).clamp(-MAX_CELL, MAX_CELL);
    ((sigmoid(output.into()) * tanh(*cell) + (1 << 19)) >> 20) as i16
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tanh_is_close_on_every_input() {
        for x in -(1 << 17)..=1 << 17 {
            assert!((f64::from(tanh(x)) / 16384.0 - (f64::from(x) / 1024.0).tanh()).abs() < 0.0015, "{x}");
        }
    }

    #[test]
    fn a_step_follows_the_float_equations() {
        let gates = [i16::MIN, -700, -90, 0, 33, 400, i16::MAX];
        let sigmoid = |x: i16| 1.0 / (1.0 + (-f64::from(x) / 256.0).exp());
        for at in 0..gates.len().pow(4) {
            let [input, forget, candidate, output] = [1, 7, 49, 343].map(|pitch| gates[at / pitch % 7]);
            for mut cell in [-MAX_CELL, -2000, 0, 700, MAX_CELL] {
                let added = sigmoid(input) * (f64::from(candidate) / 256.0).tanh();
                let expected = sigmoid(output) * (sigmoid(forget) * f64::from(cell) / 1024.0 + added).tanh();
                let state = lstm_step(&mut cell, input, forget, candidate, output);
                assert!((f64::from(state) / 256.0 - expected).abs() < 0.01, "{at}");
            }
        }
    }
}
