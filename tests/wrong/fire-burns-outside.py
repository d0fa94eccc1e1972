"""Wrong on purpose: the fire spreads over the outside too, and so comes in by other doors."""

import sys

words = iter(sys.stdin.read().split())
for _ in range(int(next(words))):
    w, h = int(next(words)), int(next(words))
    grid = {(r, c): "." for r in range(-1, h + 1) for c in range(-1, w + 1)}
    for r in range(h):
        grid.update({(r, c): symbol for c, symbol in enumerate(next(words))})
    todo = [(at, symbol, 0) for symbol in "*@" for at in grid if grid[at] == symbol]
    answer = "IMPOSSIBLE"
    for (r, c), who, time in todo:
        if who == "@" and (r in (0, h - 1) or c in (0, w - 1)):
            answer = time + 1
            break
        for to in (r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1):
            if grid.get(to) == ".":
                grid[to] = who
                todo.append((to, who, time + 1))
    print(answer)
