// Walks from every vertex of a graph: `FILE LENGTH THREADS`, where no threads means the baseline, a
// plain depth-first search. Prints the count and the seconds that it took, without reading the
// file.
#include <chrono>
#include <cstdio>
#include <numeric>
#include <string>

#include "edge_file.hpp"
#include "sawtree/graph/walk_counts.hpp"

using namespace sawtree;

namespace {

std::uint64_t search(const Graph& graph, std::vector<char>& visited, Vertex head, unsigned left) {
    if (left == 0) return 1;
    std::uint64_t count = 0;
    visited[head] = 1;
    for (const Vertex next : graph.neighbours(head)) {
        if (!visited[next]) count += search(graph, visited, next, left - 1);
    }
    visited[head] = 0;
    return count;
}

}  // namespace

int main(int count, char** arguments) {
    if (count != 4) return 2;
    const auto [vertices, edges] = read_edge_file<Edge>(arguments[1]);
    const unsigned length = std::stoi(arguments[2]), threads = std::stoi(arguments[3]);

    const auto start = std::chrono::steady_clock::now();
    const Graph graph(vertices, edges);
    std::vector<Vertex> starts(vertices);
    std::iota(starts.begin(), starts.end(), 0);
    std::uint64_t walks = 0;
    if (threads == 0) {
        std::vector<char> visited(vertices);
        for (const Vertex v : starts) walks += search(graph, visited, v, length);
    } else {
        walks = count_walks(graph, starts, length, {threads, {}}).at(length);
    }
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    std::printf("%s %f\n", std::to_string(walks).c_str(), elapsed.count());
}
