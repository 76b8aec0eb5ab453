//! The machine's popcount peak: XOR, count and add on registers alone, in GMAC/s. A bit counted is one MAC.
//! It prints a JSON line for one CPU thread, and one for the best adapter.

use std::hint::black_box;
use std::time::Instant;

use bcednet::wgpu;
use serde_json::json;

/// The best rate of five calls, each of which counts this many bits.
fn rate(bits: u64, mut run: impl FnMut()) -> f64 {
    let time = |_| {
        let start = Instant::now();
        run();
        start.elapsed().as_secs_f64()
    };
    bits as f64 / 1e9 / (0..5).map(time).fold(f64::MAX, f64::min)
}

/// Eight of the widest registers, which hides the latency of each step.
const WORDS: usize = 128;
const ROUNDS: u32 = 5_000_000;

#[inline(always)]
fn count() {
    let (weights, mut totals) = (black_box([0x9e37_79b9u32; WORDS]), [0u32; WORDS]);
    for round in 0..black_box(ROUNDS) {
        for (total, weight) in totals.iter_mut().zip(weights) {
            *total += (weight ^ round).count_ones();
        }
    }
    black_box(totals);
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx512vpopcntdq")]
fn count_avx512() {
    count();
}

#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn count_avx2() {
    count();
}

const SHADER: &str = "
    @group(0) @binding(0) var<storage, read_write> words: array<mat4x4<f32>>;

    @compute @workgroup_size(64)
    fn main(@builtin(global_invocation_id) id: vec3<u32>) {
        var totals: array<vec4<u32>, 4>;
        let own = words[id.x];
        for (var round = 0u; round < 8192; round++) {
            totals[0] += countOneBits(bitcast<vec4<u32>>(own[0]) ^ vec4(round));
            totals[1] += countOneBits(bitcast<vec4<u32>>(own[1]) ^ vec4(round));
            totals[2] += countOneBits(bitcast<vec4<u32>>(own[2]) ^ vec4(round));
            totals[3] += countOneBits(bitcast<vec4<u32>>(own[3]) ^ vec4(round));
        }
        words[id.x] = mat4x4(vec4f(totals[0]), vec4f(totals[1]), vec4f(totals[2]), vec4f(totals[3]));
    }";

fn gpu_rate(adapter: &wgpu::Adapter) -> f64 {
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default())).expect("a device");
    let workgroups: u32 = if bcednet::is_hardware(adapter) { 1 << 13 } else { 1 << 7 };
    let source = wgpu::ShaderSource::Wgsl(SHADER.into());
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let (size, usage) = (u64::from(workgroups) * 64 * 64, wgpu::BufferUsages::STORAGE);
    let buffer =
        device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
    let (layout, entries) = (
        &pipeline.get_bind_group_layout(0),
        &[wgpu::BindGroupEntry { binding: 0, resource: buffer.as_entire_binding() }],
    );
    let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries });
    rate(8 * size * 8192, || {
        let mut encoder = device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&pipeline);
        pass.set_bind_group(0, &bindings, &[]);
        pass.dispatch_workgroups(workgroups, 1, 1);
        drop(pass);
        queue.submit([encoder.finish()]).expect("the device takes the work");
        device.poll(wgpu::PollType::wait_indefinitely()).expect("the device finishes");
    })
}

fn main() {
    for simd in bcednet::Simd::available() {
        let run = || match simd.name() {
            // SAFETY: a kernel is only available where the processor has its instructions.
            #[cfg(target_arch = "x86_64")]
            "avx512" => unsafe { count_avx512() },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            "avx2" => unsafe { count_avx2() },
            _ => count(),
        };
        println!(
            "{}",
            json!({"device": simd.name(), "peak": rate(32 * WORDS as u64 * u64::from(ROUNDS), run)})
        );
    }
    for adapter in bcednet::adapters().iter().take(1) {
        println!("{}", json!({"device": "gpu", "peak": gpu_rate(adapter)}));
    }
}
