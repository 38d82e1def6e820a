#include "lattice/certificate_check.hpp"

#include <memory>
#include <stdexcept>
#include <string>

#include "lattice/loops.hpp"
#include "sawtree/support/rounding.hpp"

namespace sawtree {
namespace {

constexpr std::size_t kStatesPerTask = 512;

void require(bool holds, const char* what) {
    if (!holds) throw std::logic_error(std::string("sawtree's own check failed: ") + what);
}

template <class Action>
void for_each_successor(const Automaton& automaton, std::size_t state, const Action& action) {
    const std::size_t width = automaton.successors.size() / automaton.states();
    for (std::size_t i = state * width; i < (state + 1) * width; ++i) {
        if (automaton.moves[i] >= 0) action(static_cast<std::size_t>(automaton.successors[i]));
    }
}

// An operation rounds to nearest, so the neighbours of its result enclose the exact one.
Interval widen(double low, double high) {
    return {-next_up(-low), next_up(high)};
}

Interval exactly(double x) {
    return {x, x};
}

Interval operator+(Interval a, Interval b) {
    return widen(a.low + b.low, a.high + b.high);
}

Interval operator-(Interval a, Interval b) {
    return widen(a.low - b.high, a.high - b.low);
}

Interval operator*(Interval a, Interval b) {
    const auto [low, high] =
        std::minmax({a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high});
    return widen(low, high);
}

// For a positive divisor.
Interval operator/(Interval a, Interval b) {
    return a * widen(1 / b.high, 1 / b.low);
}

// ln x = 2 (z + z^3 / 3 + ...) with z = (x - 1) / (x + 1). For x from 1/2 to 2, |z| <= 1/3, and the
// terms from z^35 on, over z, sum to less than 2^-56.
Interval log_near_one(double x) {
    const Interval z = (exactly(x) - exactly(1)) / (exactly(x) + exactly(1));
    const Interval square = z * z;
    Interval sum = exactly(0);
    for (int power = 33; power > 0; power -= 2) sum = sum * square + exactly(2) / exactly(power);
    return z * (sum + Interval{0, 0x1p-55});
}

Interval log_of(double x) {
    static const Interval log_two = log_near_one(2);
    int exponent = 0;
    const double mantissa = std::frexp(x, &exponent);  // exact
    return log_near_one(mantissa) + exactly(exponent) * log_two;
}

}  // namespace

Interval enclose_log(Interval x) {
    // The logarithm's slope is at most 1 / x.low.
    const Interval at_low = log_of(x.low);
    return {at_low.low, (at_low + (exactly(x.high) - exactly(x.low)) / exactly(x.low)).high};
}

void check_automaton(Job& job, const Window& window, bool weitz, const Automaton& automaton) {
    const std::size_t states = automaton.states();
    require(states > 0, "there are no states");
    const auto read_set = [&](std::size_t state, std::vector<Cell>& set) {
        set.clear();
        for (auto i = automaton.cell_starts[state]; i < automaton.cell_starts[state + 1]; ++i) {
            set.push_back(window.read_cell(&automaton.cells[i * window.dimension()]));
        }
    };
    std::vector<std::unique_ptr<Closure>> closures(job.control().threads);
    const std::size_t tasks = (states + kStatesPerTask - 1) / kStatesPerTask;
    job.parallel_for(tasks, 2, [&](std::size_t task, unsigned worker) {
        auto& closure = closures[worker];
        if (!closure) closure = std::make_unique<Closure>(window);
        std::vector<Cell> set;
        std::vector<Cell> next;
        const std::size_t end = std::min(states, (task + 1) * kStatesPerTask);
        for (std::size_t state = task * kStatesPerTask; state < end; ++state) {
            read_set(state, set);
            require(state > 0 || (set.size() == 1 && window.move_to(set[0]) < window.degree()),
                    "the start state holds more than the parent");
            MoveSet listed = 0;
            for (unsigned place = 0; place < window.children(); ++place) {
                const std::size_t i = state * window.children() + place;
                if (automaton.moves[i] < 0) continue;
                const unsigned move = automaton.moves[i];
                const unsigned frame = automaton.frames[i];
                const auto successor = static_cast<std::size_t>(automaton.successors[i]);
                require(move < window.degree() && frame < window.symmetries() && successor < states,
                        "an index is out of range");
                require(closure->step(set, weitz ? listed : 0, move), "a child is cut off");
                read_set(successor, next);
                for (const Cell cell : next) {
                    require(closure->blocked(window.across(move, window.image(frame, cell))),
                            "a successor blocks a free cell");
                }
                listed |= 1 << move;
            }
            for (unsigned move = 0; move < window.degree(); ++move) {
                require((listed >> move & 1) || !closure->step(set, weitz ? listed : 0, move),
                        "a child is missing");
            }
        }
        job.report(static_cast<double>(task) / static_cast<double>(tasks));
    });
}

double prove_weights(Job& job, const GrowthCertificate& certificate) {
    // Five weights sum to less than 2^53, so both sides of each ratio are exact as doubles.
    constexpr std::int64_t kLargestWeight = std::int64_t{1} << 50;
    const auto& weights = certificate.weights;
    double upper = 0;
    for_each_in_turn(job, weights.size(), [&](std::size_t state) {
        require(0 < weights[state] && weights[state] <= kLargestWeight, "a weight is out of range");
        std::int64_t sum = 0;
        for_each_successor(certificate.automaton, state, [&](std::size_t j) { sum += weights[j]; });
        upper = std::max(upper, divide_up(sum, weights[state]));
    });
    return upper;
}

// The influence p(y) (A + b' Y(y)) is concave, so it lies below its tangent at y = t. That is
// G (R + y - t) / (1 + R) + b' (t - y), with R = e^t - 1 and G = A + b' ln(activity / R).
void check_lines(Job& job, const MixingCertificate& certificate) {
    const Interval one = exactly(1);
    const Interval activity = exactly(next_up(certificate.activity));
    const Interval top = enclose_log(one + activity);
    for_each_index(job, certificate.slopes.size(), [&](std::size_t state) {
        const Interval a = exactly(certificate.intercepts[state]);
        const Interval b = exactly(certificate.slopes[state]);
        const Interval ratio = exactly(certificate.tangents[state]);
        const auto moderate = [](Interval x) { return x.low > 0x1p-100 && x.low < 0x1p100; };
        require(moderate(a) && moderate(b) && moderate(ratio) && moderate(activity) &&
                    ratio.low <= certificate.activity,
                "a line is out of range");

        Interval sum = exactly(0);
        Interval slope = exactly(0);
        for_each_successor(certificate.automaton, state, [&](std::size_t child) {
            require(slope.low == 0 || slope.low == certificate.slopes[child],
                    "siblings' slopes differ");
            slope = exactly(certificate.slopes[child]);
            sum = sum + exactly(certificate.intercepts[child]);
        });
        const Interval t = enclose_log(one + ratio);
        const Interval g = sum + slope * enclose_log(activity / ratio);
        for (const Interval y : {exactly(0), top}) {
            const Interval tangent = g * (ratio + y - t) / (one + ratio) + slope * (t - y);
            require(tangent.high < (a + b * y).low, "a line is too low");
        }
    });
}

}  // namespace sawtree
