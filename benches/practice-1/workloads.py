"""Hard, legal inputs at the published limits of classic problems.

`WORKLOADS` gives each puzzle a function of a seeded `Random`. Where a judge does not limit the number of
cases, the maker's docstring says how many it writes.
"""
import json
import random
import sys
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

Symbol = TypeVar("Symbol")
Grid = list[list[str]]
Cell = tuple[int, int]
Maker = Callable[[random.Random], str]

WORKLOADS: dict[str, tuple[str, Maker]] = {}


def makes(stem: str) -> Callable[[Maker], Maker]:
    def register(maker: Maker) -> Maker:
        WORKLOADS[stem] = stem, maker
        return maker
    return register


def scatter(rng: random.Random, h: int, w: int, weights: dict[str, float]) -> Grid:
    return [rng.choices(list(weights), list(weights.values()), k=w) for _ in range(h)]


def uniform(rng: random.Random, h: int, w: int, low: int, high: int) -> list[list[int]]:
    return [rng.choices(range(low, high + 1), k=w) for _ in range(h)]


def text(grid: Sequence[Sequence[object]], gap: str = "") -> str:
    return "".join(gap.join(map(str, row)) + "\n" for row in grid)


def as_json(rows: object) -> str:
    return json.dumps(rows, separators=(",", ":")) + "\n"


def ints(grid: Grid) -> list[list[int]]:
    return [[int(symbol) for symbol in row] for row in grid]


def clear_corners(grid: Grid, floor: str, size: int = 6) -> Grid:
    for r in range(size):
        for c in range(size):
            grid[r][c] = grid[-1 - r][-1 - c] = floor
    return grid


def fence(grid: Grid, wall: str) -> Grid:
    for row in grid:
        row[0] = row[-1] = wall
    grid[0], grid[-1] = [wall] * len(grid[0]), [wall] * len(grid[0])
    return grid


def drop(rng: random.Random, grid: list[list[Symbol]], symbols: Iterable[Symbol], floor: Symbol) -> list[list[Symbol]]:
    free = [(r, c) for r, row in enumerate(grid) for c, symbol in enumerate(row) if symbol == floor]
    rng.shuffle(free)
    for symbol, (r, c) in zip(symbols, free):
        grid[r][c] = symbol
    return grid


def connected(rng: random.Random, n: int, floor: str, wall: str, walls: float) -> Grid:
    """An n by n board whose floor is one piece, and holds the first and the last corner."""
    while True:
        grid = clear_corners(scatter(rng, n, n, {floor: 1 - walls, wall: walls}), floor, 3)
        stride = n + 1
        fresh = [symbol == floor for row in [*grid, [wall] * n] for symbol in [*row, wall]]
        result = [wall] * len(fresh)
        queue, fresh[0] = [0], False
        for at in queue:
            result[at] = floor
            for to in (at - 1, at + 1, at - stride, at + stride):
                if fresh[to]:
                    fresh[to] = False
                    queue.append(to)
        if result[n * stride - 2] == floor:
            return [result[r * stride:r * stride + n] for r in range(n)]


def ends(grid: Grid, first: str, last: str) -> Grid:
    grid[0][0], grid[-1][-1] = first, last
    return grid


def serpentine(h: int, w: int) -> list[Cell]:
    """A corridor along every second row, joined at alternate ends."""
    path = []
    for r in range(0, h, 2):
        row = [(r, c) for c in range(w)][::-1 if r % 4 else 1]
        path += row + ([(r + 1, row[-1][1])] if r + 2 < h else [])
    return path


@makes("boj-16236-baby-shark")
def baby_shark(rng: random.Random) -> str:
    grid = uniform(rng, 20, 20, 1, 6)
    for r in range(9, 12):
        grid[r][9:12] = [1, 1, 1]
    grid[10][10] = 9
    return "20\n" + text(grid, " ")


@makes("boj-17144-fine-dust")
def fine_dust(rng: random.Random) -> str:
    grid = uniform(rng, 50, 50, 0, 1000)
    grid[24][0] = grid[25][0] = -1
    return "50 50 1000\n" + text(grid, " ")


@makes("boj-12100-2048")
def game_2048(rng: random.Random) -> str:
    return "20\n" + text([rng.choices([0] + [2 ** k for k in range(1, 11)], k=20) for _ in range(20)], " ")


