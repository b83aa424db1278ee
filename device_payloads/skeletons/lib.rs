use sha2::{Digest, Sha256};

/// What is timed. From a nonce, associated data and an input, it writes an output and returns its
/// length. It returns None to refuse a forgery.
pub type Call = Box<dyn FnMut(&[u8], &[u8], &[u8], &mut [u8]) -> Option<usize>>;

/// Says what the crate can do. The key is a secret or a private one, and `_public` its other half.
pub fn setup(algorithm: &str, _operation: &str, _key: &[u8], _public: &[u8]) -> Option<Call> {
    if algorithm != "sha-256" {
        return None;
    }
    Some(Box::new(|_nonce, _associated, input, output| {
        output[..32].copy_from_slice(&Sha256::digest(input));
        Some(32)
    }))
}
