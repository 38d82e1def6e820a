#include "sawtree/counting/exact.hpp"

#include "counting/submodel.hpp"
#include "sweep/affordable.hpp"

namespace sawtree {
namespace {

void trim(Natural& number) {
    while (!number.empty() && number.back() == 0) number.pop_back();
}

// About how many limbs a count has.
double limbs_of(const Model& model) {
    return 1 + 0.9 * model.graph().vertices() / 64;
}

Plan plan_for(Job& job, const Model& model, double passes, std::size_t shift) {
    job.begin_stage("finding an order", 0.1);
    return affordable_plan(job, model.graph(), model.on_edges(), passes,
                           [&](const Plan& plan) { return integer_cost(plan, shift); });
}

Natural evaluate(Job& job, const Model& model, const Plan& plan, std::size_t shift, double until) {
    job.begin_stage("sweeping", until);
    Meter meter(job, INFINITY, Deadline::max(), 0, 1 / (1 + integer_cost(plan, shift).work));
    Natural result = *Sweep(model.graph(), plan, meter).integer(activities_of(model), shift);
    trim(result);
    return result;
}

}  // namespace

Natural count_configurations(const Model& model, const Control& control) {
    Job job(control);
    return evaluate(job, model, plan_for(job, model, 5 + limbs_of(model), 0), 0, 1);
}

// No coefficient is above their sum, so at an activity above that they do not run into each other.
std::vector<Natural> count_by_size(const Model& model, const Control& control) {
    Job job(control);
    const double limbs = limbs_of(model);
    const Plan plan = plan_for(job, model, 2 + limbs * model.graph().vertices() / 2, limbs);
    const std::size_t shift = evaluate(job, model, plan, 0, 0.11).size();
    Natural digits = evaluate(job, model, plan, shift, 1);
    digits.resize((digits.size() + shift - 1) / shift * shift);
    std::vector<Natural> coefficients;
    for (auto at = digits.begin(); at != digits.end(); at += shift) {
        trim(coefficients.emplace_back(at, at + shift));
    }
    return coefficients;
}

}  // namespace sawtree
