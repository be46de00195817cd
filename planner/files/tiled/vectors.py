"""Positions and displacements in pixels, as complex numbers."""

#: x + y * 1j. Since y points down, multiplying by 1j rotates a quarter turn clockwise.
type Vector = complex


def rotate_vector(vector: Vector, degrees: float) -> Vector:
    """Rotate `vector` clockwise about the origin. The result is exact for multiples of 90."""
    return vector * 1j ** (degrees % 360 / 90)


def scale_vector(vector: Vector, factors: Vector) -> Vector:
    """Multiply `vector` by `factors`, component by component."""
    return complex(vector.real * factors.real, vector.imag * factors.imag)


def swap_axes(vector: Vector) -> Vector:
    """Exchange the x and y of `vector`."""
    return complex(vector.imag, vector.real)


def round_number(value: float) -> float:
    """Remove floating-point error from `value` for output. A whole number becomes an int."""
    value = round(value, 6)
    return int(value) if value.is_integer() else value


def format_vector(vector: Vector, x_name: str = "x", y_name: str = "y") -> dict[str, float]:
    """Convert `vector` to two fields of the JSON form."""
    return {x_name: round_number(vector.real), y_name: round_number(vector.imag)}
