// Exact counts on narrow graphs. They count the configurations whose weight is not zero.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <vector>

#include "sawtree/counting/model.hpp"
#include "sawtree/support/job.hpp"

namespace sawtree {

// A whole number in base 2^64, lowest digit first.
using Natural = std::vector<std::uint64_t>;

// The best sweep found would take over an hour of one core, or more memory than there is.
class TooWide : public std::runtime_error {
  public:
    struct Forecast {
        std::uint32_t boundary;  // the most vertices; 0 if no order was narrow enough to forecast
        double work;
        double bytes;
    };

    explicit TooWide(const Forecast& the_forecast)
        : std::runtime_error("the graph is too wide for an exact sweep"), forecast(the_forecast) {}

    Forecast forecast;
};

Natural count_configurations(const Model& model, const Control& control = {});

// The same by size, from size 0 to the largest: the independence polynomial, or the
// matching-generating polynomial.
std::vector<Natural> count_by_size(const Model& model, const Control& control = {});

}  // namespace sawtree
