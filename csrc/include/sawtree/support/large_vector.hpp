// Memory for arrays that may be large.
#pragma once

#include <cstddef>
#include <new>
#include <vector>

namespace sawtree {

// Zeros, or null if there is no room. A large block is mapped, so that freeing it returns its pages
// to the system at once, and asks for huge pages, which save page faults and address translations.
void* allocate_zeros(std::size_t bytes);
void release_zeros(void* data, std::size_t bytes);

template <class T>
struct LargeAllocator {
    using value_type = T;

    LargeAllocator() = default;
    template <class Other>
    LargeAllocator(const LargeAllocator<Other>&) {}

    T* allocate(std::size_t count) {
        void* data = allocate_zeros(count * sizeof(T));
        if (data == nullptr) throw std::bad_alloc();
        return static_cast<T*>(data);
    }
    void deallocate(T* data, std::size_t count) { release_zeros(data, count * sizeof(T)); }
    bool operator==(const LargeAllocator&) const = default;
};

template <class T>
using LargeVector = std::vector<T, LargeAllocator<T>>;

}  // namespace sawtree
