// Each test is a program that exits with a message at its first failed check.
#pragma once

#include <cstdio>
#include <cstdlib>

#define CHECK(...)                                                                 \
    do {                                                                           \
        if (!(__VA_ARGS__)) {                                                      \
            std::fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #__VA_ARGS__); \
            std::exit(1);                                                          \
        }                                                                          \
    } while (false)

template <class Exception, class Action>
bool throws(const Action& action) {
    try {
        action();
    } catch (const Exception&) {
        return true;
    }
    return false;
}
