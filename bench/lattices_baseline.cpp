// The usual one-thread methods on the square lattice, to compare against: `bound MEMORY` for the
// Weitz tree in the order SRL, or `walks LENGTH`. Prints the result and the seconds that it took.
//
// A state is the set of blocked cells that the head can reach while they stay blocked, each with
// its remaining time. States go into a hash table, and the power iteration proves nothing.
#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <deque>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace {

constexpr int kSide = 80;
constexpr int kHead = kSide * kSide / 2 + kSide / 2;
constexpr std::array<int, 4> kSteps{1, -kSide, kSide, -1};  // straight, right, left, back

// Three bytes for each cell: x, y and the steps for which it stays blocked. The head faces along x.
using State = std::string;

State successor(const State& state, int move, int memory) {
    static std::array<std::int8_t, kSide * kSide> time, seen, kept;
    static std::vector<int> cells, queue;
    constexpr int dx[] = {1, 0, 0}, dy[] = {0, -1, 1};
    const auto block = [&](int x, int y, int steps) {
        x -= dx[move], y -= dy[move];
        const int cell =
            kHead + (x * dx[move] + y * dy[move]) + kSide * (y * dx[move] - x * dy[move]);
        if (std::abs(x) + std::abs(y) > steps) return;
        cells.push_back(cell);
        time[cell] = std::max<int>(time[cell], steps);
    };
    cells.clear();
    for (std::size_t i = 0; i < state.size(); i += 3) {
        block(std::int8_t(state[i]), std::int8_t(state[i + 1]), state[i + 2] - 1);
    }
    block(0, 0, memory - 1);
    for (int sibling = 0; sibling < move; ++sibling) block(dx[sibling], dy[sibling], memory - 2);

    // Breadth first, until no cell that is still to be found can be reached in time.
    State next;
    queue.assign(1, kHead);
    seen[kHead] = 1;
    std::ranges::sort(cells, {}, [&](int cell) { return -time[cell]; });
    auto unseen = cells.begin();
    for (std::size_t i = 0; i < queue.size(); ++i) {
        const int cell = queue[i];
        const bool blocked = time[cell] >= seen[cell] - 1 && cell != kHead;
        if (blocked && !std::exchange(kept[cell], 1)) {
            next +=
                {char(cell % kSide - kSide / 2), char(cell / kSide - kSide / 2), char(time[cell])};
        }
        while (unseen != cells.end() && seen[*unseen]) ++unseen;
        if (unseen == cells.end() || time[*unseen] < seen[cell]) continue;
        if (blocked) {  // The search passes it once it is free again.
            ++seen[cell];
            queue.push_back(cell);
            continue;
        }
        for (const int step : kSteps) {
            if (seen[cell + step]) continue;
            seen[cell + step] = seen[cell] + 1;
            queue.push_back(cell + step);
        }
    }
    for (const int cell : queue) seen[cell] = 0;
    for (const int cell : cells) time[cell] = kept[cell] = 0;
    return next;
}

double growth(int memory) {
    std::deque<State> states{successor("", 0, memory)};
    std::unordered_map<std::string_view, int> numbers{{states[0], 1}};
    std::vector<std::array<int, 3>> rows{{}};  // Row 0 stands for a forbidden move.
    while (rows.size() <= states.size()) {
        const State& state = states[rows.size() - 1];
        std::array<int, 3> row{1, 1, 1};
        for (std::size_t i = 0; i < state.size(); i += 3) {
            const int cell = std::int8_t(state[i]) + kSide * std::int8_t(state[i + 1]);
            for (int move = 0; move < 3; ++move) row[move] &= cell != kSteps[move];
        }
        for (int move = 0; move < 3; ++move) {
            if (!row[move]) continue;
            states.push_back(successor(state, move, memory));
            const auto [entry, is_new] = numbers.try_emplace(states.back(), states.size());
            if (!is_new) states.pop_back();
            row[move] = entry->second;
        }
        rows.push_back(row);
    }

    std::vector<float> x(rows.size(), 1), fresh(rows.size());
    x[0] = 0;
    double rate = 3, sum = rows.size() - 1;
    for (int settled = 0; settled < 3; x.swap(fresh)) {
        double total = 0;
        const float factor = 1 / rate;
        for (std::size_t i = 1; i < rows.size(); ++i) {
            total += fresh[i] = (x[rows[i][0]] + x[rows[i][1]] + x[rows[i][2]]) * factor;
        }
        const double estimate = total / sum / factor;
        settled = std::abs(estimate - rate) < 2e-7 ? settled + 1 : 0;
        rate = estimate, sum = total;
    }
    return rate;
}

std::uint64_t walks(char* head, int left) {
    if (left == 0) return 1;
    std::uint64_t count = 0;
    *head = 1;
    for (const int step : kSteps) {
        if (!head[step]) count += walks(head + step, left - 1);
    }
    *head = 0;
    return count;
}

// Up to symmetry, a walk is straight, or goes along x and then turns left.
std::uint64_t all_walks(int length) {
    std::vector<char> grid(kSide * kSide);
    std::uint64_t count = 4;
    grid[kHead] = 1;
    for (int straight = 1; straight < length; ++straight) {
        grid[kHead + straight] = 1;
        count += 8 * walks(&grid[kHead + straight + kSide], length - straight - 1);
    }
    return count;
}

}  // namespace

int main(int count, char** arguments) {
    if (count != 3 || std::stoi(arguments[2]) > 30) return 2;
    const int size = std::stoi(arguments[2]);
    const auto start = std::chrono::steady_clock::now();
    if (std::string(arguments[1]) == "walks") {
        std::printf("%s", std::to_string(all_walks(size)).c_str());
    } else {
        std::printf("%.9f", growth(size));
    }
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    std::printf(" %f\n", elapsed.count());
}
