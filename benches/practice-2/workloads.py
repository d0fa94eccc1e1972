"""Hard, legal inputs at the published limits of classic problems with odd numbers.

`WORKLOADS` gives each puzzle a function of a seeded `Random`. A maker's second parameter, where it has one,
scales the input down for checks of agreement. Where a judge allows many cases, the docstring says how many it writes.
"""
import json
import random
import sys
from collections.abc import Callable, Iterable, Sequence

Grid = list[list[str]]
Maker = Callable[[random.Random], str]

WORKLOADS: dict[str, tuple[str, Maker]] = {}
SIDES = [(-1, 0), (1, 0), (0, 1), (0, -1)]


def makes(stem: str) -> Callable[[Maker], Maker]:
    def register(maker: Maker) -> Maker:
        WORKLOADS[stem] = stem, maker
        return maker
    return register


def scatter(rng: random.Random, h: int, w: int, weights: dict) -> list[list]:
    return [rng.choices(list(weights), list(weights.values()), k=w) for _ in range(h)]


def uniform(rng: random.Random, h: int, w: int, low: int, high: int) -> list[list[int]]:
    return [rng.choices(range(low, high + 1), k=w) for _ in range(h)]


def text(grid: Iterable[Sequence[object]], gap: str = "") -> str:
    return "".join(gap.join(map(str, row)) + "\n" for row in grid)


def as_json(rows: object) -> str:
    return json.dumps(rows, separators=(",", ":")) + "\n"


def named(**values: object) -> str:
    return ", ".join(f"{name} = {as_json(value).strip()}" for name, value in values.items()) + "\n"