@makes("boj-3190-snake")
def snake(rng: random.Random) -> str:
    """It eats 100 apples, and laps the rim until the 100 turns are used up."""
    apples = [(1, c) for c in range(2, 101)] + [(2, 100)]
    return "100\n100\n" + text(apples, " ") + "100\n" + text([(99 * i, "D") for i in range(1, 101)], " ")


@makes("boj-15683-cctv")
def cctv(rng: random.Random) -> str:
    grid = [[0] * 8 for _ in range(8)]
    for r, c in enumerate(rng.sample(range(8), 8)):
        grid[r][c] = rng.choice([1, 3, 3, 4])
    return "8 8\n" + text(drop(rng, grid, [6] * 4, 0), " ")


@makes("boj-16234-population")
def population(rng: random.Random) -> str:
    """A wave that moves one cell a day along a corridor: 1273 days of the 2000 allowed."""
    grid = [[100] * 50 for _ in range(50)]
    for i, (r, c) in enumerate(serpentine(50, 50)):
        grid[r][c] = [10, 12][i] if i < 2 else [13, 10][i % 2]
    return "50 2 2\n" + text(grid, " ")


@makes("boj-2573-iceberg")
def iceberg(rng: random.Random) -> str:
    return "300 300\n" + text([[10 * (100 <= r < 200 and 100 <= c < 200) for c in range(300)] for r in range(300)], " ")


@makes("boj-2638-cheese")
def cheese(rng: random.Random) -> str:
    return "100 100\n" + text(fence(scatter(rng, 100, 100, {"1": 99, "0": 1}), "0"), " ")


