#include "sawtree/counting/refinement.hpp"

#include <stdexcept>

#include "counting/engine.hpp"
#include "counting/planner.hpp"
#include "graph/elimination_order.hpp"

namespace sawtree {
namespace {

using Clock = std::chrono::steady_clock;

// A round that takes this many times its expected work is dropped, and tried with smaller steps.
constexpr double kOverrun = 5;
constexpr double kLeastAllowance = 1e5;

// The lookahead takes 128 bytes for each slot, on each thread.
constexpr double kMostLookaheadSlots = 1 << 20;

// Turning it on narrows a sum by up to about this factor, beyond what the planner expects.
constexpr double kLookaheadGain = 2;

// At a fixed depth, a subtree is still cut if its influence is this far below rounding.
constexpr double kNegligible = 1e-100;

Deadline deadline_in(double seconds) {
    if (seconds > 1e9) return Deadline::max();
    return Clock::now() + std::chrono::duration_cast<Clock::duration>(
                              std::chrono::duration<double>(std::max(seconds, 0.0)));
}

double seconds_between(Deadline from, Deadline to) {
    return std::chrono::duration<double>(to - from).count();
}

}  // namespace

struct Refinement::State {
    std::shared_ptr<const Engine> engine;
    Query query;
    Planner planner{summed()};

    bool started = false;
    bool lookahead = false;
    LargeVector<TermSummary> terms = {};
    LargeVector<Interval> results = {};
    std::vector<std::size_t> first_results = {};  // only if terms have several

    bool summed() const { return query.kind == Query::Kind::kLogPartition; }

    std::span<Interval> results_of(std::size_t term) {
        if (first_results.empty()) return {&results[term], 1};
        return {results.data() + first_results[term], results.data() + first_results[term + 1]};
    }

    Interval total() const {
        const Interval parts[] = {sum(results), engine->log_pinned};
        return sum(parts);
    }

    bool is_within(double tolerance) const {
        if (summed()) return total().width() <= tolerance;
        return std::ranges::all_of(terms,
                                   [&](const auto& term) { return term.width <= tolerance; });
    }

    void request(Round& round, std::size_t term, double threshold, double expected_work) {
        round.requests.push_back({static_cast<std::uint32_t>(term),
                                  static_cast<float>(expected_work), threshold,
                                  round.results.size()});
        round.results.resize(round.results.size() + results_of(term).size());
        round.tallies.emplace_back();
    }

    Round request_all(double threshold, double work) {
        Round round;
        round.reserve(terms.size());
        for (std::size_t i = 0; i < terms.size(); ++i)
            request(round, i, threshold, work / terms.size());
        return round;
    }

    // Whether a round of this size is worth the lookahead's making, and keeping up to date as
    // vertices are deleted. The factors are those costs in work per slot.
    bool lookahead_pays(const std::vector<Step>& steps) const {
        const double slots = static_cast<double>(engine->graph().slots());
        if (slots > kMostLookaheadSlots) return false;
        double work = 0;
        for (const Step& step : steps) work += planner.expected_work(terms[step.term], step.size);
        return work > slots * (400.0 + (summed() ? 4.0 * steps.size() : 0));
    }

    // Takes in the i-th request of an evaluated round.
    void accept(const Round& round, std::size_t i) {
        const Tally& tally = round.tallies[i];
        if (tally.work == 0) return;
        const Interval* fresh = &round.results[round.requests[i].first_result];
        TermSummary& term = terms[round.requests[i].term];
        term = {0, static_cast<double>(tally.work), tally.largest_cut};
        for (Interval& result : results_of(round.requests[i].term)) {
            result.intersect(*fresh++);
            term.width = std::max(term.width, result.width());
        }
        const bool only_rounding =
            term.width < 1e-9 && term.largest_cut * term.work < 1e-6 * term.width;
        if (only_rounding || term.width == 0) term.largest_cut = 0;
    }

