// The operations on bit sequences, against loops over single bits.
#include "support/bits.hpp"

#include <random>

#include "check.hpp"

using namespace sawtree;

namespace {

// Stretches of very different density, so that some blocks are empty and some are full.
Bits random_bits(Workspace& workspace, std::size_t size, std::mt19937_64& random) {
    Bits bits(workspace, size);
    unsigned kind = 0;
    for (std::size_t w = 0; w < bits.word_count(); ++w) {
        if (w == 0 || random() % 9000 == 0) kind = random() % 4;
        const Word words[] = {0, ~Word{0}, random(), random() & random() & random()};
        bits.words()[w] = words[kind];
    }
    bits.resize(size);
    return bits;
}

void check_operations(const Control& control, std::size_t size, std::mt19937_64& random) {
    Job job(control);
    Workspace workspace(job, {});
    const Bits source = random_bits(workspace, size, random);
    const Bits places = random_bits(workspace, size, random);
    const Mask mask(job, places);

    Bits packed = random_bits(workspace, size, random);
    extract(job, packed, source, mask);
    Bits restored(workspace, size);
    deposit(job, packed, 0, mask, [&](std::size_t w, Word word) { restored.words()[w] = word; });
    Bits reached(workspace, size);
    spread(job, reached, source, places);

    std::size_t count = 0;
    bool carried = false;
    for (std::size_t i = 0; i < size; ++i) {
        if (places.test(i)) CHECK(packed.test(count++) == source.test(i));
        CHECK(restored.test(i) == (source.test(i) && places.test(i)));
        carried = source.test(i) || (carried && !places.test(i));
        CHECK(reached.test(i) == carried);
    }
    CHECK(mask.count() == count && packed.size() == count);
}

void check_one_seed_crosses_many_blocks() {
    Job job({});
    Workspace workspace(job, {});
    const std::size_t size = 3 * 64 * kBlockWords + 5;
    Bits seeds(workspace, size);
    seeds.words()[0] = 2;
    spread(job, seeds, seeds, Bits(workspace, size));
    CHECK(Mask(job, seeds).count() == size - 1);
}

}  // namespace

int main() {
    std::mt19937_64 random(1);
    for (const bool extensions : {false, true}) {
        for (const std::size_t size : {1, 63, 64, 65, 1000, 1 << 19, 9'000'001}) {
            for (int round = 0; round < (size > 1000 ? 2 : 50); ++round) {
                check_operations({2, {}, extensions}, size, random);
            }
        }
    }
    check_one_seed_crosses_many_blocks();
}
