// Ignores the walls, and so earns only the points of the group that has none.
#include <iostream>
#include <string>

int main() {
  int h, w;
  std::cin >> h >> w;
  std::cout << std::string(h - 1, 'D') << std::string(w - 1, 'R') << '\n';
}
