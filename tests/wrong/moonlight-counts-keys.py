"""Wrong on purpose: a cell is visited once for each number of keys, whichever they are."""

import sys

h, w, *rows = sys.stdin.read().split()
grid = {(r, c): symbol for r, row in enumerate(rows) for c, symbol in enumerate(row)}
start = next(at for at in grid if grid[at] == "0")
seen, todo, answer = {(start, 0)}, [(start, frozenset(), 0)], -1
for (r, c), keys, steps in todo:
    if grid[r, c] == "1":
        answer = steps
        break
    for to in (r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1):
        symbol = grid.get(to, "#")
        if symbol == "#" or symbol.isupper() and symbol.lower() not in keys:
            continue
        held = keys | {symbol} if symbol.islower() else keys
        if (to, len(held)) not in seen:
            seen.add((to, len(held)))
            todo.append((to, held, steps + 1))
print(answer)
