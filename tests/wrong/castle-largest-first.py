"""Wrong on purpose: only the walls of the largest room are tried."""

import sys

w, h, *walls = map(int, sys.stdin.read().split())
room, sizes = {}, []
for start in range(w * h):
    if start not in room:
        room[start], todo = len(sizes), [start]
        for at in todo:
            for bit, to in (1, at - 1), (2, at - w), (4, at + 1), (8, at + w):
                if not walls[at] & bit and to not in room:
                    room[to] = len(sizes)
                    todo.append(to)
        sizes.append(len(todo))
pairs = [(at, at + 1) for at in room if (at + 1) % w] + [(at, at + w) for at in room if at + w in room]
touching = [(sizes[room[a]], sizes[room[b]]) for a, b in pairs if room[a] != room[b]]
print(len(sizes), max(sizes), max(sum(pair) for pair in touching if max(sizes) in pair), sep="\n")
