#include <algorithm>
#include <random>
#include <set>

#include "check.hpp"
#include "sawtree/input/merge_edges.hpp"
#include "sawtree/input/rows.hpp"

using namespace sawtree;
using Codes = std::vector<std::int32_t>;
using Fields = std::vector<std::string_view>;

namespace {

void merging_matches_a_set() {
    std::mt19937 random(1);
    for (std::size_t pairs = 0; pairs < 300; ++pairs) {
        std::vector<std::uint32_t> ends(2 * pairs), expected;
        for (auto& end : ends) end = static_cast<std::uint32_t>(random() % 16 * 0x8888888);
        std::set<std::pair<std::uint32_t, std::uint32_t>> arcs;
        std::size_t repeated = 0;
        for (std::size_t at = 0; at < ends.size(); at += 2) {
            const std::uint32_t u = ends[at], v = ends[at + 1];
            if (u == v) continue;
            if (!arcs.emplace(u, v).second) {
                ++repeated;
            } else if (!arcs.contains({v, u})) {
                expected.insert(expected.end(), {u, v});
            }
        }
        const MergedEdges counts = merge_edges(ends);
        CHECK(counts.kept + counts.loops + counts.reversed + counts.repeated == pairs);
        CHECK(counts.repeated == repeated && counts.kept + counts.reversed == arcs.size());
        ends.resize(2 * counts.kept);
        CHECK(ends == expected);
    }
    std::vector<std::uint32_t> ends{0, 1};
    CHECK(throws<Stopped>([&] { merge_edges(ends, {1, [](const Progress&) { return false; }}); }));
}

void rows_split_and_encode() {
    Fields fields;
    CHECK(split_row(" a\t(0, 1) # c", ' ', fields) == 2 && fields == Fields{"a", "(0, 1)"});
    CHECK(split_row(", \"x,y\" ,C#,,", ',', fields) == 3 && fields == Fields{"", "x,y", "C#"});
    CHECK(split_row("a \"b", ' ', fields) == unclosed_quote);

    const Rows numbers = scan_numbers("E 12 -0.0e5\nc \"\n\n1.5 1e 99999999999\n", "c");
    CHECK(numbers.widths == Codes{3, comment_row, 0, 3});
    CHECK(numbers.codes == Codes{-'e', 12, 0, other_number, other_word, 2147483647});

    LabelScanner scanner(',', 0, 1);
    CHECK(scanner.scan("1,01\nx,\n").widths == Codes{2, missing_end});
    CHECK(scanner.scan("x,01\n0,x\n").codes == Codes{-2, -1, 0, -2});
    CHECK(scanner.words() == "01\nx\n");
}

void any_text_gives_whole_rows() {
    constexpr std::string_view alphabet = " \t\n,\"#%/([{}])01.e-x";
    std::mt19937 random(1);
    for (int trial = 0; trial < 5000; ++trial) {
        std::vector<char> text(random() % 80);
        for (char& c : text) c = alphabet[random() % alphabet.size()];
        const Rows rows =
            LabelScanner(trial % 2 ? ' ' : ',', 0, 1).scan({text.data(), text.size()});
        const auto edges = std::ranges::count_if(rows.widths, [](auto width) { return width > 0; });
        CHECK(std::ssize(rows.codes) == 2 * edges);
        const Rows numbers = scan_numbers({text.data(), text.size()}, "");
        CHECK(numbers.widths.size() == rows.widths.size());
    }
}

}  // namespace

int main() {
    merging_matches_a_set();
    rows_split_and_encode();
    any_text_gives_whole_rows();
}
