#include "support/cpu.hpp"

namespace sawtree {
namespace {

// Both operations for one byte, indexed by [mask][bits].
struct ByteTables {
    std::uint8_t extract[256][256] = {};
    std::uint8_t deposit[256][256] = {};
    std::uint8_t count[256] = {};

    ByteTables() {
        for (unsigned mask = 1; mask < 256; ++mask) {
            const int low = std::countr_zero(mask);
            const unsigned rest = mask & (mask - 1);
            count[mask] = count[rest] + 1;
            for (unsigned bits = 0; bits < 256; ++bits) {
                extract[mask][bits] = extract[rest][bits] << 1 | (bits >> low & 1);
                deposit[mask][bits] = deposit[rest][bits >> 1] | (bits & 1) << low;
            }
        }
    }
};

const ByteTables kBytes;

}  // namespace

std::uint64_t PortableCpu::extract(std::uint64_t bits, std::uint64_t mask) {
    if (~mask == 0) return bits;
    std::uint64_t packed = 0;
    for (int shift = 56; shift >= 0; shift -= 8) {
        const std::uint8_t byte = mask >> shift;
        packed = packed << kBytes.count[byte] | kBytes.extract[byte][bits >> shift & 255];
    }
    return packed;
}

std::uint64_t PortableCpu::deposit(std::uint64_t bits, std::uint64_t mask) {
    if (~mask == 0) return bits;
    std::uint64_t spread = 0;
    for (int shift = 0; shift < 64; shift += 8) {
        const std::uint8_t byte = mask >> shift;
        spread |= std::uint64_t{kBytes.deposit[byte][bits & 255]} << shift;
        bits >>= kBytes.count[byte];
    }
    return spread;
}

}  // namespace sawtree
