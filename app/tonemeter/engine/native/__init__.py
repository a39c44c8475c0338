"""All that knows numba's insides: compiling, caching, intrinsics and SIMD."""
