// A block's shortcuts, for four channels of one output pixel.

// import bindings

// For each: whether the block has it, and its source's pairs of channels. UP is 1 where the source is half the size.
// DOWN_X and DOWN_Y are 1 where it is twice the size along that axis, and HALVE where it counts half.
override LINK0: bool;
override PAIRS0: i32;
override UP0: i32;
override DOWN_X0: i32;
override DOWN_Y0: i32;
override HALVE0: i32;
override LINK1: bool;
override PAIRS1: i32;
override UP1: i32;
override DOWN_X1: i32;
override DOWN_Y1: i32;
override HALVE1: i32;

fn four_values(at: i32, width: i32) -> vec4<i32> {
    return vec4(halves(arena[at]), halves(arena[at + width]));
}

fn shortcut(start: i32, pairs: i32, up: u32, down: vec2<u32>, at: vec3<i32>, output: vec2<i32>, pair: i32) -> vec4<i32> {
    let size = (output << down) >> vec2(up);
    let source = (at.xy << down) >> vec2(up);
    let first = start + ((at.z * size.y + source.y) * pairs + i32(u32(pair) % u32(pairs))) * size.x + source.x;
    var total = four_values(first, size.x);
    if down.y == 1 {
        let below = first + pairs * size.x;
        total += four_values(below, size.x);
        if down.x == 1 {
            total += four_values(first + 1, size.x) + four_values(below + 1, size.x);
        }
    }
    return total >> vec4(down.x + down.y);
}

// A leaky ReLU, the sources, and a second batch norm. Without shortcuts, the values are left as they are.
fn add_shortcuts(
    own: vec4<i32>, at: vec3<i32>, size: vec2<i32>, pair: i32, multipliers: vec4<i32>, biases: vec4<i32>,
) -> vec4<i32> {
    var value = own;
    if LINK0 {
        let first = shortcut(job.link0, PAIRS0, UP0, vec2(DOWN_X0, DOWN_Y0), at, size, pair);
        value = saturate16(max(value, value >> vec4(2)) + (first >> vec4(HALVE0)));
        if LINK1 {
            let second = shortcut(job.link1, PAIRS1, UP1, vec2(DOWN_X1, DOWN_Y1), at, size, pair);
            value = saturate16(value + (second >> vec4(HALVE1)));
        }
        value = saturate16((multipliers * value + biases) >> vec4(u32(job.merge_shift)));
    }
    return value;
}
