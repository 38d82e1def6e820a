// Counts the work of one round on all threads, and says when it must end early.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>

#include "sawtree/support/job.hpp"

namespace sawtree {

using Deadline = std::chrono::steady_clock::time_point;

class Meter {
  public:
    // The job's progress goes from `first_fraction` up by `fraction_per_work`.
    Meter(Job& job, double most_work, Deadline deadline, double first_fraction,
          double fraction_per_work)
        : job_(job),
          most_work_(most_work),
          deadline_(deadline),
          first_fraction_(first_fraction),
          fraction_per_work_(fraction_per_work) {}

    Job& job() const { return job_; }
    bool ended() const { return ended_.load(std::memory_order_relaxed); }
    bool timed_out() const { return timed_out_; }

    // Throws `Stopped` if the job was stopped.
    void add(std::uint64_t work) {
        const double total = static_cast<double>(work_ += work);
        job_.report(first_fraction_ + total * fraction_per_work_);
        job_.checkpoint();
        if (std::chrono::steady_clock::now() >= deadline_) timed_out_ = true;
        if (total > most_work_ || timed_out_) ended_ = true;
    }

  private:
    Job& job_;
    double most_work_;
    Deadline deadline_;
    double first_fraction_;
    double fraction_per_work_;
    std::atomic<std::uint64_t> work_ = 0;
    std::atomic<bool> ended_ = false;
    std::atomic<bool> timed_out_ = false;
};

}  // namespace sawtree
