"""Seeds, and random sampling that gives the same results on every platform.

Python keeps only `Random.random()` stable between versions, and numpy only the raw output of
PCG64, so every function here is built on those two.
"""

import bisect
import numbers
from collections.abc import Iterable, Sequence
from random import Random, SystemRandom

import numpy as np
from numpy.typing import NDArray

from planner.errors import PlanError
from planner.validation import MAX_BITS, format_value

type Seed = int | str

# Generated seeds stay exact in languages whose only numeric type is a double.
_SEED_RANGE = 2**53


def validate_seed(seed: object) -> Seed:
    """Return `seed` as a built-in int or str, or a new random seed if it is None."""
    if seed is None:
        return SystemRandom().randrange(_SEED_RANGE)
    if isinstance(seed, str):
        return str.__str__(seed)
    if isinstance(seed, (int, numbers.Integral)) and not isinstance(seed, bool):
        if int(seed).bit_length() > MAX_BITS:
            raise PlanError(f"seed may have at most {MAX_BITS} bits: use a smaller number")
        return int(seed)
    raise PlanError(f"seed must be an integer or a string, such as 42, not {format_value(seed)}")


def create_rng(seed: Seed, purpose: str) -> Random:
    """Return an independent generator for `seed` and `purpose`. Seeds 5, -5 and "5" all differ."""
    seed_type = "text" if isinstance(seed, str) else "number"
    return Random(f"{purpose}/{seed_type}/{seed}".encode(errors="surrogatepass"))


def derive_seed(seed: Seed, purpose: str) -> int:
    """Return a new seed that is determined by `seed` and `purpose`."""
    return int(create_rng(seed, purpose).random() * _SEED_RANGE)


def choose_integer(rng: Random, minimum: int, maximum: int) -> int:
    """Return a random integer from `minimum` to `maximum`, inclusive."""
    return minimum + int(rng.random() * (maximum - minimum + 1))


def choose_item[T](rng: Random, items: Sequence[T]) -> T:
    """Return a random element of `items`."""
    return items[int(rng.random() * len(items))]


def pop_random_item[T](rng: Random, items: list[T]) -> T:
    """Remove and return a random element of `items`. The last element moves to its index."""
    index = choose_integer(rng, 0, len(items) - 1)
    item, items[index] = items[index], items[-1]
    items.pop()
    return item


def choose_weighted_index(rng: Random, cumulative_weights: Sequence[float]) -> int:
    """Return a random index of `cumulative_weights`, in proportion to that index's weight."""
    return bisect.bisect(cumulative_weights, rng.random() * cumulative_weights[-1])


def shuffle_copy[T](rng: Random, items: Iterable[T]) -> list[T]:
    """Return a new list of `items` in random order."""
    return sorted(items, key=lambda _: rng.random())


def generate_white_noise(rng: Random, height: int, width: int) -> NDArray[np.uint8]:
    """Return an array of independent random bytes with shape (`height`, `width`)."""
    words = np.random.PCG64(int(rng.random() * _SEED_RANGE)).random_raw(height * width // 8 + 1)
    return words.astype("<u8", copy=False).view(np.uint8)[: height * width].reshape(height, width)
