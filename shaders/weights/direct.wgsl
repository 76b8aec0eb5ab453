// Each invocation loads each weight itself.

const SHARES = false;

fn fetch(depth: i32, lane: i32) {}

fn weight(row: i32, depth: i32, step: i32, column: i32, q: i32) -> vec4<u32> {
    return stored_weight(row, depth + step, column, q);
}

fn weight_word(row: i32, depth: i32, step: i32, column: i32, q: i32, k: i32) -> u32 {
    return weight(row, depth, step, column, q)[k];
}
