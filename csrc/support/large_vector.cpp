#include "sawtree/support/large_vector.hpp"

#include <sys/mman.h>

#include <cstdlib>

namespace sawtree {
namespace {

constexpr std::size_t kMappedBytes = std::size_t{1} << 17;

}  // namespace

void* allocate_zeros(std::size_t bytes) {
    if (bytes < kMappedBytes) return std::calloc(bytes, 1);
    void* data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (data == MAP_FAILED) return nullptr;
#ifdef MADV_HUGEPAGE
    madvise(data, bytes, MADV_HUGEPAGE);  // Advice only: the system may ignore it.
#endif
    return data;
}

void release_zeros(void* data, std::size_t bytes) {
    if (bytes < kMappedBytes) {
        std::free(data);
    } else {
        munmap(data, bytes);
    }
}

}  // namespace sawtree
