// ln Z to a width through the C++ interface: `FILE MODEL TOLERANCE THREADS METHOD`, at activity 1.
// Prints the lower bound and the seconds that it took, without reading the file.
#include <chrono>
#include <cstdio>
#include <string>

#include "edge_file.hpp"
#include "sawtree/counting/refinement.hpp"

int main(int count, char** arguments) {
    using namespace sawtree;
    if (count != 6) return 2;
    const auto [vertices, edges] = read_edge_file<Edge>(arguments[1]);
    const bool hard_core = std::string(arguments[2]) == "hard-core";
    const std::vector<double> activities(hard_core ? vertices : edges.size(), 1);
    Control control;
    control.threads = std::stoi(arguments[4]);

    const std::string name = arguments[5];
    const Method method = name == "saw"     ? Method::kSaw
                          : name == "exact" ? Method::kExact
                                            : Method::kAuto;

    const auto start = std::chrono::steady_clock::now();
    const Model model = hard_core ? Model::hard_core(edges, activities)
                                  : Model::monomer_dimer(vertices, edges, activities);
    Refinement refinement = Refinement::log_partition(model, method);
    refinement.narrow({std::stod(arguments[3])}, control);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    std::printf("%.17g %f\n", refinement.total().lower, elapsed.count());
}