@makes("boj-17472-bridges")
def bridges(rng: random.Random) -> str:
    return "10 10\n" + text([[int(r % 4 < 2 and c not in range(3, 6 + r // 4)) for c in range(10)] for r in range(10)], " ")


@makes("boj-19238-taxi")
def taxi(rng: random.Random) -> str:
    places = [(r, c) for r in range(1, 21) for c in range(1, 21)]
    rides = [(*a, *rng.choice([b for b in places if b != a])) for a in rng.sample(places, 400)]
    return "20 400 500000\n" + text([[0] * 20] * 20, " ") + "10 10\n" + text(rides, " ")


@makes("boj-1981-narrowest-range")
def narrowest_range(rng: random.Random) -> str:
    grid = uniform(rng, 100, 100, 0, 200)
    for r in range(3):
        for c in range(3):
            grid[r][c] = grid[-1 - r][-1 - c] = 100
    return "100\n" + text(grid, " ")


@makes("boj-2933-mineral")
def mineral(rng: random.Random) -> str:
    """A solid block on one stem, which 40 throws cut; the rest chip the block."""
    grid = [["x" if r < 55 or c == 50 else "." for c in range(100)] for r in range(100)]
    heights = [2] * 40 + [rng.randint(10, 55) for _ in range(60)]
    return "100 100\n" + text(grid) + "100\n" + text([heights], " ")


@makes("boj-16920-expansion")
def expansion(rng: random.Random) -> str:
    grid = drop(rng, scatter(rng, 1000, 1000, {".": 80, "#": 20}), "123456789", ".")
    return "1000 1000 9\n1 2 3 1 2 3 1 2 3\n" + text(grid)


@makes("boj-1520-downhill")
def downhill(rng: random.Random) -> str:
    """A ridge leads to the goal; every other cell lies on a slope below it, and leads nowhere."""
    return "500 500\n" + text([[(9000 if r < 3 or c == 499 else 5000) - 3 * (r + c) + rng.randint(0, 2) for c in range(500)] for r in range(500)], " ")


@makes("boj-1987-alphabet")
def alphabet(rng: random.Random) -> str:
    """Equal letters lie far apart. One letter is missing, so no search can stop at 26."""
    return "20 20\n" + text([[chr(65 + (7 * r + c) % 25) for c in range(20)] for r in range(20)])


@makes("boj-14500-tetromino")
def tetromino(rng: random.Random) -> str:
    return "500 500\n" + text(uniform(rng, 500, 500, 1, 1000), " ")


@makes("leetcode-407-rain-water")
def rain_water(rng: random.Random) -> str:
    return as_json(uniform(rng, 200, 200, 0, 20000))


@makes("leetcode-329-increasing-path")
def increasing_path(rng: random.Random) -> str:
    return as_json([[1000 * (200 * r + (199 - c if r % 2 else c)) + rng.randint(0, 999) for c in range(200)] for r in range(200)])


@makes("leetcode-2812-safest-path")
def safest_path(rng: random.Random) -> str:
    return as_json(ints(clear_corners(scatter(rng, 400, 400, {"0": 99, "1": 1}), "0", 20)))


@makes("leetcode-675-golf-trees")
def golf_trees(rng: random.Random) -> str:
    heights = iter(rng.sample(range(2, 10 ** 9), 2500))
    return as_json([[next(heights) if s == "." else 0 for s in row] for row in connected(rng, 50, ".", "#", 0.1)])


@makes("leetcode-1210-snake-rotations")
def snake_rotations(rng: random.Random) -> str:
    return as_json(ints(clear_corners(scatter(rng, 100, 100, {"0": 95, "1": 5}), "0")))


@makes("leetcode-417-two-oceans")
def two_oceans(rng: random.Random) -> str:
    """A rough dome, so that water runs far."""
    return as_json([[90000 - 100 * (abs(r - 100) + abs(c - 100)) + rng.randint(0, 150) for c in range(200)] for r in range(200)])


@makes("leetcode-174-dungeon")
def dungeon(rng: random.Random) -> str:
    return as_json(uniform(rng, 200, 200, -1000, 400))


@makes("leetcode-1970-last-day")
def last_day(rng: random.Random) -> str:
    return "141\n141\n" + as_json(rng.sample([[r, c] for r in range(1, 142) for c in range(1, 142)], 141 * 141))


@makes("atcoder-abc348d-medicines")
def medicines(rng: random.Random) -> str:
    grid = ends(connected(rng, 200, ".", "#", 0.1), "S", "T")
    free = [(r + 1, c + 1) for r in range(200) for c in range(200) if grid[r][c] == "."]
    return "200 200\n" + text(grid) + "300\n1 1 40\n" + text([(*p, rng.randint(10, 40)) for p in rng.sample(free, 299)], " ")


@makes("atcoder-abc246e-bishop")
def bishop(rng: random.Random) -> str:
    return "1500\n1 1\n1500 1500\n" + text(clear_corners(scatter(rng, 1500, 1500, {".": 99, "#": 1}), "."))


@makes("atcoder-abc351d-magnets")
def magnets(rng: random.Random) -> str:
    return "1000 1000\n" + text(scatter(rng, 1000, 1000, {".": 95, "#": 5}))


@makes("codeforces-1063b-labyrinth")
def labyrinth(rng: random.Random) -> str:
    grid = scatter(rng, 2000, 2000, {".": 75, "*": 25})
    for r in range(995, 1005):
        grid[r][995:1005] = "." * 10
    return "2000 2000\n1000 1000\n900 800\n" + text(grid)


@makes("codeforces-877d-energy-drinks")
def energy_drinks(rng: random.Random) -> str:
    return "1000 1000 500\n" + text(clear_corners(scatter(rng, 1000, 1000, {".": 99, "#": 1}), ".")) + "1 1 1000 1000\n"


@makes("codeforces-1613e-crazy-robot")
def crazy_robot(rng: random.Random) -> str:
    grid = [["#"] * 1000 for _ in range(1000)]
    for r, c in serpentine(1000, 1000):
        grid[r][c] = "."
    grid[0][0] = "L"
    return "1\n1000 1000\n" + text(grid)


@makes("codeforces-598d-museum")
def museum(rng: random.Random) -> str:
    grid = fence(scatter(rng, 1000, 1000, {".": 62, "*": 38}), "*")
    free = [(r + 1, c + 1) for r in range(1000) for c in range(1000) if grid[r][c] == "."]
    return "1000 1000 100000\n" + text(grid) + text(rng.choices(free, k=100000), " ")


@makes("cses-1638-grid-paths")
def grid_paths(rng: random.Random) -> str:
    return "1000\n" + text(clear_corners(scatter(rng, 1000, 1000, {".": 90, "*": 10}), "."))


if __name__ == "__main__":
    print(WORKLOADS[sys.argv[1]][1](random.Random(int(sys.argv[2]))), end="")
