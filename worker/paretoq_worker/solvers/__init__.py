"""Pure maths on arrays. Modules under `compiled` import Numba, and only work too large for a short slot loads them."""
