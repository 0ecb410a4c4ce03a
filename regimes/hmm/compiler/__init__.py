"""How kernels are compiled and kept on disk.

Kernels index by `np.uintp`: with a signed index, numba tests for a negative one at every access,
and the loop does not vectorise.
"""
