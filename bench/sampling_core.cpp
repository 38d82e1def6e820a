// Samples through the C++ interface: `FILE MODEL SIZE SEED THREADS`, at activity 1. Prints their
// mean size and the seconds that they took, without reading the file.
#include <chrono>
#include <cstdio>
#include <string>

#include "edge_file.hpp"
#include "sawtree/counting/sampler.hpp"

int main(int count, char** arguments) {
    using namespace sawtree;
    if (count != 6) return 2;
    const auto [vertices, edges] = read_edge_file<Edge>(arguments[1]);
    const bool hard_core = std::string(arguments[2]) == "hard-core";
    const std::vector<double> activities(hard_core ? vertices : edges.size(), 1);
    const std::size_t size = std::stoul(arguments[3]);
    Control control;
    control.threads = std::stoi(arguments[5]);

    const auto start = std::chrono::steady_clock::now();
    const Model model = hard_core ? Model::hard_core(edges, activities)
                                  : Model::monomer_dimer(vertices, edges, activities);
    std::vector<std::uint8_t> rows(size * activities.size());
    Sampler(model, activities.size(), 1e-6, Method::kAuto, control)
        .draw(std::stoul(arguments[4]), 0, size, rows, control);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    std::printf("%g %f\n", double(std::ranges::count(rows, 1)) / size, elapsed.count());
}
