"""Wrong on purpose: a cell is settled once for each heading, however long the run that led there."""

import heapq
import sys

grid = {(r, c): int(digit) for r, row in enumerate(sys.stdin.read().split()) for c, digit in enumerate(row)}
for least, most in (1, 3), (4, 10):
    heap, seen, answer = [(0, (0, 0), (0, 0), 0)], set(), "none"
    while heap:
        cost, at, facing, run = heapq.heappop(heap)
        may_turn = run >= least or facing == (0, 0)
        if at == max(grid) and may_turn:
            answer = cost
            break
        if (at, facing, min(run, least)) in seen:
            continue
        seen.add((at, facing, min(run, least)))
        for way in (0, 1), (1, 0), (0, -1), (-1, 0):
            to = (at[0] + way[0], at[1] + way[1])
            if to in grid and way != (-facing[0], -facing[1]) and (run < most if way == facing else may_turn):
                heapq.heappush(heap, (cost + grid[to], to, way, run + 1 if way == facing else 1))
    print(answer)
