// Counting bits through carry-save adders, where a popcount costs four three-input logic operations.
//
// A running parity takes in each tap with one such operation, the tap's own XOR or AND included, and one more gives
// the carries of a pair. Nine words take 15 operations and 4 popcounts, or if MERGED 10 and 3.

// import merged

// Whether it has the four words of a 1×1 filter.
override STACKED: bool;

// The carries from adding two words to a parity, given that parity before, between and after them.
fn carries(before: vec4<u32>, between: vec4<u32>, after: vec4<u32>) -> vec4<u32> {
    return (before & ~between) | (between & ~after);
}

fn add_set_bits(sum: vec4<u32>, w: array<vec4<u32>, TAPS>) -> vec4<u32> {
    var parity = w;
    for (var n = 1; n < TAPS; n++) { // unroll
        parity[n] ^= parity[n - 1];
    }
    if MERGED {
        let twos = carries(parity[3], parity[5], parity[7]);
        return sum + countOneBits(parity[7]) + countOneBits(w[8]) + 2 * countOneBits(twos);
    } else {
        if STACKED {
            let twos = carries(parity[0], parity[1], parity[2]);
            return sum + countOneBits(parity[2]) + countOneBits(w[3]) + 2 * countOneBits(twos);
        } else {
            let a = carries(parity[0], parity[1], parity[2]);
            let b = carries(parity[2], parity[3], parity[4]);
            let c = carries(parity[4], parity[5], parity[6]);
            let d = carries(parity[6], parity[7], parity[8]);
            let twos = countOneBits(a ^ b ^ c) + countOneBits(d) + 2 * countOneBits((a & b) | ((a | b) & c));
            return sum + countOneBits(parity[8]) + 2 * twos;
        }
    }
}
