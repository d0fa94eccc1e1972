"""Wrong on purpose: the doors that wait for a key are not forgotten between cases."""

import sys
from collections import defaultdict

words = iter(sys.stdin.read().split())
waiting = defaultdict(list)
for _ in range(int(next(words))):
    h, w = int(next(words)), int(next(words))
    grid = {(r, c): "." for r in range(-1, h + 1) for c in range(-1, w + 1)}
    for r in range(h):
        grid.update({(r, c): symbol for c, symbol in enumerate(next(words))})
    keys, seen, todo = set(next(words)), {(-1, -1)}, [(-1, -1)]
    for r, c in todo:
        for to in (r - 1, c), (r + 1, c), (r, c - 1), (r, c + 1):
            symbol = grid.get(to, "*")
            if symbol == "*" or to in seen:
                continue
            seen.add(to)
            if symbol.isupper() and symbol.lower() not in keys:
                waiting[symbol.lower()].append(to)
                continue
            todo.append(to)
            if symbol.islower():
                keys.add(symbol)
                todo += waiting.pop(symbol, [])
    print(sum(grid.get(at) == "$" for at in set(todo)))
