"""Wrong on purpose: its "infinity" is 4,500, and the longest routes are longer."""

import sys

h, w, *rows = sys.stdin.read().split()
length = {(r, c): 4500 for r, row in enumerate(rows) for c, symbol in enumerate(row) if symbol == "1"}
length[0, 0] = 1
todo = [(0, 0)]
for r, c in todo:
    for to in (r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1):
        if length.get(to, 0) > length[r, c] + 1:
            length[to] = length[r, c] + 1
            todo.append(to)
print(length[int(h) - 1, int(w) - 1])
