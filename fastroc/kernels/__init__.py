"""numba loops on contiguous arrays that the layers above have checked."""
