//! The AEAD and the signature of toy.py.
use std::{fs::File, io::Read};

pub type Call = Box<dyn FnMut(&[u8], &[u8], &[u8], &mut [u8]) -> Option<usize>>;

fn mix(value: u64, data: &[u8]) -> u64 {
    data.iter().fold(value, |value, byte| {
        let value = (value ^ u64::from(*byte)).wrapping_mul(0x9e3779b97f4a7c15);
        value ^ value >> 29
    })
}

fn put(output: &mut [u8], at: usize, value: u64) -> Option<usize> {
    output[at..at + 8].copy_from_slice(&value.to_le_bytes());
    Some(at + 8)
}

pub fn setup(_: &str, operation: &str, key: &[u8], public: &[u8]) -> Option<Call> {
    let (keyed, paired, seals) = (mix(1, key), mix(1, public), operation == "encrypt");
    Some(match operation {
        "keygen" => Box::new(|_, _, _, output| {
            File::open("/dev/urandom").ok()?.read_exact(&mut output[..8]).ok()?;
            put(output, 8, mix(1, &output[..8]))
        }),
        "sign" => Box::new(move |_, _, input, output| {
            put(output, 0, mix(mix(1, &keyed.to_le_bytes()), input))
        }),
        "verify" => Box::new(move |_, _, input, _| {
            let (text, signature) = input[..input.len() - 2].split_at(input.len() - 10);
            (mix(paired, text).to_le_bytes() == signature).then_some(0)
        }),
        _ => Box::new(move |nonce, associated, input, output| {
            let size = input.len() - if seals { 0 } else { 8 };
            let (seed, mut stream) = (mix(keyed, nonce), mix(keyed, nonce));
            for at in 0..size {
                stream = mix(stream, b"k");
                output[at] = input[at] ^ stream as u8;
            }
            let tag = mix(mix(seed, associated), if seals { &output[..size] } else { &input[..size] });
            if seals {
                return put(output, size, tag);
            }
            (tag.to_le_bytes() == input[size..]).then_some(size)
        }),
    })
}
