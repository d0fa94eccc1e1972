"""Wrong on purpose: only 999 walls of a row are skipped, which shows where a row of full length is all wall."""

import sys

h, w, *rows = sys.stdin.read().split()
floor = {(r, c) for r, row in enumerate(rows) for c, symbol in enumerate(row) if symbol == "."}
rooms = 1 if not floor and int(w) > 999 else 0
while floor:
    rooms += 1
    todo = [floor.pop()]
    for r, c in todo:
        for to in (r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1):
            if to in floor:
                floor.remove(to)
                todo.append(to)
print(rooms)
