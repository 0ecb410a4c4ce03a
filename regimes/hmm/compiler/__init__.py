"""How kernels are compiled and kept on disk. All use of numba's private parts is here.

Kernels allocate nothing unless they say so. numba then counts no references, which shortens their
compilation, and loads them from disk without starting its compiler.

Scalar loops over rows index by `np.uintp`: with a signed index, numba tests for a negative one at
every access.
"""
