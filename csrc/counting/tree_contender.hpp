// The FPTAS of Section 2.4, in rounds that each cut some trees deeper.
#pragma once

#include <mutex>

#include "counting/contender.hpp"
#include "counting/engine.hpp"
#include "counting/planner.hpp"

namespace sawtree {

class TreeContender final : public Contender {
  public:
    explicit TreeContender(Findings& findings);

    double forecast(double tolerance) const override;
    double next_step(double tolerance, double affordable) const override;
    double advance(const Turn& turn) override;
    bool exhausted() const override { return exhausted_; }
    std::string serve(MessageReader& task, Job& job, Deadline deadline) override;

    bool started() const { return started_; }

    // Evaluates every root with all its children cut, which gives finite intervals in linear time.
    double start(Job& job);

    // Refuses if the forecast is above the turn's `most_work`.
    Outcome cut_at_depth(std::uint32_t depth, Turn turn);

  private:
    void choose_roots(Job& job);
    std::span<Interval> results_of(std::size_t term);
    void request(Round& round, std::size_t term, double threshold, double expected_work);
    Round request_all(double threshold, double work);
    bool lookahead_pays(const std::vector<Step>& steps) const;

    // Returns the work, and whether time ran out.
    std::pair<double, bool> evaluate(Round& round, const Turn& turn, double allowance);
    void accept(const Round& round, std::size_t i);
    void publish();

    Findings& findings_;
    const Engine& engine_;
    Query query_;
    Planner planner_;
    std::mutex choosing_;
    bool chosen_ = false;

    bool started_ = false;
    bool exhausted_ = false;
    bool lookahead_ = false;
    int overruns_ = 0;
    double overrun_work_ = 0;
    double work_to_start_;
    LargeVector<TermSummary> terms_;
    LargeVector<Interval> results_;
};

}  // namespace sawtree
