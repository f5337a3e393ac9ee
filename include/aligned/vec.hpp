#pragma once

// Small vectors that move in one access, or in two for four doubles.

#include <aligned/detail/vec/arithmetic.hpp>
#include <aligned/detail/vec/type.hpp>