def clear_corners(grid: list[list], floor: object, size: int = 6) -> list[list]:
    size = min(size, max(1, len(grid) // 4))
    for r in range(size):
        for c in range(size):
            grid[r][c] = grid[-1 - r][-1 - c] = floor
    return grid


def places(h: int, w: int) -> list[tuple[int, int]]:
    return [(r, c) for r in range(h) for c in range(w)]


@makes("boj-16973-rectangle")
def rectangle(rng: random.Random, n: int = 1000) -> str:
    """A side of n / 20, among as many single walls as leave a winding way."""
    side = max(2, n // 20)
    grid = [[0] * n for _ in range(n)]
    for _ in range(n * n // side ** 2 * 2 // 5):
        r, c = rng.randrange(n), rng.randrange(n)
        grid[r][c] = int(max(r, c) >= 3 * side and min(r, c) < n - 3 * side)
    return f"{n} {n}\n" + text(grid, " ") + f"{side} {side} 1 1 {n - side + 1} {n - side + 1}\n"


@makes("boj-1103-coin-game")
def coin_game(rng: random.Random, n: int = 50) -> str:
    """One long way, grown so that no jump leads back to an earlier cell; all other cells are holes."""
    def targets(at: tuple[int, int], k: int) -> list[tuple[int, int]]:
        return [(at[0] + k * y, at[1] + k * x) for y, x in SIDES if 0 <= at[0] + k * y < n and 0 <= at[1] + k * x < n]

    def options(at: tuple[int, int]) -> list[tuple[int, tuple[int, int]]]:
        found = [(k, to) for k in range(1, 10) if not any(t in digit for t in targets(at, k)) for to in targets(at, k)]
        return rng.sample(found, len(found))

    digit, best = {}, {(0, 0): 1}
    stack = [((0, 0), options((0, 0)))]
    for _ in range(8 * n * n):
        at, rest = stack[-1]
        if rest:
            digit[at], to = rest.pop()
            stack.append((to, options(to)))
            if len(digit) > len(best):
                best = dict(digit)
        elif len(stack) > 1:
            digit.pop(stack.pop()[0], None)
    return f"{n} {n}\n" + text([best.get((r, c), "H") for c in range(n)] for r in range(n))


@makes("boj-2917-wolf-hunter")
def wolf_hunter(rng: random.Random, n: int = 500) -> str:
    grid = clear_corners(scatter(rng, n, n, {".": 99, "+": 1}), ".", 30)
    grid[0][0], grid[-1][-1], grid[n // 2][n // 2] = "V", "J", "+"
    return f"{n} {n}\n" + text(grid)


@makes("boj-16985-stacked-maze")
def stacked_maze(rng: random.Random) -> str:
    """Five plates, shuffled and turned, that are as open as they can be without a way of 12 steps, at which a contestant would stop."""
    plates = [plate.split() for plate in (
        "01101 11011 11011 01000 10111",
        "01101 11010 11011 11010 01001",
        "10010 01001 10111 11000 01010",
        "11101 00101 11011 11100 10101",
        "10101 00010 11001 00010 10101",
    )]
    for i in rng.choices(range(5), k=20):
        plates[i] = ["".join(row) for row in zip(*plates[i][::-1])]
    return "".join(text(plate, " ") for plate in rng.sample(plates, 5))


@makes("boj-17143-fishing-king")
def fishing_king(rng: random.Random, n: int = 100) -> str:
    sizes = rng.sample(range(1, 10001), n * n)
    sharks = [(r + 1, c + 1, rng.randint(0, 1000), rng.randint(1, 4), z) for (r, c), z in zip(places(n, n), sizes)]
    return f"{n} {n} {n * n}\n" + text(rng.sample(sharks, n * n), " ")


@makes("boj-14499-rolling-die")
def rolling_die(rng: random.Random, n: int = 20) -> str:
    grid = uniform(rng, n, n, 0, 9)
    grid[n // 2][n // 2] = 0
    return f"{n} {n} {n // 2} {n // 2} {50 * n}\n" + text(grid, " ") + text(uniform(rng, 1, 50 * n, 1, 4), " ")


@makes("boj-17837-new-game-2")
def new_game(rng: random.Random, n: int = 12) -> str:
    """Of 10 * n games, the one that ends latest."""
    def turns(grid: list[list[int]], pieces: list[tuple[int, int, int]]) -> int:
        at, way = [(r, c) for r, c, _ in pieces], [[(0, 1), (0, -1), (-1, 0), (1, 0)][d] for _, _, d in pieces]
        colour = {(r, c): grid[r][c] for r, c in places(n, n) if grid[r][c] < 2}
        pile, seen = {p: [i] for i, p in enumerate(at)}, set()
        for turn in range(1, 1001):
            for i in range(len(at)):
                (r, c), (y, x) = at[i], way[i]
                if (r + y, c + x) not in colour:
                    y, x = way[i] = -y, -x
                if (to := (r + y, c + x)) in colour:
                    j = pile[r, c].index(i)
                    moved, pile[r, c] = pile[r, c][j:], pile[r, c][:j]
                    pile.setdefault(to, []).extend(moved[::-1] if colour[to] else moved)
                    for k in moved:
                        at[k] = to
                    if len(pile[to]) >= 4:
                        return turn
            if (state := (*at, *way)) in seen:
                break
            seen.add(state)
        return -1

    k = min(n, 10)
    games = [(scatter(rng, n, n, {0: 60, 1: 35, 2: 5}), [(*p, rng.randrange(4)) for p in rng.sample(places(n, n), k)]) for _ in range(10 * n)]
    grid, pieces = max(games, key=lambda game: turns(*game))
    return f"{n} {k}\n" + text(grid, " ") + text([[x + 1 for x in piece] for piece in pieces], " ")


@makes("boj-20057-tornado")
def tornado(rng: random.Random, n: int = 499) -> str:
    n |= 1
    grid = uniform(rng, n, n, 0, 1000)
    grid[n // 2][n // 2] = 0
    return f"{n}\n" + text(grid, " ")


@makes("boj-21609-shark-school")
def shark_school(rng: random.Random, n: int = 20) -> str:
    return f"{n} 5\n" + text(scatter(rng, n, n, {-1: 4, 0: 4, 1: 18, 2: 18, 3: 18, 4: 18, 5: 18}), " ")


@makes("boj-2169-mars-robot")
def mars_robot(rng: random.Random, n: int = 1000) -> str:
    return f"{n} {n}\n" + text(uniform(rng, n, n, -100, 100), " ")


@makes("boj-17069-moving-a-pipe")
def moving_a_pipe(rng: random.Random, n: int = 32) -> str:
    grid = clear_corners(scatter(rng, n, n, {0: 98, 1: 2}), 0, 4)
    grid[0][1] = 0
    return f"{n}\n" + text(grid, " ")


@makes("boj-17135-castle-defence")
def castle_defence(rng: random.Random, n: int = 15) -> str:
    return f"{n} {n} {n * 2 // 3}\n" + text(scatter(rng, n, n, {0: 50, 1: 50}), " ")


@makes("boj-1941-seven-princesses")
def seven_princesses(rng: random.Random, percent: int = 70) -> str:
    return text(scatter(rng, 5, 5, {"S": percent, "Y": 100 - percent}))


@makes("boj-18809-garden")
def garden(rng: random.Random, n: int = 50) -> str:
    grid = scatter(rng, n, n, {0: 12, 1: 88})
    soil = min(10, n + 1)
    for r, c in rng.sample(places(n, n), soil):
        grid[r][c] = 2
    return f"{n} {n} {soil * 3 // 10} {soil * 4 // 10}\n" + text(grid, " ")


@makes("leetcode-79-word-search")
def word_search(rng: random.Random, n: int = 6) -> str:
    """The judge's own kind of worst case: one letter nearly everywhere, and two others that are only sometimes neighbours."""
    grid = [["A"] * n for _ in range(n)]
    for (r, c), letter in zip(rng.sample(places(n, n), 2), "BC"):
        grid[r][c] = letter
    return named(board=grid, word="A" * (min(15, n * n) - 2) + "BC")


@makes("leetcode-85-maximal-rectangle")
def maximal_rectangle(rng: random.Random, n: int = 200) -> str:
    return as_json(scatter(rng, n, n, {"1": 90, "0": 10}))


@makes("leetcode-741-cherry-pickup")
def cherry_pickup(rng: random.Random, n: int = 50) -> str:
    return as_json(clear_corners(scatter(rng, n, n, {-1: 8, 0: 46, 1: 46}), 1, 3))


@makes("leetcode-803-falling-bricks")
def falling_bricks(rng: random.Random, n: int = 200) -> str:
    return named(grid=[[1] * n for _ in range(n)], hits=rng.sample(places(n, n), n * n))


@makes("leetcode-909-snakes-and-ladders")
def snakes_and_ladders(rng: random.Random, n: int = 20) -> str:
    """Snakes of any length, and short ladders."""
    line = [-1] * (n * n)
    for k in rng.sample(range(2, n * n), n * n // 4):
        line[k - 1] = rng.randint(1, k - 1) if rng.random() < 0.7 else min(n * n, k + rng.randint(1, 10))
    return as_json([line[r * n:r * n + n][::-1 if r % 2 else 1] for r in reversed(range(n))])


@makes("leetcode-1091-binary-matrix")
def binary_matrix(rng: random.Random, n: int = 100) -> str:
    return as_json(clear_corners(scatter(rng, n, n, {0: 60, 1: 40}), 0))


@makes("leetcode-1631-least-effort")
def least_effort(rng: random.Random, n: int = 100) -> str:
    grid = uniform(rng, n, n, 1, 1000000)
    return as_json(clear_corners(grid, 500000, 3))


@makes("leetcode-1905-sub-islands")
def sub_islands(rng: random.Random, n: int = 500) -> str:
    return named(grid1=scatter(rng, n, n, {1: 90, 0: 10}), grid2=scatter(rng, n, n, {1: 50, 0: 50}))


@makes("leetcode-2503-grid-queries")
def grid_queries(rng: random.Random, n: int = 400) -> str:
    grid = clear_corners(uniform(rng, n * 5 // 8, n, 1, 1000000), 1, 3)
    return named(grid=grid, queries=uniform(rng, 1, 25 * n, 1, 1000000)[0])


@makes("atcoder-abc129d-lamp")
def lamp(rng: random.Random, n: int = 2000) -> str:
    return f"{n} {n}\n" + text(scatter(rng, n, n, {".": 98, "#": 2}))


@makes("atcoder-abc183e-queen")
def queen(rng: random.Random, n: int = 2000) -> str:
    return f"{n} {n}\n" + text(clear_corners(scatter(rng, n, n, {".": 98, "#": 2}), "."))


@makes("atcoder-abc301e-pac-takahashi")
def pac_takahashi(rng: random.Random, n: int = 300) -> str:
    """Time for most of the candies, but not all."""
    grid = clear_corners(scatter(rng, n, n, {".": 80, "#": 20}), ".")
    for r, c in rng.sample(places(n, n)[1:-1], min(18, n // 3 + 2)):
        grid[r][c] = "o"
    grid[0][0], grid[-1][-1] = "S", "G"
    return f"{n} {n} {n * 7 // 2}\n" + text(grid)


@makes("atcoder-abc339d-synchronized")
def synchronized(rng: random.Random, n: int = 60) -> str:
    grid = clear_corners(scatter(rng, n, n, {".": 85, "#": 15}), ".", 3)
    grid[0][0] = grid[-1][-1] = "P"
    return f"{n}\n" + text(grid)


@makes("atcoder-abc363e-sinking-land")
def sinking_land(rng: random.Random, n: int = 1000) -> str:
    return f"{n} {n} {100 * n}\n" + text(uniform(rng, n, n, 1, 100 * n), " ")


@makes("codeforces-429b-working-out")
def working_out(rng: random.Random, n: int = 1000) -> str:
    return f"{n} {n}\n" + text(uniform(rng, n, n, 0, 100000), " ")


@makes("codeforces-793b-two-turns")
def two_turns(rng: random.Random, n: int = 1000) -> str:
    """A nearly open town, whose office can be entered only along its row."""
    grid = scatter(rng, n, n, {".": 2 * n, "*": 1})
    grid[1][1], grid[-2][-2] = "S", "T"
    grid[-1][-2] = grid[-3][-2] = "*"
    return f"{n} {n}\n" + text(grid)


@makes("codeforces-1829e-lakes")
def lakes(rng: random.Random, n: int = 1000) -> str:
    """One case, which has all the million cells that the cases may have together."""
    return f"1\n{n} {n}\n" + text([[max(0, v) for v in row] for row in uniform(rng, n, n, -700, 1000)], " ")


@makes("cses-1625-path-descriptions")
def path_descriptions(rng: random.Random, free: int = 46) -> str:
    """One winding path, of which all but two late steps are hidden."""
    steps = list("RRRRRRDDDDDDLUUUUULDDDDDLUUUUULLLDRRDLLDRRDDLULD")
    hidden = set(range(free - free // 4)) | set(rng.sample(range(free - free // 4, 48), free // 4))
    return "".join("?" if i in hidden else step for i, step in enumerate(steps)) + "\n"


if __name__ == "__main__":
    print(WORKLOADS[sys.argv[1]][1](random.Random(int(sys.argv[2]))), end="")
