// Counting bits where a popcount costs no more than a logic operation.

// import merged

fn add_set_bits(sum: vec4<u32>, w: array<vec4<u32>, TAPS>) -> vec4<u32> {
    var total = sum;
    if MERGED {
        total += countOneBits(w[0] | w[1] | w[2] | w[3]);
        total += countOneBits(w[4] | w[5]);
        total += countOneBits(w[6] | w[7]);
        total += countOneBits(w[8]);
    } else {
        for (var n = 0; n < TAPS; n++) { // unroll
            total += countOneBits(w[n]);
        }
    }
    return total;
}
