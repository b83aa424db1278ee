"""One module per native library, named after it.

Each has `build(toolchain, tree, out)`, which turns the unpacked source `tree` into `out/include/`
and `out/library.a`, and `flags(abi)`, the options that runs record.
"""
