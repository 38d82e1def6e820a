#include "sawtree/support/workspace.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <system_error>
#include <vector>

#include "sawtree/support/large_vector.hpp"

namespace sawtree {
namespace {

struct FileCloser {
    int descriptor;
    ~FileCloser() { close(descriptor); }
};

}  // namespace

OutOfMemory::OutOfMemory(std::size_t bytes_needed) {
    std::snprintf(message_, sizeof message_,
                  "out of memory: the job needs at least %.3g GB; choose a smaller job, or free "
                  "some memory",
                  static_cast<double>(bytes_needed) / 1e9);
}

void ReleaseToWorkspace::operator()(void* data) const {
    if (on_disk) {
        munmap(data, bytes);
    } else {
        release_zeros(data, bytes);
        workspace->in_ram_ -= bytes;
    }
    workspace->in_use_ -= bytes;
}

void* Workspace::acquire(ReleaseToWorkspace& request) {
    const bool fits = (in_ram_ += request.bytes) <= storage_.memory_limit;
    void* data = fits ? allocate_zeros(request.bytes) : nullptr;
    if (data == nullptr) {
        in_ram_ -= request.bytes;
        if (!storage_.scratch.empty()) data = map_scratch_file(request.bytes);
        if (data == nullptr) throw OutOfMemory(in_use_ + request.bytes);
        request.on_disk = true;
    }
    const std::size_t in_use = in_use_ += request.bytes;
    std::size_t peak = peak_;
    while (in_use > peak && !peak_.compare_exchange_weak(peak, in_use)) {
    }
    return data;
}

void* Workspace::map_scratch_file(std::size_t bytes) {
    const auto failure = [&] {
        const int code = errno;
        return std::system_error(code, std::generic_category(),
                                 "cannot write to the scratch directory " + storage_.scratch);
    };
    std::string path = storage_.scratch + "/sawtree-XXXXXX";
    const int descriptor = mkstemp(path.data());
    if (descriptor < 0) throw failure();
    const FileCloser closer{descriptor};
    unlink(path.c_str());  // Without a name the file cannot outlive us, even if we are killed.

    // Claim every block now. A full disk found later, through the mapping, would be a SIGBUS.
    const std::vector<char> zeros(std::min(bytes, std::size_t{1} << 22));
    for (std::size_t left = bytes; left > 0;) {
        job_.checkpoint();
        const ssize_t written = write(descriptor, zeros.data(), std::min(left, zeros.size()));
        if (written < 0 && errno != EINTR) throw failure();
        if (written > 0) left -= static_cast<std::size_t>(written);
    }
    void* data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    return data == MAP_FAILED ? nullptr : data;
}

}  // namespace sawtree
