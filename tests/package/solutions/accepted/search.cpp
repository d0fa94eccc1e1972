// A breadth-first search that keeps the route to each cell.
#include <iostream>
#include <queue>
#include <string>
#include <tuple>
#include <vector>

int main() {
  int h, w;
  std::cin >> h >> w;
  std::vector<std::string> grid(h);
  for (auto &row : grid) std::cin >> row;
  std::queue<std::tuple<int, int, std::string>> open;
  for (open.emplace(0, 0, ""); !open.empty(); open.pop()) {
    auto [row, col, route] = open.front();
    if (row < 0 || col < 0 || row == h || col == w || grid[row][col] == '#') continue;
    grid[row][col] = '#';
    if (row == h - 1 && col == w - 1) std::cout << route << '\n';
    open.emplace(row + 1, col, route + 'D');
    open.emplace(row, col - 1, route + 'L');
    open.emplace(row - 1, col, route + 'U');
    open.emplace(row, col + 1, route + 'R');
  }
}
