#pragma once
#include <cstdlib>
#define TUNE(name, value) \
    inline const float name = std::getenv(#name) ? std::atof(std::getenv(#name)) : value
namespace sawtree {
TUNE(kDamping, 0.7);
TUNE(kSavingPower, 0.8);
TUNE(kSavingScale, 0.1);
TUNE(kOptimism, 5);
TUNE(kGrowth, 1.3);
TUNE(kEarlyGrowth, 1.1);
TUNE(kEarlyStates, 2000);
TUNE(kDroppedShare, 0.1);
TUNE(kOffersPerPlace, 5);
TUNE(kTornStates, 3000);
TUNE(kTornShare, 0.03);
TUNE(kSweeps, 12);
TUNE(kOrderPasses, 3);
TUNE(kOrderSoftness, 0.01);
TUNE(kCellBonus, 1e-4);
TUNE(kSettle, 1);
TUNE(kSlopeRatio, 1.12);
TUNE(kMixRounds, 40);
TUNE(kVerbose, 0);
TUNE(kPinnedIntercept, 0.85);
}  // namespace sawtree
