// The hard-core model on a ring of 1,000 vertices, from C++ alone.
#include <cstdio>
#include <sawtree/counting/live_model.hpp>
#include <sawtree/counting/model.hpp>
#include <sawtree/counting/refinement.hpp>
#include <vector>

// Seventeen digits read back as the same doubles. Fewer would have to be rounded outward.
void print(const char* name, const sawtree::Interval& interval) {
    std::printf("%s in [%.17g, %.17g]\n", name, interval.lower, interval.upper);
}

int main() {
    constexpr sawtree::Vertex kVertices = 1000;
    std::vector<sawtree::Edge> edges;
    for (sawtree::Vertex v = 0; v < kVertices; ++v) edges.push_back({v, (v + 1) % kVertices});
    const std::vector<double> activities(kVertices, 1.0);

    // One marginal, on this thread, in at most a millisecond's work.
    const auto model = sawtree::Model::hard_core(edges, activities);
    print("P(0)", model.marginal(0, 1e-6, 1e-3 * sawtree::kWorkPerSecond));

    // The partition function, on two threads.
    sawtree::Control control;
    control.threads = 2;
    auto refinement = sawtree::Refinement::log_partition(model);
    if (refinement.narrow({.tolerance = 1e-6}, control).status != sawtree::Status::kReached) {
        return 1;
    }
    print("ln Z", refinement.total());

    // A model that changes between questions.
    auto live = sawtree::LiveModel::hard_core(edges, activities);
    live.pin_vertex(1, false);
    live.set_activity(0, 2.0);
    print("P(0) after two changes", live.marginal(0, 1e-6).interval);
}
