// One step of a simulator through the C++ interface: `FILE MODEL CALL`, at activity 1/2 and
// tolerance 0.01, at random places. CALL is `marginal`, `live-marginal` or `set-activity`. Prints
// the mean probability or activity, and the seconds that a call took in the best of several
// batches.
#include <chrono>
#include <cmath>
#include <cstdio>
#include <random>
#include <string>

#include "edge_file.hpp"
#include "sawtree/counting/live_model.hpp"

namespace {

constexpr double kTolerance = 1e-2;

// Each batch has places of its own, so that none finds them in the cache.
template <class Call>
void measure(std::size_t places, const Call& call) {
    constexpr int kBatches = 100, kCalls = 2000;
    std::mt19937 random(std::random_device{}());
    double sum = 0, best = INFINITY;
    for (int batch = 0; batch < kBatches; ++batch) {
        std::vector<std::uint32_t> chosen(kCalls);
        for (auto& place : chosen) place = random() % places;
        const auto start = std::chrono::steady_clock::now();
        for (const std::uint32_t place : chosen) sum += call(place);
        const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
        best = std::min(best, elapsed.count());
    }
    std::printf("%.17g %g\n", sum / kBatches / kCalls, best / kCalls);
}

double midpoint(const sawtree::Interval& found) {
    return found.width() <= kTolerance ? (found.lower + found.upper) / 2 : NAN;
}

}  // namespace

int main(int count, char** arguments) {
    using namespace sawtree;
    if (count != 4) return 2;
    const auto [vertices, edges] = read_edge_file<Edge>(arguments[1]);
    const bool hard_core = std::string(arguments[2]) == "hard-core";
    const std::string call = arguments[3];
    const std::vector<double> activities(hard_core ? vertices : edges.size(), 0.5);
    LiveModel live = hard_core ? LiveModel::hard_core(edges, activities)
                               : LiveModel::monomer_dimer(vertices, edges, activities);

    if (call == "marginal") {
        const Model model = live.snapshot();
        measure(vertices, [&](Vertex v) { return midpoint(model.marginal(v, kTolerance, 1e6)); });
    } else if (call == "live-marginal") {
        measure(vertices,
                [&](Vertex v) { return midpoint(live.marginal(v, kTolerance).interval); });
    } else {
        measure(activities.size(), [&](std::uint32_t place) {
            live.set_activity(place, 0.25);
            return live.activities()[place];
        });
    }
}