    // Evaluates every root with all its children cut, which takes linear time.
    void start(Job& job) {
        if (started) return;
        const Graph& graph = engine->graph();
        if (summed()) {
            query.roots = elimination_order(job, graph);
            std::erase_if(query.roots, [&](Vertex v) { return engine->absent[v]; });
        } else if (query.kind == Query::Kind::kVerticesAndEdges) {
            first_results.push_back(0);
            for (const Vertex v : query.roots) {
                first_results.push_back(first_results.back() + 1 + graph.degree(v));
            }
        }
        terms.resize(query.roots.size());
        results.assign(first_results.empty() ? terms.size() : first_results.back(),
                       {0, summed() ? INFINITY : 1});

        Round round = request_all(INFINITY, 20.0 * terms.size());
        Meter meter(job, INFINITY, Deadline::max(), 0, 0);
        engine->evaluate(query, round, meter);
        for (std::size_t i = 0; i < terms.size(); ++i) accept(round, i);
        started = true;
    }
};

Refinement::Refinement(std::unique_ptr<State> state) : state_(std::move(state)) {}
Refinement::Refinement(Refinement&&) noexcept = default;
Refinement::~Refinement() = default;

Refinement Refinement::log_partition(const Model& model) {
    return Refinement(
        std::make_unique<State>(State{model.engine_, {Query::Kind::kLogPartition, {}}}));
}

Refinement Refinement::marginals(const Model& model, std::vector<Vertex> vertices, bool edges) {
    if (std::ranges::any_of(vertices, [&](Vertex v) { return v >= model.graph().vertices(); })) {
        throw std::invalid_argument("a vertex is not in the graph");
    }
    if (edges && !model.engine_->has_activities_on_edges()) {
        throw std::invalid_argument("only the monomer-dimer model has probabilities of edges");
    }
    const auto kind = edges ? Query::Kind::kVerticesAndEdges : Query::Kind::kVertices;
    return Refinement(std::make_unique<State>(State{model.engine_, {kind, std::move(vertices)}}));
}

Outcome Refinement::narrow(const Goal& goal, const Control& control) {
    State& state = *state_;
    const Deadline began = Clock::now(), deadline = deadline_in(goal.seconds);
    const bool timed = std::isfinite(goal.seconds);
    Job job(control);
    job.begin_stage("refining", 1);
    state.start(job);

    double spent = 0;
    for (int overruns = 0;;) {
        job.checkpoint();
        if (state.is_within(goal.tolerance)) return {Status::kReached, spent, spent};
        const double forecast = state.planner.forecast(state.terms, goal.tolerance);
        const bool hopeless = !timed && forecast > goal.most_work;
        if (hopeless && spent >= goal.patience) return {Status::kTooCostly, spent, forecast};
        if (Clock::now() >= deadline) return {Status::kTimedOut, spent, forecast};

        // What is left of a time limit, in work, at the rate so far.
        const double time_left = spent < 1e7 || !timed
                                     ? INFINITY
                                     : spent * seconds_between(Clock::now(), deadline) /
                                           seconds_between(began, Clock::now());
        const double most_work = hopeless ? goal.patience : 0.9 * time_left;
        std::vector<Step> steps = state.planner.plan(state.terms, goal.tolerance, most_work);
        Round round;
        round.lookahead = state.lookahead || state.lookahead_pays(steps);
        if (round.lookahead && !state.lookahead && state.summed()) {
            auto smaller =
                state.planner.plan(state.terms, kLookaheadGain * goal.tolerance, most_work);
            if (state.lookahead_pays(smaller)) steps = std::move(smaller);
        }
        if (steps.empty()) return {Status::kExhausted, spent, INFINITY};

        round.reserve(steps.size());
        double expected = 0;
        for (Step& step : steps) {
            const TermSummary& term = state.terms[step.term];
            const double work = state.planner.expected_work(term, step.size);
            step.size = std::max(std::ldexp(step.size, -overruns), 1e-3f);
            state.request(round, step.term, term.largest_cut * std::exp(-double{step.size}), work);
            expected += work;
        }

        // Whether the round overruns depends on its total work alone, not on how threads met it.
        const double allowance = std::ldexp(kOverrun * expected + kLeastAllowance, overruns);
        const double whole = spent + std::min(1.1 * std::max(forecast, expected), time_left);
        const double per_work = spent + expected < 1e7 ? 0 : 1 / whole;
        Meter meter(job, allowance, deadline, spent * per_work, per_work);
        state.engine->evaluate(state.query, round, meter);
        double work = 0;
        for (const Tally& tally : round.tallies) work += static_cast<double>(tally.work);
        if (work > allowance && !meter.timed_out()) {
            spent += allowance;
            if (!timed && allowance > goal.most_work && spent >= goal.patience) {
                return {Status::kTooCostly, spent, std::max(forecast, 2 * allowance)};
            }
            ++overruns;
            continue;
        }

        // The round that turns the lookahead on says little about the rates.
        const bool typical = std::exchange(state.lookahead, round.lookahead) == round.lookahead &&
                             !meter.timed_out();
        for (std::size_t i = 0; i < steps.size(); ++i) {
            const TermSummary before = state.terms[steps[i].term];
            state.accept(round, i);
            if (typical) state.planner.observe(before, steps[i].size, state.terms[steps[i].term]);
        }
        if (typical) state.planner.learn();
        spent += work;
        overruns = 0;
    }
}

Outcome Refinement::cut_at_depth(std::uint32_t depth, const Goal& goal, const Control& control) {
    State& state = *state_;
    const Deadline deadline = deadline_in(goal.seconds);
    Job job(control);
    job.begin_stage("walking the trees", 1);
    state.start(job);

    const double forecast = state.engine->estimate_work(state.query, {kNegligible, depth}, job);
    if (!std::isfinite(goal.seconds) && forecast > goal.most_work) {
        return {Status::kTooCostly, 0, forecast};
    }
    Round round = state.request_all(kNegligible, std::min(forecast, 1e30));
    round.depth = depth;
    Meter meter(job, INFINITY, deadline, 0, 1 / (forecast + 1));
    state.engine->evaluate(state.query, round, meter);
    double work = 0;
    for (std::size_t i = 0; i < round.requests.size(); ++i) {
        state.accept(round, i);
        work += static_cast<double>(round.tallies[i].work);
    }
    return {meter.timed_out() ? Status::kTimedOut : Status::kReached, work, forecast};
}

Interval Refinement::total() const {
    if (!state_->started || !state_->summed())
        throw std::logic_error("there is no interval for ln Z");
    return state_->total();
}

std::span<const Interval> Refinement::probabilities(std::size_t i) const {
    if (i >= state_->terms.size() || state_->summed())
        throw std::logic_error("there is no such marginal");
    return state_->results_of(i);
}

}  // namespace sawtree
