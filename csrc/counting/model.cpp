#include "sawtree/counting/model.hpp"

#include <stdexcept>

#include "counting/tree_engine.hpp"

namespace sawtree {
namespace {

template <class Recurrence, bool Uniform>
std::shared_ptr<Engine> engine_for(Graph&& graph, std::span<const double> activities) {
    using Weighted = WeightedGraph<Recurrence, Uniform>;
    const auto engine = std::make_shared<TreeEngine<Weighted>>(
        Weighted(std::move(graph), {activities.begin(), activities.end()}));
    engine->activities.assign(activities.begin(), activities.end());
    return engine;
}

template <class Recurrence>
std::shared_ptr<Engine> make_engine(Graph graph, std::span<const double> activities,
                                    std::span<const double> pinned) {
    double largest = 0, smallest = kLargestActivity;  // of those that are not zero
    for (const double activity : activities) {
        if (!(activity >= 0 && activity <= kLargestActivity)) {
            throw std::invalid_argument("an activity must be from 0 to 1e100");
        }
        largest = std::max(largest, activity);
        if (activity > 0) smallest = std::min(smallest, activity);
    }
    std::vector<Interval> logs;
    for (const double activity : pinned) {
        if (!(activity > 0 && activity <= kLargestActivity)) {
            throw std::invalid_argument("a pinned activity must be positive, and at most 1e100");
        }
        logs.push_back(log_of(activity));
    }
    const auto engine = smallest >= largest
                            ? engine_for<Recurrence, true>(std::move(graph), {&largest, 1})
                            : engine_for<Recurrence, false>(std::move(graph), activities);
    engine->log_pinned = sum(logs);
    return engine;
}

}  // namespace

Model Model::hard_core(std::span<const Edge> edges, std::span<const double> activities,
                       std::span<const double> pinned) {
    std::vector<bool> absent(activities.size());
    for (std::size_t v = 0; v < absent.size(); ++v) absent[v] = activities[v] == 0;
    Graph graph(activities.size(), edges,
                [&](std::size_t e) { return !absent[edges[e].first] && !absent[edges[e].second]; });
    const auto engine = make_engine<HardCoreRecurrence>(std::move(graph), activities, pinned);
    engine->absent = std::move(absent);
    return Model(engine);
}

Model Model::monomer_dimer(std::size_t vertices, std::span<const Edge> edges,
                           std::span<const double> activities, std::span<const double> pinned) {
    if (activities.size() != edges.size()) {
        throw std::invalid_argument("there must be one activity for each edge");
    }
    Graph graph(vertices, edges, [&](std::size_t e) { return activities[e] != 0; });
    const auto engine = make_engine<MonomerDimerRecurrence>(std::move(graph), activities, pinned);
    engine->absent.resize(vertices);
    return Model(engine);
}

const Graph& Model::graph() const {
    return engine_->graph();
}

bool Model::on_edges() const {
    return engine_->has_activities_on_edges();
}

double Model::activity(std::uint32_t place) const {
    if (!on_edges() && engine_->absent[place]) return 0;
    return engine_->activities[engine_->activities.size() == 1 ? 0 : place];
}

Interval Model::log_pinned() const {
    return engine_->log_pinned;
}

}  // namespace sawtree
