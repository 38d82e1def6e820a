#include "sawtree/support/workspace.hpp"

#include <sys/resource.h>

#include <csignal>
#include <filesystem>
#include <system_error>

#include "check.hpp"

using namespace sawtree;

int main() {
    std::string scratch = std::filesystem::temp_directory_path() / "sawtree-test-XXXXXX";
    CHECK(mkdtemp(scratch.data()) != nullptr);
    Job job({});

    Workspace limited(job, {1000, ""});
    auto first = limited.zeros<char>(600);
    CHECK(throws<OutOfMemory>([&] { limited.zeros<char>(600); }));
    first.reset();
    CHECK(limited.zeros<char>(1000)[999] == 0);
    CHECK(limited.peak_bytes() == 1000);

    Workspace spilling(job, {1000, scratch});
    const auto spilled = spilling.zeros<int>(3'000'000);
    CHECK(spilled[2'999'999] == 0);
    spilled[2'999'999] = 7;
    CHECK(spilled[2'999'999] == 7 && std::filesystem::is_empty(scratch));

    // A limit on the size of files fails a write as a full disk does.
    std::signal(SIGXFSZ, SIG_IGN);
    const rlimit small{1 << 20, 1 << 20};
    CHECK(setrlimit(RLIMIT_FSIZE, &small) == 0);
    CHECK(throws<std::system_error>([&] { spilling.zeros<int>(3'000'000); }));

    CHECK(std::filesystem::is_empty(scratch) && std::filesystem::remove(scratch));
    CHECK(throws<std::system_error>([&] { spilling.zeros<int>(1000); }));
}
