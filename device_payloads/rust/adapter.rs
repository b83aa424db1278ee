//! The adapter of a user's crate, which is known here as `own`. See native/adapter.h.
use std::ffi::{c_char, c_long, c_void, CStr};
use std::{ptr, slice};

/// From a nonce, associated data and an input, it writes an output and says how long that is.
type Call = Box<dyn FnMut(&[u8], &[u8], &[u8], &mut [u8]) -> Option<usize>>;

const REFUSED: c_long = -1;
/// What any output has room for: a digest, or else this much more than a cipher's input.
const DIGEST_BYTES: usize = 1024;
const ADDED_BYTES: usize = 512;
/// Other outputs have no known bound, so they are copied from a buffer this much longer.
const BUFFERED_BYTES: usize = 32 << 10;

#[repr(C)]
#[derive(Clone, Copy)]
struct Bytes {
    data: *const u8,
    size: usize,
}

/// Only the start of `task`.
#[repr(C)]
pub struct Task {
    algorithm: *const c_char,
    family: *const c_char,
    _traits: [*const c_char; 4],
    operation: *const c_char,
    _key_bits: usize,
    nonce_bytes: usize,
    _tag_bytes: usize,
    _mask_digest: *const c_char,
    _iterations: usize,
    associated: Bytes,
}

#[repr(C)]
struct Message {
    nonce: *const u8,
    data: Bytes,
}

type Once = unsafe extern "C" fn(*mut c_void, &Message, *mut u8) -> c_long;

#[repr(C)]
pub struct Instance {
    _once_state_release_unsupported_error: [*const c_void; 5],
    share_key: Option<unsafe extern "C" fn(*mut c_void) -> bool>,
    _piece: *const c_void,
}

extern "C" {
    fn key_part(name: *const c_char) -> Bytes;
    fn set_key_part(name: *const c_char, data: *const u8, size_bytes: usize);
    fn ready(once: Once, state: *mut c_void, release: unsafe extern "C" fn(*mut c_void)) -> Instance;
    fn unsupported(reason: *const c_char) -> Instance;
}

/// The standard library for glibc calls these by names that end in 64, which musl does not have.
#[cfg(target_env = "gnu")]
mod large_files {
    macro_rules! forward {
        ($jump:literal) => {
            std::arch::global_asm!(
                ".irp name, fstat, fstatat, ftruncate, lseek, lstat, mmap, open, openat, pread, \
                 pwrite, readdir, sendfile, stat",
                r".pushsection .text.\name\()64",
                ".balign 4",
                r".weak \name\()64",
                concat!(r"\name\()64: ", $jump, r" \name"),
                ".popsection",
                ".endr",
            );
        };
    }
    #[cfg(target_arch = "x86_64")]
    forward!("jmp");
    #[cfg(target_arch = "aarch64")]
    forward!("b");
}

struct State {
    call: Call,
    nonce_bytes: usize,
    associated: Bytes,
    buffer: Vec<u8>,
    /// Of a generated key: its length, its public half's, and the name of its other half.
    key_bytes: usize,
    point_bytes: usize,
    secret_name: &'static CStr,
}

unsafe fn view<'a>(bytes: Bytes) -> &'a [u8] {
    match bytes.size {
        0 => &[],
        size => slice::from_raw_parts(bytes.data, size),
    }
}

unsafe fn call(state: *mut c_void, input: &Message, output: *mut u8, room_bytes: usize) -> c_long {
    let state = &mut *state.cast::<State>();
    let nonce = view(Bytes { data: input.nonce, size: state.nonce_bytes });
    let output = slice::from_raw_parts_mut(output, room_bytes);
    let written = (state.call)(nonce, view(state.associated), view(input.data), output);
    written.filter(|size| *size <= room_bytes).map_or(REFUSED, |size| size as c_long)
}

unsafe extern "C" fn digest(state: *mut c_void, input: &Message, output: *mut u8) -> c_long {
    call(state, input, output, DIGEST_BYTES)
}

unsafe extern "C" fn cipher(state: *mut c_void, input: &Message, output: *mut u8) -> c_long {
    call(state, input, output, input.data.size + ADDED_BYTES)
}

unsafe fn into_buffer(state: *mut c_void, input: &Message) -> (*const u8, c_long) {
    let own = &mut *state.cast::<State>();
    let room_bytes = input.data.size + 3 * own.point_bytes + BUFFERED_BYTES;
    if own.buffer.len() < room_bytes {
        own.buffer = vec![0; room_bytes];
    }
    let buffer = own.buffer.as_mut_ptr();
    (buffer, call(state, input, buffer, room_bytes))
}

unsafe extern "C" fn other(state: *mut c_void, input: &Message, output: *mut u8) -> c_long {
    let (buffer, written) = into_buffer(state, input);
    ptr::copy_nonoverlapping(buffer, output, written.max(0) as usize);
    written
}

unsafe extern "C" fn generate(state: *mut c_void, input: &Message, _: *mut u8) -> c_long {
    let (_, written) = into_buffer(state, input);
    (*state.cast::<State>()).key_bytes = written.max(0) as usize;
    written.min(0)
}

unsafe extern "C" fn share_key(state: *mut c_void) -> bool {
    let state = &*state.cast::<State>();
    let Some(secret_bytes) = state.key_bytes.checked_sub(state.point_bytes) else { return false };
    set_key_part(state.secret_name.as_ptr(), state.buffer.as_ptr(), secret_bytes);
    if state.point_bytes > 0 {
        set_key_part(c"point".as_ptr(), state.buffer[secret_bytes..].as_ptr(), state.point_bytes);
    }
    true
}

unsafe extern "C" fn release(state: *mut c_void) {
    drop(Box::from_raw(state.cast::<State>()));
}

#[no_mangle]
pub extern "C" fn adapter_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

#[no_mangle]
pub unsafe extern "C" fn adapter_setup(job: &Task) -> Instance {
    let text = |fact| CStr::from_ptr(fact).to_str().unwrap_or_default();
    let part = |name: &CStr| view(key_part(name.as_ptr()));
    let names = [c"secret", c"seed", c"private"];
    let secret_name = names.into_iter().find(|name| !part(name).is_empty()).unwrap_or(names[0]);
    let (point, operation) = (part(c"point"), text(job.operation));
    let made: Option<Call> = own::setup(text(job.algorithm), operation, part(secret_name), point);
    let Some(call) = made else {
        return unsupported(c"the adapter has no call for it".as_ptr());
    };
    let once: Once = match text(job.family) {
        _ if operation == "keygen" => generate,
        "hash" | "mac" => digest,
        "aead" | "cipher" => cipher,
        _ => other,
    };
    let state = State {
        call,
        nonce_bytes: job.nonce_bytes,
        associated: job.associated,
        buffer: Vec::new(),
        key_bytes: 0,
        point_bytes: point.len(),
        secret_name,
    };
    let instance = ready(once, Box::into_raw(Box::new(state)).cast(), release);
    Instance { share_key: Some(share_key), ..instance }
}
