// Large arrays, kept within a memory limit and spilled to disk beyond it.
#pragma once

#include <atomic>
#include <cstddef>
#include <limits>
#include <memory>
#include <new>
#include <string>
#include <type_traits>

#include "sawtree/support/job.hpp"

namespace sawtree {

// Where a call may keep its large arrays.
struct Storage {
    // Bytes of RAM. Linux kills a process that outgrows its memory instead of failing the
    // allocation, so the limit is what turns running out into an exception.
    std::size_t memory_limit = std::numeric_limits<std::size_t>::max();

    // A directory for the arrays that do not fit the limit. If empty, they throw `OutOfMemory`.
    std::string scratch;
};

class OutOfMemory : public std::bad_alloc {
  public:
    explicit OutOfMemory(std::size_t bytes_needed);
    const char* what() const noexcept override { return message_; }

  private:
    char message_[160];
};

class Workspace;

struct ReleaseToWorkspace {
    Workspace* workspace = nullptr;
    std::size_t bytes = 0;
    bool on_disk = false;
    void operator()(void* data) const;
};

template <class T>
using Array = std::unique_ptr<T[], ReleaseToWorkspace>;

// Hands out arrays to any of a job's threads. It must outlive them.
class Workspace {
  public:
    Workspace(Job& job, Storage storage) : job_(job), storage_(std::move(storage)) {}

    Job& job() const { return job_; }

    // The most bytes that were in use at once, in RAM and on disk together.
    std::size_t peak_bytes() const { return peak_; }

    // An array of zeros. Throws `OutOfMemory`, or `std::system_error` if the disk fails it.
    template <class T>
        requires std::is_trivial_v<T>
    Array<T> zeros(std::size_t count) {
        ReleaseToWorkspace release{this, (count == 0 ? 1 : count) * sizeof(T)};
        T* data = static_cast<T*>(acquire(release));
        return Array<T>(data, release);
    }

  private:
    friend struct ReleaseToWorkspace;

    void* acquire(ReleaseToWorkspace& request);
    void* map_scratch_file(std::size_t bytes);

    Job& job_;
    Storage storage_;
    std::atomic<std::size_t> in_ram_ = 0;
    std::atomic<std::size_t> in_use_ = 0;
    std::atomic<std::size_t> peak_ = 0;
};

}  // namespace sawtree
