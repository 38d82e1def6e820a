// The FPTAS as the paper writes it, to compare against: one depth for all vertices, in input order,
// on one thread, in plain doubles, at activity 1. `FILE MODEL DEPTH` prints the width of the
// interval for ln Z and the seconds that it took.
#include <chrono>
#include <cmath>
#include <cstdio>
#include <string>

#include "edge_file.hpp"

namespace {

struct Bounds {
    double lower, upper;
};

std::vector<std::vector<unsigned>> neighbours;
std::vector<char> deleted;
std::vector<unsigned> siblings;

// The occupation ratio, by equation 5 on Weitz's tree.
Bounds ratio(unsigned v, int depth) {
    if (depth == 0) return {0, 1};
    Bounds result{1, 1};
    const std::size_t first = siblings.size();
    deleted[v] = 1;
    for (const unsigned u : neighbours[v]) {
        if (deleted[u]) continue;
        const Bounds child = ratio(u, depth - 1);
        result = {result.lower / (1 + child.upper), result.upper / (1 + child.lower)};
        deleted[u] = 1;
        siblings.push_back(u);
    }
    for (; siblings.size() > first; siblings.pop_back()) deleted[siblings.back()] = 0;
    deleted[v] = 0;
    return result;
}

// The monomer probability, by equation 2 on Godsil's tree.
Bounds monomer(unsigned v, int depth) {
    if (depth == 0) return {0, 1};
    Bounds sum{1, 1};
    deleted[v] = 1;
    for (const unsigned u : neighbours[v]) {
        if (deleted[u]) continue;
        const Bounds child = monomer(u, depth - 1);
        sum = {sum.lower + child.lower, sum.upper + child.upper};
    }
    deleted[v] = 0;
    return {1 / sum.upper, 1 / sum.lower};
}

}  // namespace

int main(int count, char** arguments) {
    if (count != 4) return 2;
    const auto [vertices, edges] = read_edge_file<std::pair<unsigned, unsigned>>(arguments[1]);
    const bool hard_core = std::string(arguments[2]) == "hard-core";
    const int depth = std::stoi(arguments[3]);

    const auto start = std::chrono::steady_clock::now();
    neighbours.resize(vertices);
    deleted.resize(vertices);
    for (const auto& [u, v] : edges) neighbours[u].push_back(v), neighbours[v].push_back(u);
    double width = 0;
    for (unsigned v = 0; v < vertices; ++v) {
        const Bounds term = hard_core ? ratio(v, depth) : monomer(v, depth);
        width += std::log((hard_core + term.upper) / (hard_core + term.lower));
        deleted[v] = 1;
    }
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    std::printf("%.17g %f\n", width, elapsed.count());
}
