// The recursion of Gamarnik and Katz, to compare against: cut at one depth, on one thread, in plain
// doubles, at activity 1. `FILE MODEL DEPTH CELL` takes a half-lattice whose first CELL vertices
// are a unit cell. It prints the width of the interval for ln Z per site and the seconds that it
// took.
#include <chrono>
#include <cmath>
#include <cstdio>
#include <string>

#include "edge_file.hpp"

namespace {

struct HalfLattice {
    std::vector<std::vector<unsigned>> rows;
    std::vector<char> gone;

    // Bounds on the probability that v is unoccupied, or a monomer.
    template <bool HardCore>
    std::pair<double, double> empty(unsigned v, int depth) {
        if (depth == 0) return {HardCore ? 0.5 : 0, 1};
        double least = HardCore, most = HardCore;
        unsigned taken[13] = {v}, count = 1;
        gone[v] = 1;
        for (const unsigned u : rows[v]) {
            if (gone[u]) continue;
            const auto [lower, upper] = empty<HardCore>(u, depth - 1);
            if constexpr (HardCore) {
                least *= lower, most *= upper, gone[taken[count++] = u] = 1;
            } else {
                least += lower, most += upper;
            }
        }
        while (count > 0) gone[taken[--count]] = 0;
        return {1 / (1 + most), 1 / (1 + least)};
    }
};

}  // namespace

int main(int count, char** arguments) {
    if (count != 5) return 2;
    const auto [sites, edges] = read_edge_file<std::pair<unsigned, unsigned>>(arguments[1]);
    HalfLattice half{std::vector<std::vector<unsigned>>(sites), std::vector<char>(sites)};
    for (const auto& [u, v] : edges) half.rows[u].push_back(v), half.rows[v].push_back(u);
    const int depth = std::stoi(arguments[3]), cell = std::stoi(arguments[4]);

    const auto start = std::chrono::steady_clock::now();
    double width = 0;
    for (int v = 0; v < cell; half.gone[v++] = 1) {
        const auto [lower, upper] = std::string(arguments[2]) == "hard-core"
                                        ? half.empty<true>(v, depth)
                                        : half.empty<false>(v, depth);
        width += std::log(upper / lower) / cell;
    }
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    std::printf("%.17g %f\n", width, elapsed.count());
}
