// The three operations for which x86 has much faster instructions, and the choice at run time.
//
// Kernels are written once, as generic lambdas over one of the two structs below.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "sawtree/support/job.hpp"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

namespace sawtree {

struct PortableCpu {
    // The bits of `bits` that `mask` selects, packed together.
    static std::uint64_t extract(std::uint64_t bits, std::uint64_t mask);

    // The lowest bits of `bits`, spread over the places that `mask` selects.
    static std::uint64_t deposit(std::uint64_t bits, std::uint64_t mask);

    // For each bit i of a word: steps `value` on if `advance` has the bit, then adds it to
    // `sums[i]` if `allowed` has the bit. Returns the last `value`; may read seven beyond it.
    static const std::uint32_t* accumulate(std::uint32_t* sums, const std::uint32_t* value,
                                           std::uint64_t advance, std::uint64_t allowed) {
        for (unsigned i = 0; i < 64; ++i, advance >>= 1, allowed >>= 1) {
            value += advance & 1;
            sums[i] += *value & -static_cast<std::uint32_t>(allowed & 1);
        }
        return value;
    }
};

#if defined(__x86_64__)
#define SAWTREE_AVX2 gnu::target("avx2,bmi,bmi2,popcnt")

struct Avx2Cpu {
    [[SAWTREE_AVX2]] static std::uint64_t extract(std::uint64_t bits, std::uint64_t mask) {
        return _pext_u64(bits, mask);
    }

    [[SAWTREE_AVX2]] static std::uint64_t deposit(std::uint64_t bits, std::uint64_t mask) {
        return _pdep_u64(bits, mask);
    }

    [[SAWTREE_AVX2]] static const std::uint32_t* accumulate(std::uint32_t* sums,
                                                            const std::uint32_t* value,
                                                            std::uint64_t advance,
                                                            std::uint64_t allowed) {
        for (unsigned i = 0; i < 64; i += 8, advance >>= 8, allowed >>= 8) {
            const auto steps = static_cast<std::uint8_t>(advance);
            const __m256i values = _mm256_permutevar8x32_epi32(load(value + (steps & 1)),
                                                               load(kPlaces[steps >> 1].data()));
            const __m256i terms = _mm256_and_si256(values, load(kLanes[allowed & 255].data()));
            _mm256_storeu_si256(reinterpret_cast<__m256i*>(sums + i),
                                _mm256_add_epi32(load(sums + i), terms));
            value += std::popcount(steps);
        }
        return value;
    }

  private:
    using Lanes = std::array<std::uint32_t, 8>;

    [[SAWTREE_AVX2]] static __m256i load(const std::uint32_t* source) {
        return _mm256_loadu_si256(reinterpret_cast<const __m256i*>(source));
    }

    // kPlaces[steps][i] counts the bits of `steps` below i.
    alignas(32) static constexpr auto kPlaces = [] {
        std::array<Lanes, 128> table{};
        for (unsigned steps = 0; steps < 128; ++steps) {
            for (unsigned i = 0; i < 8; ++i) table[steps][i] = std::popcount(steps % (1u << i));
        }
        return table;
    }();

    // kLanes[bits][i] is all ones if `bits` has bit i.
    alignas(32) static constexpr auto kLanes = [] {
        std::array<Lanes, 256> table{};
        for (unsigned bits = 0; bits < 256; ++bits) {
            for (unsigned i = 0; i < 8; ++i) table[bits][i] = -(bits >> i & 1);
        }
        return table;
    }();
};

// Flattening compiles the whole kernel for AVX2, so the compiler vectorises its plain loops too.
template <class Kernel>
[[SAWTREE_AVX2, gnu::flatten]] auto run_with_avx2(const Kernel& kernel) {
    return kernel(Avx2Cpu{});
}
#endif

// Returns `kernel(cpu)` for the best `cpu` that the processor and the job allow.
template <class Kernel>
auto run_on_cpu([[maybe_unused]] const Job& job, const Kernel& kernel) {
#if defined(__x86_64__)
    if (job.control().cpu_extensions && __builtin_cpu_supports("avx2") &&
        __builtin_cpu_supports("bmi2")) {
        return run_with_avx2(kernel);
    }
#endif
    return kernel(PortableCpu{});
}

}  // namespace sawtree
