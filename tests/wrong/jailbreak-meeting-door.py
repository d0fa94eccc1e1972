"""Wrong on purpose: where the ways meet in a doorway, that door is paid for twice."""

import sys
from collections import deque


def doors_from(grid, start):
    cost, queue = {start: 0}, deque([start])
    while queue:
        r, c = queue.popleft()
        for to in (r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1):
            if grid.get(to, "*") != "*" and to not in cost:
                cost[to] = cost[r, c] + (grid[to] == "#")
                (queue.append if grid[to] == "#" else queue.appendleft)(to)
    return cost


words = iter(sys.stdin.read().split())
for _ in range(int(next(words))):
    h, w = int(next(words)), int(next(words))
    grid = {(r, c): "." for r in range(-1, h + 1) for c in range(-1, w + 1)}
    for r in range(h):
        grid.update({(r, c): symbol for c, symbol in enumerate(next(words))})
    starts = [(-1, -1)] + [at for at in grid if grid[at] == "$"]
    costs = [doors_from(grid, start) for start in starts]
    print(min(sum(cost[at] for cost in costs) - (grid[at] == "#") for at in costs[0]))
