// Each invocation loads each weight itself. The address is uniform, so AMD's chips use scalar loads and registers.

// import tile

fn place_among_fetchers() -> u32 {
    return 0;
}

fn fetch(depth: i32, place: u32) {}

fn weight(row: i32, depth: i32, column: i32, q: i32) -> vec4<u32> {
    return stored_weight(row, depth, column, q);
}
