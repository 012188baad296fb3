"""Arrays in, arrays out. A module with kernels imports Numba, so only work too large for a short slot loads one."""
