//! What an engine's loop needs: one submission to poll or wait for, and handles for any thread.

use lockstride::*;

use crate::harness::*;

on_both_backends!(a_submission_is_ready_once_it_has_run, polling_alone_sees_a_submission_through);

fn a_submission_is_ready_once_it_has_run(device: &Device) -> Outcome {
    let buffer = device.buffer(&[0_u32])?;
    let submit = |value| {
        let mut encoder = device.encoder();
        encoder.write_buffer(&buffer, &[value])?;
        let readback = encoder.read_buffer(&buffer)?;
        device.submit(encoder).map(|submission| (submission, readback))
    };
    let [(first, one), (second, two)] = [submit(1)?, submit(2)?];
    assert_ne!(first, second);
    second.wait(device)?;
    assert!(first.is_ready(device)? && second.is_ready(device)? && two.is_ready(device)?);
    assert_result_eq!([one.wait(device)?, two.wait(device)?], [[1], [2]]);
    Ok(())
}

fn polling_alone_sees_a_submission_through(device: &Device) -> Outcome {
    let mut encoder = device.encoder();
    let readback = encoder.read_buffer(&device.buffer(&[3_u32])?)?;
    let submission = device.submit(encoder)?;
    while !submission.is_ready(device)? {
        std::thread::yield_now();
    }
    assert!(readback.is_ready(device)?);
    Ok(())
}

#[test]
fn a_submission_belongs_to_its_device() -> Outcome {
    let desc = DeviceDesc::default().validation(Validation::Off);
    let [gl, vk] = BACKENDS.map(|backend| open(backend, &desc));
    let submission = gl.submit(gl.encoder())?;
    assert_fails(submission.wait(&vk), ErrorKind::Foreign, &["another device"]);
    assert_fails(submission.is_ready(&vk), ErrorKind::Foreign, &["another device"]);
    Ok(submission.wait(&gl)?)
}

#[test]
fn a_world_can_hold_every_handle() {
    fn holds<T: Send + Sync + 'static>() {}
    holds::<(Loader, Encoder, Submission, Readback<u8>, Timer, Timing, Error)>();
    holds::<(Buffer<*const u8>, Transient<u8>, IndexBuffer, Texture, Sampler)>();
    holds::<(Pipeline<*const u8>, Group<*const u8>, DynamicBindings, DynamicBlock, BlockField<f32>)>(
    );
    holds::<(Uniform<f32>, Sampler2D, runtime::Loaded<()>, SamplerDesc, PipelineDesc<'static>)>();
}
